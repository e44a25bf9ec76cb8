"""Says in words what a task waits for: the same obstacles and conditions that admission checks."""

import os
from functools import cache, cached_property

from sparetime.machine import Machine
from sparetime.model.hold import Site
from sparetime.model.run import Run, Runner
from sparetime.model.states import State
from sparetime.model.task import ANY_HOST, Start
from sparetime.scheduling.admission import MODEL_KEPT, Admission
from sparetime.scheduling.conditions import Lack
from sparetime.store.store import Store
from sparetime.store.tables.line import Obstacle
from sparetime.store.tables.task_lists import Row
from sparetime.times import describe

A_FREE_SLOT = "A free slot."
A_SHORT_WAIT = 900


class Waiting:
    """Make one for each list: it remembers what the rows share."""

    def __init__(self, store: Store, machine: Machine, admission: Admission, assume_runner: bool) -> None:
        self._store = store
        self._machine = machine
        self._assume_runner = assume_runner
        self._conditions = cache(admission.conditions)
        self._for_a_run = cache(self._explain_conditions)
        self._is_folder = cache(os.path.isdir)

    def explain(self, row: Row) -> str:
        """For a pending task's row, as the store gives it."""
        match row.waiting_for:
            case Obstacle.QUARANTINE:
                return f"Release from quarantine: `sparetime restore {row.id}`."
            case Obstacle.DEPENDENCY:
                return self._for_parents(row.id)
            case Obstacle.MANUAL if row.host == self._machine.host and not self._is_folder(row.dir):
                return f"Someone to claim it, or its folder: {row.dir} does not exist."
            case Obstacle.MANUAL:
                return f"Your start: `sparetime start {row.id}`."
            case Obstacle.TIME:
                return self._for_its_time(row)
            case Obstacle.REVIEW:
                earlier = self._store.line.unsettled_before(row.id)
                return f"Your review of task {earlier}, its last result: merge, discard or archive that."
            case Obstacle.LOCK:
                return "A command that is busy with its work."
            case Obstacle.FOLDER:
                owner = self._folder_owners.get(self._store.line.folder_of(row.id))
                return f"Its folder, which task {owner} is using." if owner else "Its folder."
            case Obstacle.CONVERSATION:
                return "Its conversation, which another task is using."
        why, plan_decides = self._for_a_run(row.host, row.start == Start.SPARE, row.model, row.session_id)
        return why + self._expectation(row, self._store.now()) if plan_decides else why

    def _for_its_time(self, row: Row) -> str:
        at = row.not_before or 0
        why = f"Its {'due time' if at == row.due_at else 'next try'}, {describe(at, self._store.now())}."
        later = self._expectation(row, at + A_SHORT_WAIT) if row.start == Start.SPARE else ""
        return why + (f" Then spare capacity.{later}" if later else "")

    def _expectation(self, row: Row, unless_before: float) -> str:
        planner = self._conditions(self._site_of(row.host)).planner
        if not planner.known.read_at:
            return ""
        if (start := planner.projection.start_of(row.id)) and start > max(unless_before, planner.now):
            return f" Expected to start {describe(start, planner.now)}."
        return " No start is expected within a week." * planner.expects_nothing_of(row.id, unless_before)

    def _for_parents(self, task_id: int) -> str:
        unmet = [parent for parent in self._store.dependencies.parents(task_id) if not parent.met]
        unmet.sort(key=lambda parent: parent.state in (State.PENDING, State.RUNNING))
        named = [f"{parent.id} ({parent.state or 'removed'})" for parent in unmet[:5]]
        more = f" and {len(unmet) - 5} more" if len(unmet) > 5 else ""
        return f"Task{'s' * (len(unmet) > 1)} {', '.join(named)}{more}."

    def _explain_conditions(
        self, host: str, spare: bool, model: str | None, session_id: str | None
    ) -> tuple[str, bool]:
        """Also whether the plan decides when the task starts."""
        here = host in (self._machine.host, ANY_HOST)
        served = bool(self._runner_of(host)) or (here and self._assume_runner)
        conditions = self._conditions(self._site_of(host))
        unmet = conditions.to_start(spare and served, model, session_id)
        if unmet and unmet.lack == Lack.TERMINAL:
            return (
                "Its conversation, which is open in a terminal. It goes on when you leave that session.",
                False,
            )
        if unmet and unmet.hold:
            held = "Its model" if unmet.hold.model else "The queue"
            return f"{held} is held. {unmet.hold.explain(self._store.now())}", spare
        if not served and here:
            return "A runner: start one with `sparetime run`.", False
        if not served:
            return f"A runner on host {host}, where none is up.", False
        if not unmet or unmet.lack == Lack.SLOT:
            return A_FREE_SLOT, False
        return (
            f"Spare capacity. {MODEL_KEPT if unmet.lack == Lack.MODEL else conditions.outlook.reason}",
            True,
        )

    def _runner_of(self, host: str) -> Runner | None:
        return next((runner for runner in self._runners if host in (runner.host, ANY_HOST)), None)

    def _site_of(self, host: str) -> Site:
        runner = self._runner_of(host)
        return Site(runner.host, runner.login) if runner else self._machine.site

    @cached_property
    def _runners(self) -> list[Runner]:
        return self._store.runners.serving()

    @cached_property
    def _folder_owners(self) -> dict[tuple[str, str], int]:
        return self._store.line.folder_owners()


def silence(store: Store, here: str, run: Run) -> str | None:
    """What a running task waits for if its runner has gone."""
    if store.runners.alive(run.runner):
        return None
    if run.host == here:
        return "Its runner has stopped. It resumes with the next one: `sparetime run`."
    return f"Host {run.host} is silent. It resumes when that is back, or `sparetime move {run.task_id} HOST`."
