"""Turns a view into bubblewrap's options, and makes the folders that those need."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sparetime.sandbox.dependencies import Layer
from sparetime.sandbox.places import is_below, make_folders, real
from sparetime.sandbox.view import Access, Rule, View, layer_folder
from sparetime.workspace.folders import delete
from sparetime.workspace.reserved import STAND_IN_MODE

_ISOLATION = (
    *("--unshare-user", "--unshare-pid", "--unshare-net", "--unshare-ipc"),
    *("--as-pid-1", "--new-session", "--cap-drop", "ALL", "--chdir", "/"),
)
_GRAPHICS_CARDS = ("nvidia*", "dri/render*", "kfd", "dxg")


class Mounts:
    """Nothing of the task may be running while this is made: it works in folders that the task writes."""

    def __init__(self, view: View, can_layer: bool) -> None:
        self._view = view
        self._can_layer = can_layer
        self._mounted: dict[Path, Rule] = {}
        self._options: list[str | Path] = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]
        if os.geteuid() == 0:  # root needs no capability to change the kernel's settings
            self._options += ["--ro-bind", "/proc/sys", "/proc/sys"]
            self._options += ["--ro-bind-try", "/proc/sysrq-trigger", "/proc/sysrq-trigger"]
        for device in (device for name in _GRAPHICS_CARDS for device in Path("/dev").glob(name)):
            self._options += ["--dev-bind-try", device, device]
        self._sealed: list[Path] = []
        self._sockets: list[Path] = []
        self.layers: dict[Path, Layer] = {}
        for rule in view.rules[1:]:
            if os.path.exists(rule.path):
                self._mount(rule)
        self._link_siblings()
        self._hide_sockets()

    @property
    def options(self) -> list[str]:
        sealing = (word for folder in self._sealed for word in ("--remount-ro", folder))
        return [str(word) for word in (*_ISOLATION, *self._options, *sealing)]

    def is_outdated(self) -> bool:
        """Whether something that is to be mounted has gone since."""
        return not all(map(os.path.exists, (*self._sockets, *self._mounted)))

    def show(self, file: Path, at: Path) -> None:
        """Puts a file of ours in the place of one of the system's."""
        if at.exists():
            self._options += ["--ro-bind", file, real(at)]

    def _mount(self, rule: Rule) -> None:
        path, around = rule.path, self._around(rule.path)
        if rule.access is Access.HIDDEN and around.closed and not self._view.leads_to_opening(path):
            return
        if around.access is Access.OWN:
            self._make_mount_point(around, path)
        self._mounted[path] = rule
        match rule.access:
            case Access.HIDDEN if path.is_dir():
                self._options += ["--tmpfs", path]
                self._sealed.append(path)
            case Access.HIDDEN:
                self._options += ["--ro-bind", os.devnull, path]
            case Access.OWN:
                self._view.own_folder(rule).mkdir(parents=True, exist_ok=True)
                self._options += ["--bind", self._view.own_folder(rule), path]
            case Access.WRITE:
                # A mount point cannot be renamed. Covered again, it is no border for moving files.
                if pins := [word for folder in self._holders(rule) for word in ("--tmpfs", folder)]:
                    self._options += ["--bind", path, path, *pins]
                self._options += ["--bind", path, path]
            case Access.LAYER if self._is_layerable(path):
                folder = layer_folder(self._view.bounds, path)
                self.layers[folder] = Layer(real(path), folder, folder / "merged")
                self._options += ["--bind", folder / "merged", path]
            case Access.READ | Access.LAYER:
                self._options += ["--ro-bind", real(path), path]

    def _around(self, path: Path) -> Rule:
        above = (self._mounted[folder] for folder in path.parents if folder in self._mounted)
        return next(above, Rule(Path("/"), Access.READ))

    def _holders(self, writable: Rule) -> list[Path]:
        """The folders that lead to a guarded path in it, innermost first. Moving one would lift the guard."""
        inner = (rule.path for rule in self._view.rules if rule.access is not Access.WRITE)
        holders = {
            folder
            for path in inner
            if is_below(path, writable.path) and os.path.exists(path)
            for folder in path.parents
            if is_below(folder, writable.path) and self._view.rule_at(folder) is writable
        }
        return sorted(holders, key=lambda folder: folder.parts, reverse=True)

    def _is_layerable(self, path: Path) -> bool:
        return self._can_layer and not self._view.bounds.scratch.is_relative_to(real(path))

    def _make_mount_point(self, around: Rule, path: Path) -> None:
        """Bubblewrap would follow a link that the task had left there."""
        own = self._view.own_folder(around)
        point = own / path.relative_to(around.path)
        make_folders(own, point if path.is_dir() else point.parent)
        if not path.is_dir():
            delete(point)
            point.touch()

    def _link_siblings(self) -> None:
        for place, sibling in self._view.siblings.items():
            if place != sibling and self._around(place).access is Access.HIDDEN:
                self._options += ["--symlink", sibling, place]

    def _hide_sockets(self) -> None:
        """A read-only socket still takes connections. Most are in folders that are hidden anyway."""
        lines = os.fsdecode(Path("/proc/net/unix").read_bytes()).splitlines()
        for name in {line[line.index(" /") + 1 :] for line in lines if " /" in line}:
            with suppress(OSError):  # they are other programs', and each part of a name can go at any time
                path = real(name)
                is_visible = self._around(path).access in (Access.READ, Access.WRITE)
                is_new = path not in self._mounted and path not in self._sockets
                if is_visible and is_new and not _only_root_may_enter(path) and path.is_socket():
                    self._sockets.append(path)
                    self._options += ["--ro-bind", os.devnull, path]


def _only_root_may_enter(path: Path) -> bool:
    """Root has no power over other users' folders in the sandbox, so it can neither reach nor hide this."""
    if os.geteuid() != 0:
        return False
    groups = {os.getegid(), *os.getgroups()}
    return any(
        folder.st_uid != 0
        and not folder.st_mode & (stat.S_IXGRP if folder.st_gid in groups else stat.S_IXOTH)
        for folder in map(os.stat, path.parents)
    )


@contextmanager
def places_reserved(view: View) -> Iterator[None]:
    """Only what exists can be mounted read-only, so something harmless stands in for the while."""
    vacant = [rule for rule in view.rules if rule.reserved and not os.path.lexists(rule.path)]
    for rule in vacant:
        with suppress(OSError):
            rule.path.write_text(rule.stand_in) if rule.stand_in else rule.path.mkdir(STAND_IN_MODE)
    try:
        yield
    finally:
        for rule in vacant:
            with suppress(OSError):
                rule.path.unlink() if rule.stand_in else rule.path.rmdir()
