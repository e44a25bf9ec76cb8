"""Locking, deleting and writing folders that an agent has had its hands on."""

import fcntl
import os
import shutil
import stat
import subprocess
import tempfile
import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import accumulate
from pathlib import Path

TRASH = "trash-"
MOST_FILES_AWAITED = 5000


@contextmanager
def locked(folder: Path) -> Iterator[int]:
    """Excludes other threads and processes, and gives the lock's descriptor. It leaves no file behind."""
    while True:
        folder.mkdir(parents=True, exist_ok=True)
        try:
            handle = os.open(folder, os.O_RDONLY)
        except FileNotFoundError:
            continue
        try:
            fcntl.flock(handle, fcntl.LOCK_EX)
            if _still_there(handle, folder):
                yield handle
                return
        finally:
            os.close(handle)


@contextmanager
def scratch_folder(parent: Path, prefix: str) -> Iterator[Path]:
    """A new folder for the block. Those that killed processes have left are deleted with it."""
    try:
        with ExitStack() as stack:
            with locked(parent):  # so that nobody takes the new folder for one that was left
                folder = Path(tempfile.mkdtemp(prefix=prefix, dir=parent))
                stack.enter_context(locked(folder))
            yield folder
    finally:
        with locked(parent):
            left = list(filter(_is_unlocked, parent.glob(f"{prefix}*")))
        _delete_in_background(left, wait=0.02)


def _is_unlocked(folder: Path) -> bool:
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        finally:
            os.close(handle)
    return False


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
        open_up(path)
        shutil.rmtree(path)


def open_up(top: Path, *, not_inside: Collection[str] = ()) -> None:
    """Gives its owner back the right to list and change each folder, which a command may have taken away."""
    pending = [] if top.is_symlink() else [str(top)]
    while pending:
        with suppress(OSError):
            if ~(mode := os.stat(folder := pending.pop()).st_mode) & stat.S_IRWXU:
                os.chmod(folder, mode | stat.S_IRWXU)
            if os.path.basename(folder) not in not_inside or folder == str(top):
                pending += [entry.path for entry in os.scandir(folder) if entry.is_dir(follow_symlinks=False)]


def open_up_work(root: Path) -> None:
    """Else git would pass over a folder that is shut, and could put nothing right in a read-only one."""
    open_up(root, not_inside=(".git", ".venv", "node_modules"))


def throw_away(home: Path, *paths: Path) -> None:
    """Takes `paths` out of `home` at once, and `home` too if that empties it.

    Deleting many thousands of files takes seconds, so a process of its own finishes a big job.
    """
    if doomed := [path for path in paths if os.path.lexists(path) and not path.match(f"{TRASH}*")]:
        trash = Path(tempfile.mkdtemp(prefix=TRASH, dir=home))
        for path in doomed:
            path.rename(trash / path.name)
    if heaps := list(home.glob(f"{TRASH}*")):
        _delete_in_background(heaps, wait=0 if _is_big(heaps) else 0.5)
    with suppress(OSError):
        home.rmdir()


def _is_big(folders: Sequence[Path]) -> bool:
    counts = (len(names) + 1 for folder in folders for _, _, names in os.walk(folder))
    return any(count > MOST_FILES_AWAITED for count in accumulate(counts))


def _delete_in_background(paths: Sequence[Path], wait: float) -> None:
    script = '/bin/rm -rf -- "$@" || { /bin/chmod -R u+rwx -- "$@"; /bin/rm -rf -- "$@"; }'
    command, null = ["/bin/sh", "-c", script, "sh", *map(str, paths)], subprocess.DEVNULL
    process = subprocess.Popen(command, stdin=null, stdout=null, stderr=null, start_new_session=True)
    reaper = threading.Thread(target=process.wait, daemon=True)
    reaper.start()
    reaper.join(wait)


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


@contextmanager
def opened(root: Path, path: str | Path) -> Iterator[int]:
    """A descriptor of `root/path`, reached through no link, even if a running agent swaps one in."""
    flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK  # a pipe must not block
    with ExitStack() as stack:
        descriptor = os.open(root, flags)
        stack.callback(os.close, descriptor)
        for name in Path(path).parts:
            descriptor = os.open(name, flags, dir_fd=descriptor)
            stack.callback(os.close, descriptor)
        yield descriptor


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
    with suppress(FileNotFoundError):  # git's files come and go
        return path.read_bytes() if path.is_file() else b""
    return b""
