"""The `.git` that the agent uses. Sparetime writes it whole and reads it as data, but runs no git in it."""

import os
import re
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from sparetime.workspace.folders import delete, is_plain_folder, read, write
from sparetime.workspace.git import lfs
from sparetime.workspace.git.command import Failed
from sparetime.workspace.git.private_repo import PrivateRepo, lay_out, quoted
from sparetime.workspace.placeholders import PLACEHOLDERS, SCRATCH, is_placeholder

OBJECT_NAME = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


def install(
    store: PrivateRepo,
    root: Path,
    branch: str,
    refs: Mapping[str, str],
    url: str | None,
    hidden: Iterable[str],
) -> None:
    """Give `root` a new `.git` on `branch`. The store's index must match the files."""
    draft = store.dir / "draft"
    delete(draft)
    shutil.copytree(store.dir / "objects", draft / "objects")
    if store.source:
        lfs.copy_content(store.lfs, draft / "lfs", unless_in=store.source.lfs)
    settings = {"core.bare": "false", "commit.gpgsign": "false", "tag.gpgsign": "false", **store.borrowed}
    if url:
        settings["remote.origin.url"] = url
        settings["remote.origin.fetch"] = "+refs/heads/*:refs/remotes/origin/*"
        settings["push.default"] = "current"
    lay_out(draft, store.source, branch, settings)
    write(draft / "packed-refs", os.fsencode("".join(f"{refs[ref]} {ref}\n" for ref in sorted(refs))))
    if stash := refs.get("refs/stash"):  # `git stash` reads the log, not the ref
        entry = f"{'0' * len(stash)} {stash} Sparetime <sparetime@localhost> 1 +0000\tearlier run\n"
        write(draft / "logs/refs/stash", entry.encode())
    patterns = "".join("\n/" + re.sub(r"([\\*?\[ ])", r"\\\1", path).replace("\n", "?") for path in hidden)
    write(draft / "info/exclude", read(draft / "info/exclude") + os.fsencode(patterns + "\n"))
    shutil.copy2(store.dir / "index", draft / "index")
    delete(root / ".git")
    draft.rename(root / ".git")


def placeholders(root: Path, subdir: str) -> list[str]:
    """The paths that the sandbox will occupy, which would break the agent's `git add -A`."""
    paths = (str(folder / name) for folder in (Path(subdir), *Path(subdir).parents) for name in PLACEHOLDERS)
    vacant = (path for path in paths if not os.path.lexists(root / path) or is_placeholder(root / path))
    return [str(Path(subdir, SCRATCH)), *vacant]


def read_refs(root: Path) -> dict[str, str]:
    """HEAD, the branches and the stash, as far as they can be read."""
    dir = root / ".git"
    if not is_plain_folder(root, ".git") or not (dir / "objects").is_dir():
        return {}
    lines = (line.partition(" ") for line in os.fsdecode(read(dir / "packed-refs")).split("\n"))
    refs = {name: commit for commit, _, name in lines if name.startswith(("refs/heads/", "refs/stash"))}
    loose = [Path(folder, name) for folder, _, names in os.walk(dir / "refs/heads") for name in names]
    for file in (*loose, dir / "refs/stash", dir / "HEAD"):
        if value := os.fsdecode(read(file)).strip():
            refs[str(file.relative_to(dir))] = value
    if refs.get("HEAD", "").startswith("ref: "):
        refs["HEAD"] = refs.get(refs["HEAD"].removeprefix("ref: "), "")
    return {
        name: commit
        for name, commit in refs.items()
        if OBJECT_NAME.fullmatch(commit) and name.isprintable() and not name.endswith(".lock")
    }


def take_commits(store: PrivateRepo, root: Path, commits: Iterable[str], known: str) -> bool:
    """Copy the agent's commits into the store, checking every object. False if they are damaged."""
    wanted = sorted(set(commits) - {known})
    if not wanted:
        return True
    reader = replace(
        store.git,
        settings={"core.commitGraph": "false", "core.multiPackIndex": "false", "pack.useBitmaps": "false"},
        env={**store.git.env, "GIT_ALTERNATE_OBJECT_DIRECTORIES": quoted(str(root / ".git/objects"))},
    )
    request = "".join(f"{commit}\n" for commit in (*wanted, f"^{known}")).encode()
    try:
        pack = reader.run("pack-objects", "--revs", "--stdout", "-q", input=request, timeout=120).stdout
        store.git.run("unpack-objects", "--strict", "-q", input=pack)
    except Failed:
        return False
    if is_plain_folder(root, ".git/lfs/objects"):
        lfs.copy_content(root / ".git/lfs", store.lfs)
    return store.git.resolve(*wanted) == wanted
