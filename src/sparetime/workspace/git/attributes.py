"""The `.gitattributes` of a commit. Git reads them only from disk, so they are written out for it."""

import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from sparetime.workspace.folders import folders_above
from sparetime.workspace.git.command import Git, nul_joined

UNSPECIFIED = "unspecified"


@contextmanager
def with_attributes(git: Git, commit: str, paths: Collection[str]) -> Iterator[Git | None]:
    """Gives a git that sees the commit's rules for these paths, or None if it has no file of rules there."""
    folders = {folder for path in paths for folder in ("", *folders_above(path))}
    names = [str(Path(folder, ".gitattributes")) for folder in folders if _is_plain(folder)]
    contents = git.blobs(f"{commit}:{name}" for name in names)
    if not any(contents):
        yield None
        return
    with tempfile.TemporaryDirectory(dir=git.dir) as scratch:
        files = Path(scratch, "files")
        for name, content in zip(names, contents, strict=True):
            if content:
                (files / name).parent.mkdir(parents=True, exist_ok=True)
                (files / name).write_bytes(content)
        yield git.on(files, Path(scratch, "index"))


def attributes_of(git: Git, commit: str, paths: Collection[str], *names: str) -> dict[tuple[str, str], str]:
    """The values that `commit` gives these attributes, by path and attribute."""
    if not paths:
        return {}
    with with_attributes(git, commit, paths) as informed:
        records = (informed or git).records("check-attr", "-z", "--stdin", *names, input=nul_joined(paths))
    found = zip(records[::3], records[1::3], records[2::3], strict=True)
    return {(path, name): value for path, name, value in found if value != UNSPECIFIED}


def _is_plain(folder: str) -> bool:
    return "\n" not in folder and ".." not in folder.split("/")
