"""The task's branch in the user's repository, which the user may also commit to or check out."""

from contextlib import suppress

from sparetime.errors import Conflict
from sparetime.workspace.folders import locked
from sparetime.workspace.git.private_repo import Clash, PrivateRepo
from sparetime.workspace.git.repository import Repository


class Result:
    """While the branch cannot take new work, that work waits on `<name>-next`."""

    def __init__(self, source: Repository, store: PrivateRepo, name: str) -> None:
        self.source = source
        self.store = store
        self.name = name
        self.next = f"{name}-next"
        self.message = f"Merge the commits made on {name}"

    def _tips(self) -> list[str | None]:
        return self.source.git.resolve(f"refs/heads/{self.name}", f"refs/heads/{self.next}")

    def check_name(self) -> None:
        prefix = self.name.partition("/")[0]
        if prefix != self.name and self.source.git.resolve(f"refs/heads/{prefix}")[0]:
            raise Conflict(
                f"Git cannot have a branch {self.name} beside your branch {prefix}. "
                f"Rename yours with `git branch -m {prefix} NEW`, then retry."
            )

    def latest(self) -> str | None:
        """The task's work, with the user's commits unless they conflict."""
        current, waiting = self._tips()
        if waiting:
            with suppress(Clash):
                return self.store.combine(waiting, current, self.message)
        return waiting or current

    def whole(self) -> str | None:
        """The task's work and the user's commits."""
        current, waiting = self._tips()
        try:
            return self.store.combine(waiting, current, self.message) if waiting else current
        except Clash as clash:
            raise Conflict(
                f"Your commits on {self.name} conflict with the task's in {clash.files}. "
                f"Merge {self.next} into {self.name}, then try again."
            ) from None

    def publish(self, commit: str) -> str:
        """Put `commit` on the branch, keeping what is there. Returns the tip that holds it."""
        with locked(self.source.common):
            current, waiting = self._tips()
            for branch, old in ((self.name, current), (self.next, waiting)):
                with suppress(Clash):
                    tip = self.store.combine(commit, waiting, self.message)
                    tip = self.store.combine(tip, old, self.message)
                    if tip != old:
                        if old and self.source.in_use(branch):
                            continue
                        self.store.hand_over(tip)
                        self.source.move(branch, tip, old, "save")
                    if waiting and branch == self.name and not self.source.in_use(self.next):
                        self.source.delete(self.next, waiting)
                    return tip
        raise Conflict(
            f"Neither {self.name} nor {self.next} can take the task's work, which stays in its workspace. "
            f"Switch away from {self.next} or rename it, then try again."
        )

    def delete(self, *, merged_into: str | None = None) -> None:
        """Delete the branches. After a merge, those in use or with newer commits stay."""
        tips = {name: tip for name, tip in zip((self.name, self.next), self._tips(), strict=True) if tip}
        busy = [name for name in tips if self.source.in_use(name)]
        if busy and not merged_into:
            raise Conflict(f"You have {busy[0]} checked out. Switch to another branch, then try again.")
        for name, tip in tips.items():
            if name not in busy and (not merged_into or self.source.git.contains(merged_into, tip)):
                self.source.delete(name, tip)
