"""Locking, deleting and writing folders that an agent has had its hands on."""

import fcntl
import os
import shutil
import stat
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import accumulate
from pathlib import Path

TRASH = "trash-"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Excludes other threads and processes. Locking the folder itself leaves no file behind."""
    while True:
        folder.mkdir(parents=True, exist_ok=True)
        try:
            handle = os.open(folder, os.O_RDONLY)
        except FileNotFoundError:
            continue
        try:
            fcntl.flock(handle, fcntl.LOCK_EX)
            if _still_there(handle, folder):
                yield
                return
        finally:
            os.close(handle)


def _still_there(handle: int, folder: Path) -> bool:
    with suppress(FileNotFoundError):
        return os.path.samestat(os.fstat(handle), folder.stat())
    return False


def delete(path: Path) -> None:
    """Deletes whatever is there, read-only folders too, following no link."""
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    try:
        shutil.rmtree(path)
    except PermissionError:
        path.chmod(stat.S_IRWXU)
        for parent, names, _ in os.walk(path):
            for name in names:
                if not (folder := Path(parent, name)).is_symlink():
                    folder.chmod(stat.S_IRWXU)
        shutil.rmtree(path)


def throw_away(home: Path, *paths: Path) -> None:
    """Takes `paths` out of `home` at once, and `home` too if that empties it.

    Deleting many thousands of files takes seconds, so a process of its own finishes a big job.
    """
    if doomed := [path for path in paths if os.path.lexists(path) and not path.match(f"{TRASH}*")]:
        trash = Path(tempfile.mkdtemp(prefix=TRASH, dir=home))
        for path in doomed:
            path.rename(trash / path.name)
    if heaps := list(home.glob(f"{TRASH}*")):
        script = '/bin/rm -rf -- "$@" || { /bin/chmod -R u+rwx -- "$@"; rm -rf -- "$@"; }'
        null = subprocess.DEVNULL
        process = subprocess.Popen(
            ["/bin/sh", "-c", script, "sh", *heaps],
            stdin=null,
            stdout=null,
            stderr=null,
            start_new_session=True,
        )
        reaper = threading.Thread(target=process.wait, daemon=True)
        reaper.start()
        reaper.join(0.5)
    with suppress(OSError):
        home.rmdir()


def agents_folder(home: Path, name: str) -> Path:
    """Where a task's files are. It is named like the project, and keeps that name if the project moves."""
    work = home.absolute() / "work"
    named = work / (name or "project")
    return named if os.path.lexists(named) else next(work.glob("*"), named)


def folders_above(path: str) -> list[str]:
    """For `a/b/c`, those are `a` and `a/b`."""
    return list(accumulate(path.split("/")[:-1], "{}/{}".format))


def is_plain_folder(root: Path, path: str = "") -> bool:
    """Whether `root/path` is a folder, reached from the parent of `root` through no link."""
    return (root / path).is_dir() and os.path.realpath(root / path) == str(
        root.parent.resolve() / root.name / path
    )


def is_taken(root: Path, path: str) -> bool:
    """Whether something lies at that path, or a link or a file lies where a folder is needed for it."""
    above = (root / folder for folder in folders_above(path))
    return os.path.lexists(root / path) or any(each.is_symlink() or each.is_file() for each in above)


def move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)


def write(path: Path, content: bytes, *, durably: bool = False) -> None:
    """Replaces a file in one step. With `durably`, its content is on the disk first."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(path.name + ".new")
    draft.unlink(missing_ok=True)  # it could be a link that an agent left
    with draft.open("wb") as file:
        file.write(content)
        if durably:
            file.flush()
            os.fsync(file.fileno())
    draft.replace(path)


def read(path: Path) -> bytes:
    """The content of a regular file; nothing for a missing one, or for a pipe that would block."""
    return path.read_bytes() if path.is_file() else b""
