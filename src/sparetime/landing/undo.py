"""Taking a merged task's work off its base. The work goes back on the task's branch."""

from collections.abc import Sequence

from sparetime.errors import Conflict
from sparetime.landing.advance import advance
from sparetime.landing.commits import Description, signed
from sparetime.landing.target import find_target
from sparetime.workspace.git.command import listed
from sparetime.workspace.git.merging import apply_change
from sparetime.workspace.git.private_repo import PrivateRepo
from sparetime.workspace.protocol import Work


class Revert:
    """One commit on `branch` that takes back all of `landings`, whatever style each landed in."""

    def __init__(
        self, private: PrivateRepo, branch: str, landings: Sequence[Work], description: Description
    ) -> None:
        assert private.source
        self.branch = branch
        self._private = private
        self._target = find_target(private.source, branch)
        base, id = self._target.base, description.task_id
        if not base or not all(private.git.resolve(*(commit for work in landings for commit in work))):
            raise _not_there(id, branch)
        message = _message(description, landings)
        search = ("rev-list", "-1", "--fixed-strings", f"--grep={message.splitlines()[-1]}")
        earlier = private.git.text(*search, base, f"^{landings[-1].tip}")
        self.has_landed = bool(earlier)
        """The branch has this revert already, from an undo that was killed."""
        self.commit = earlier or self._commit(base, landings, message, id)
        again = private.commit(f"{self.commit}^^{{tree}}", [self.commit], description.of_work)
        self.work = Work(self.commit, again)
        """The task's changes again, on top of the revert."""

    def land(self) -> None:
        if not self.has_landed:
            advance(self._private, self._target, self.commit, {}, "undo")

    def _commit(self, base: str, landings: Sequence[Work], message: str, id: int) -> str:
        private, branch, head = self._private, self.branch, base
        for work in reversed(landings):
            merged = apply_change(private, work.tip, work.start, head)
            if merged.conflicts:
                raise Conflict(
                    f"Later commits on {branch} change the same lines as task {id}, "
                    f"in {listed(merged.conflicts)}. Undo those first, or have its agent do it: "
                    f"`sparetime send {id} 'Take your change back'`."
                )
            head = private.commit(merged.tree, [base], message)
        if not private.differ(base, head):
            raise _not_there(id, branch)
        return signed(private, Work(base, head), base).tip


def _message(description: Description, landings: Sequence[Work]) -> str:
    spans = ", ".join(f"{start[:12]}..{tip[:12]}" for start, tip in landings)
    return f"Revert task {description.task_id}: {description.title}\n\nThis reverts the changes of {spans}."


def _not_there(task_id: int, branch: str) -> Conflict:
    return Conflict(
        f"Your {branch} does not have the work of task {task_id}, so there is nothing to undo. "
        "If it was merged on a remote, pull first."
    )
