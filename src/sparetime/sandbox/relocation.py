"""Makes an installed folder belong to the workspace.

Installers write absolute paths into scripts and records. Left as they are, the workspace's `pytest` would
run the checkout's interpreter on the checkout's code, and pass whatever the task had done.
"""

import os
import re
import shlex
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from sparetime.sandbox.bounds import Bounds
from sparetime.sandbox.places import real

_WITH_PATHS = (
    *("bin/*", "pyvenv.cfg", ".bin/*", ".modules.yaml", ".pnpm-workspace-state*.json"),
    *(f"lib/*/site-packages/{name}" for name in ("*.pth", "*.egg-link", "_*editable*.py")),
    "lib/*/site-packages/*.dist-info/direct_url.json",
)
# Cargo compares sources with the times of these. A later build of the user's must not vouch for the task's.
_BUILD_TIMES = ("*/.fingerprint/*/dep-*", "*/*/.fingerprint/*/dep-*")
_LARGEST_SCRIPT = 200_000
_LONGEST_SHEBANG = 127


def relocate(bounds: Bounds, users: Path, own: Path, is_copy: bool = False) -> None:
    """Writes the workspace's version of each such file of the folder `users` to `own`.

    `own` is a fresh copy, or else a layer, in which whatever the task has changed or deleted stands.
    """
    is_new = not own.exists()
    own.mkdir(parents=True, exist_ok=True)
    moves = _moves(bounds, users)
    spellings = b"|".join(map(re.escape, sorted(moves, key=len, reverse=True)))
    old_path = re.compile(b"(" + spellings + rb")(?![\w.-])")
    for file in _files(users, _WITH_PATHS):
        target = own / file.relative_to(users)
        if is_copy or _is_untouched(own, target):
            before = file.read_bytes()
            after = old_path.sub(lambda found: moves[found[1]], before)
            if after != before and b"\0" not in before:
                target.parent.mkdir(parents=True, exist_ok=True)
                target.unlink(missing_ok=True)
                target.write_bytes(_runnable(after, bounds.in_workspace(users)))
                shutil.copymode(file, target)
    for file in _files(users, _BUILD_TIMES) if is_new and (users / ".rustc_info.json").exists() else ():
        (own / file.relative_to(users)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(file, own / file.relative_to(users))
    if (is_copy or is_new) and not os.path.lexists(users / ".gitignore"):
        (own / ".gitignore").write_text("*\n")  # the project's own rules may not cover the folder


def _moves(bounds: Bounds, users: Path) -> dict[bytes, bytes]:
    """Each spelling of an old place, with the new one. An environment may have been made through a link."""
    target = bounds.in_workspace(users)
    moves = {bounds.root: bounds.root, bounds.project: bounds.root, real(users): target}
    with suppress(OSError):
        if made := re.search(r"""VIRTUAL_ENV=["']?(/[^"'\n]+)""", (users / "bin/activate").read_text()):
            moves[Path(made[1])] = target
            moves |= {
                folder: bounds.root for folder in Path(made[1]).parents if real(folder) == bounds.project
            }
    return {bytes(old): bytes(new) for old, new in moves.items()}


def _files(folder: Path, patterns: tuple[str, ...]) -> Iterator[Path]:
    for file in (file for pattern in patterns for file in folder.glob(pattern)):
        status = file.lstat()
        is_linked = real(file.parent) != real(folder) / file.parent.relative_to(folder)
        if stat.S_ISREG(status.st_mode) and status.st_size <= _LARGEST_SCRIPT and not is_linked:
            yield file


def _is_untouched(layer: Path, file: Path) -> bool:
    """Whether the layer still lets the user's version of the file show through."""
    for folder in (each for each in reversed(file.parents) if layer in each.parents):
        if not os.path.lexists(folder):
            return True
        if not stat.S_ISDIR(folder.lstat().st_mode):
            return False
        if sys.platform == "linux" and "user.overlay.opaque" in os.listxattr(folder):
            return False
    return not os.path.lexists(file)


def _runnable(script: bytes, environment: Path) -> bytes:
    """A first line cannot name an interpreter whose path is long or has a space. A shell can."""
    place = bytes(environment)
    script = script.replace(b"VIRTUAL_ENV=" + place, b"VIRTUAL_ENV=" + _quoted(place))
    if b" " in place:
        script = re.sub(b"(?<='''exec' )" + re.escape(place), lambda _: _quoted(place), script)
    first, _, rest = script.partition(b"\n")
    if not first.startswith(b"#!" + place) or (b" " not in place and len(first) <= _LONGEST_SHEBANG):
        return script
    command = _quoted(place) + first.removeprefix(b"#!" + place)
    return b"#!/bin/sh\n'''exec' " + command + b' "$0" "$@"\n' + b"' '''\n" + rest


def _quoted(path: bytes) -> bytes:
    return os.fsencode(shlex.quote(os.fsdecode(path)))
