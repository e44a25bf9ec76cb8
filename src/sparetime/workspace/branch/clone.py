"""The `.git` that the agent uses. Sparetime writes it whole and reads it as data, but runs no git in it."""

import os
import re
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from sparetime.workspace.folders import delete, is_plain_folder, opened, read, write
from sparetime.workspace.git import lfs
from sparetime.workspace.git.command import Failed
from sparetime.workspace.git.private_repo import PrivateRepo, lay_out, quoted

OBJECT_NAME = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


def install(
    private: PrivateRepo,
    root: Path,
    branch: str,
    refs: Mapping[str, str],
    url: str | None,
    hidden: Iterable[str],
) -> None:
    """Gives `root` a new `.git` on `branch`. The private repository's index must match the files."""
    draft = private.dir / "draft"
    delete(draft)
    shutil.copytree(private.dir / "objects", draft / "objects")
    if private.source:
        lfs.copy_content(private.lfs, draft / "lfs", unless_in=private.source.lfs)
    settings = {"core.bare": "false", "commit.gpgsign": "false", "tag.gpgsign": "false", **private.settings}
    settings |= private.sparse_settings
    if url:
        settings["remote.origin.url"] = url
        settings["remote.origin.fetch"] = "+refs/heads/*:refs/remotes/origin/*"
        settings["push.default"] = "current"
    lay_out(draft, private.source, branch, settings, private.object_folders)
    write(draft / "packed-refs", _packed(refs))
    if stash := refs.get("refs/stash"):  # `git stash` reads the log, not the ref
        entry = f"{'0' * len(stash)} {stash} Sparetime <sparetime@localhost> 1 +0000\tearlier run\n"
        write(draft / "logs/refs/stash", entry.encode())
    patterns = "".join(f"\n{ignore_pattern(path)}" for path in hidden)
    write(draft / "info/exclude", read(draft / "info/exclude") + os.fsencode(patterns + "\n"))
    shutil.copy2(private.dir / "index", draft / "index")
    delete(root / ".git")
    draft.rename(root / ".git")


def ignore_pattern(path: str) -> str:
    """The line of a `.gitignore` that matches just this path."""
    return "/" + re.sub(r"([\\*?\[ ])", r"\\\1", path).replace("\n", "?")


def borrow_objects(root: Path, private: PrivateRepo) -> None:
    """Lets a `.git` that was just installed read what the private repository gains from now on."""
    alternates = root / ".git/objects/info/alternates"
    write(alternates, read(alternates) + os.fsencode(f"{quoted(str(private.dir / 'objects'))}\n"))


def refresh_refs(root: Path, given: Mapping[str, str], refs: Mapping[str, str]) -> None:
    """Brings the user's refs up to date in a `.git` that is kept. The agent's own branches stay as they are.

    `given` are the branches as the clone last got them, and `refs` all the user's refs as they are now.
    The agent may be at work, so no link in its `.git` is followed.
    """
    current = read_refs(root)
    busy = os.fsdecode(read(root / ".git/HEAD")).strip().removeprefix("ref: ")
    own = {ref: commit for ref, commit in current.items() if ref.startswith("refs/")}
    own = {ref: commit for ref, commit in own.items() if commit != given.get(ref) or ref == busy}
    for ref in current.keys() & given.keys() - own.keys():
        with suppress(OSError), opened(root, os.path.dirname(f".git/{ref}")) as folder:
            os.unlink(os.path.basename(ref), dir_fd=folder)
    with opened(root, ".git") as folder:
        draft = f"packed-refs.{os.urandom(4).hex()}"
        with open(draft, "xb", opener=partial(os.open, mode=0o644, dir_fd=folder)) as file:
            file.write(_packed({**refs, **own}))
        os.replace(draft, "packed-refs", src_dir_fd=folder, dst_dir_fd=folder)


def _packed(refs: Mapping[str, str]) -> bytes:
    return os.fsencode("".join(f"{refs[ref]} {ref}\n" for ref in sorted(refs)))


def read_refs(root: Path) -> dict[str, str]:
    """HEAD, the branches, the stash and any commit being merged, as far as they can be read."""
    dir = root / ".git"
    if not is_plain_folder(root, ".git") or not (dir / "objects").is_dir():
        return {}
    lines = (line.partition(" ") for line in os.fsdecode(read(dir / "packed-refs")).split("\n"))
    refs = {name: commit for commit, _, name in lines if name.startswith(("refs/heads/", "refs/stash"))}
    loose = [Path(folder, name) for folder, _, names in os.walk(dir / "refs/heads") for name in names]
    for file in (*loose, dir / "refs/stash", dir / "HEAD", dir / "MERGE_HEAD"):
        if value := os.fsdecode(read(file)).strip():
            refs[str(file.relative_to(dir))] = value
    if refs.get("HEAD", "").startswith("ref: "):
        refs["HEAD"] = refs.get(refs["HEAD"].removeprefix("ref: "), "")
    return {
        name: commit
        for name, commit in refs.items()
        if OBJECT_NAME.fullmatch(commit) and name.isprintable() and not name.endswith(".lock")
    }


def take_commits(private: PrivateRepo, root: Path, commits: Iterable[str], known: str) -> bool:
    """Copies the agent's commits into the private repository. False if any object is damaged."""
    wanted = sorted(set(commits) - {known})
    if not wanted:
        return True
    reader = replace(
        private.git,
        settings={"core.commitGraph": "false", "core.multiPackIndex": "false", "pack.useBitmaps": "false"},
        env={**private.git.env, "GIT_ALTERNATE_OBJECT_DIRECTORIES": quoted(str(root / ".git/objects"))},
    )
    request = "".join(f"{commit}\n" for commit in (*wanted, f"^{known}")).encode()
    try:
        pack = reader.run("pack-objects", "--revs", "--stdout", "-q", input=request, timeout=120).stdout
        private.git.run("unpack-objects", "--strict", "-q", input=pack)
    except Failed:
        return False
    if is_plain_folder(root, ".git/lfs/objects"):
        lfs.copy_content(root / ".git/lfs", private.lfs)
    return private.git.resolve(*wanted) == wanted
