"""What belongs to one task in the user's repository: the name of its branch, and its pins.

Several queues may share a repository, and each counts its tasks from 1, so a task is known here by its uuid.
A pin is a ref under `refs/sparetime/<uuid>/`. It keeps `git gc` from deleting a commit that the task needs.
"""

from collections.abc import Iterable

from sparetime.errors import Conflict
from sparetime.workspace.folders import folders_above, locked, write
from sparetime.workspace.git.repository import RefChange, Repository

PINS = "refs/sparetime"


def pinning_tasks(source: Repository) -> set[str]:
    """The uuids of the tasks that have pins in a repository."""
    return {ref.split("/")[2] for ref in source.refs(f"{PINS}/")}


class Ownership:
    def __init__(self, source: Repository, owner: str) -> None:
        self._source = source
        self._owner = owner

    def pin(self, role: str) -> str:
        return f"{PINS}/{self._owner}/{role}"

    def set_pins(self, **commits: str) -> None:
        self._source.change_refs((RefChange(self.pin(role), id) for role, id in commits.items()), "pin")

    def is_anothers(self, branch: str) -> bool:
        return self._source.owner_of(branch) not in ("", self._owner)

    def claim(self, branch: str, *, has_work: bool) -> str:
        """Returns a name that is this task's alone: `branch`, or if that is taken, one like it.

        A task that has no work yet takes no branch that exists, here or on a remote.
        """
        with locked(self._source.common):
            name = next(filter(lambda name: self._is_free(name, has_work), self._variants(branch)))
            self._refuse_if_impossible(name)
            write(self._source.claim_file(name), self._owner.encode())
        return name

    def pins(self, refs: Iterable[str]) -> list[RefChange]:
        """What deletes those of `refs` that are this task's pins."""
        return [RefChange(ref, None) for ref in refs if ref.startswith(self.pin(""))]

    def unpin(self) -> None:
        self._source.change_refs(self.pins(self._source.refs(self.pin(""))), "unpin")

    def give_up(self, branch: str) -> None:
        if self._source.owner_of(branch) == self._owner:
            self._source.claim_file(branch).unlink(missing_ok=True)

    def release(self, branch: str) -> None:
        self.unpin()
        self.give_up(branch)

    def _variants(self, branch: str) -> Iterable[str]:
        yield branch
        stem = branch.removesuffix(f"-{self._owner[:6]}")
        yield from (f"{stem}-{self._owner[:length]}" for length in range(6, 9))
        raise Conflict(f"The branch {branch} and those like it are taken. Rename one of them, then retry.")

    def _is_free(self, branch: str, has_work: bool) -> bool:
        if owner := self._source.owner_of(branch):
            return owner == self._owner
        return has_work or not self._source.refs(f"refs/heads/{branch}", f"refs/remotes/*/{branch}")

    def _refuse_if_impossible(self, branch: str) -> None:
        above = folders_above(branch)
        tips = self._source.git.resolve(*(f"refs/heads/{name}" for name in above)) if above else []
        for name, tip in zip(above, tips, strict=True):
            if tip:
                raise Conflict(
                    f"Git cannot have a branch {branch} beside your branch {name}. "
                    f"Rename yours with `git branch -m {name} NEW`, then retry."
                )
