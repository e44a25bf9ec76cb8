"""Taking a merged task's work off its base. The work goes back on the task's branch."""

from collections.abc import Sequence

from sparetime.errors import Conflict
from sparetime.landing.advance import advance
from sparetime.landing.commits import Description, signed
from sparetime.landing.detection import places_to_look
from sparetime.landing.target import find_target
from sparetime.model.task import Task
from sparetime.workspace.git.merging import MergeConflict, apply_change
from sparetime.workspace.git.private_repo import PrivateRepo
from sparetime.workspace.protocol import Work


class Revert:
    """Takes back all of a task's `landings` on `branch` with one commit, whatever style each landed in."""

    def __init__(self, private: PrivateRepo, task: Task, branch: str, landings: Sequence[Work]) -> None:
        assert private.source
        self._private = private
        self._source = private.source
        self._task = task
        self._landings = landings
        self._target = find_target(private.source, branch)
        if not self._target.base or not all(private.git.resolve(*(id for work in landings for id in work))):
            raise self._not_there()
        self._base = self._target.base
        spans = ", ".join(f"{start[:12]}..{tip[:12]}" for start, tip in landings)
        self._body = f"This reverts the changes of {spans}."

    def on_branch(self) -> str | None:
        """The revert, if an undo that was killed has landed it already."""
        search = ("rev-list", "-1", "--fixed-strings", f"--grep={self._body}")
        return self._private.git.text(*search, self._base, f"^{self._landings[-1].tip}") or None

    def land(self) -> tuple[Work, str]:
        """Returns the task's work as it can be merged again, and a sentence on what was done."""
        private, branch = self._private, self._target.branch
        if not (commit := self.on_branch()):
            if not private.differ(self._base, commit := self._reverted()):
                return self._taken_off_by_hand(), f"{branch} no longer had its work."
            commit = signed(private, Work(self._base, commit), self._base).tip
            advance(private, self._target, commit, {}, "undo")
        again = private.commit(f"{commit}^^{{tree}}", [commit], Description.of(self._task).of_work)
        return Work(commit, again), f"Reverted on {branch} by {commit[:12]}."

    def _reverted(self) -> str:
        id, message = self._task.id, f"Revert task {self._task.id}: {self._task.title}\n\n{self._body}"
        try:
            return self._commit([(tip, start) for start, tip in reversed(self._landings)], message)
        except MergeConflict as conflict:
            raise Conflict(
                f"Later commits on {self._target.branch} change the same lines as task {id}, "
                f"in {conflict.files}. Undo those first, or have its agent do it: "
                f"`sparetime send {id} 'Take your change back'`."
            ) from None

    def _taken_off_by_hand(self) -> Work:
        """After a reset or a revert of the user's. Work that a remote has was not taken off."""
        if self._task.workspace.pull_request or len(places_to_look(self._source, self._target.branch)) > 1:
            raise self._not_there()
        return Work(self._base, self._commit(self._landings, Description.of(self._task).of_work))

    def _commit(self, changes: Sequence[tuple[str, str]], message: str) -> str:
        """One commit on the base, with the change from each old commit to its new one."""
        head = self._base
        for old, new in changes:
            tree = apply_change(self._private, old, new, head).clean_tree()
            head = self._private.commit(tree, [self._base], message)
        return head

    def _not_there(self) -> Conflict:
        return Conflict(
            f"Your {self._target.branch} does not have the work of task {self._task.id}, so there is "
            "nothing to undo. If it was merged on a remote, pull first."
        )
