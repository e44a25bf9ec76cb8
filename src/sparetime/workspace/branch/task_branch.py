"""A task's branch in the user's repository. The user may commit to it, check it out, rename or delete it."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from sparetime.errors import Conflict
from sparetime.workspace.branch.ownership import Ownership
from sparetime.workspace.folders import locked
from sparetime.workspace.git import remote
from sparetime.workspace.git.merging import MergeConflict, combine
from sparetime.workspace.git.private_repo import PrivateRepo
from sparetime.workspace.git.repository import RefChange
from sparetime.workspace.protocol import Work


class Tips(NamedTuple):
    name: str
    """What the branch is called now."""
    current: str | None
    waiting: str | None
    """Work that the branch could not take, because the user was using it. It is on `<name>-next`."""
    last_saved: str | None
    """The last commit that Sparetime put there, which outlives the branch."""
    start: str | None


class TaskBranch:
    """`stored` is the work as the queue remembers it. It stands in for pins that this repository lacks."""

    def __init__(self, private: PrivateRepo, name: str, owner: str, stored: Work | None = None) -> None:
        assert private.source
        self.source = private.source
        self.private = private
        self.ownership = Ownership(self.source, owner)
        self._name = name
        self._stored = stored

    @cached_property
    def tips(self) -> Tips:
        """Read once, and again after each change."""
        stored, pin = self._stored, self.ownership.pin
        names = [*_refs(self._name), pin("tip"), pin("start"), *(stored or ())]
        current, waiting, last, start, *known = self.source.git.resolve(*names)
        if stored:
            start, last = known[0] or start, last or (known[1] if stored.tip != stored.start else None)
        if self.ownership.is_anothers(self._name):
            current, waiting = None, None
        if last and not current:
            for name in self.source.renamed_from(self._name):
                [tip] = self.source.git.resolve(f"refs/heads/{name}")
                if tip and self.source.git.contains(tip, last) and not self.ownership.is_anothers(name):
                    return Tips(name, tip, None, last, start)
        return Tips(self._name, current, waiting, last, start)

    @property
    def name(self) -> str:
        return self.tips.name

    def work(self, base: str, *, whole: bool = False) -> Work | None:
        """With `whole`, commits of the user's that conflict with the task's raise, and are not left out."""
        if not (tip := self.whole() if whole else self.latest()):
            return None
        return Work(self.tips.start or self._fork_point(base, tip), tip)

    def latest(self) -> str | None:
        """The task's work, with the user's commits unless they conflict with it."""
        with suppress(Conflict):
            return self.whole()
        return self.tips.waiting

    def whole(self) -> str | None:
        """The task's work and the user's commits."""
        name, current, waiting, last_saved, _ = self.tips
        try:
            return self._combine(waiting, current) if waiting else current or last_saved
        except MergeConflict as conflict:
            raise Conflict(
                f"Your commits on {name} conflict with the task's in {conflict.files}. "
                f"Merge {name}-next into {name}, then try again."
            ) from None

    def publish(self, work: Work, *, replacing: str | None = None) -> str:
        """Puts the work on the branch, keeping all that is there but the commit `replacing` and its history.

        Returns the tip that holds it.
        """
        with locked(self.source.common):
            self.reread()
            name, current, waiting, _, _ = self.tips
            in_use = self.source.branches_in_use() if current or waiting else set()
            for branch, old in ((name, current), (f"{name}-next", waiting)):
                with suppress(MergeConflict):
                    tip = self._combine(work.tip, None if waiting == replacing else waiting)
                    tip = self._combine(tip, None if old == replacing else old)
                    if tip != old and branch in in_use:
                        continue
                    changes = [RefChange(f"refs/heads/{branch}", tip, old or "")]
                    if waiting and branch == name and f"{name}-next" not in in_use:
                        changes.append(RefChange(f"refs/heads/{name}-next", None, waiting))
                    self._write(Work(work.start, tip), changes, replacing)
                    return tip
        raise Conflict(
            f"Neither {name} nor {name}-next can take the task's work, which stays in its workspace. "
            f"Switch away from {name}-next or rename it, then try again."
        )

    def push(self, tip: str) -> None:
        """After a rewrite, this replaces Sparetime's own last push, but never someone else's."""
        self.private.hand_over(tip)
        [shared] = self.source.git.resolve(self.ownership.pin("shared"))
        rewritten = shared and not self.source.git.contains(tip, shared)
        remote.push(self.source, self.name, tip, replacing=shared if rewritten else None)
        self.ownership.set_pins(shared=tip)

    def take_pushed(self, tip: str | None, base: str) -> None:
        """Brings in what another machine pushed."""
        [shared] = self.source.git.resolve(self.ownership.pin("shared"))
        if tip and tip != shared:
            self.publish(Work(self.tips.start or self._fork_point(base, tip), tip), replacing=shared)
            self.ownership.set_pins(shared=tip)

    def deletions(self, in_use: set[str], *, landed: str | None = None) -> Iterator[RefChange]:
        """The changes that delete the branches. With `landed`, one that is in use or ahead of it stays."""
        name, current, waiting, _, _ = self.tips
        for branch, tip in ((name, current), (f"{name}-next", waiting)):
            if tip and branch in in_use and not landed:
                raise Conflict(f"You have {branch} checked out. Switch to another branch, then try again.")
            if tip and branch not in in_use and (not landed or self.private.git.contains(landed, tip)):
                yield RefChange(f"refs/heads/{branch}", None, tip)

    def delete(self, *, landed: str | None = None, keep_name: bool = False) -> None:
        """Deletes the branches and the pins."""
        self.source.change_refs(self.deletions(self.source.branches_in_use(), landed=landed), "delete")
        self.ownership.unpin()
        if not keep_name:
            self.ownership.give_up(self._name)
        self._stored = None
        self.reread()

    def reread(self) -> None:
        vars(self).pop("tips", None)

    def _write(self, work: Work, changes: list[RefChange], replaced: str | None) -> None:
        pin = self.ownership.pin
        changes += [RefChange(pin("start"), work.start), RefChange(pin("tip"), work.tip)]
        if replaced:  # a review may still ask what has changed since
            changes.append(RefChange(pin(f"earlier-{replaced[:12]}"), replaced))
        if work != (self.tips.start, self.tips.current):
            self.private.hand_over(*work)
        self.source.change_refs(changes, "save")
        self._stored = None
        self.reread()

    def _fork_point(self, base: str, tip: str) -> str:
        """Stands in for a start that this repository does not have."""
        return self.source.git.text("merge-base", self.source.base_tip(base) or tip, tip, ok=(0, 1)) or tip

    def _combine(self, ours: str, theirs: str | None) -> str:
        return combine(self.private, ours, theirs, f"Merge the commits made on {self.name}")


def _refs(name: str) -> tuple[str, str]:
    return f"refs/heads/{name}", f"refs/heads/{name}-next"
