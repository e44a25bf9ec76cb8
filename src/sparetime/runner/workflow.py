"""A run as a durable DBOS workflow. After a crash it goes on at the step that it had reached."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from dbos import DBOS, DBOSConfig, DBOSPortableJSONSerializer, SetWorkflowID

from sparetime.claude.endings import AGAIN, FINISHED, GONE, Ending
from sparetime.claude.session.conversation import converse
from sparetime.claude.session.live_run import LiveRun, RunnerContext
from sparetime.landing.survey import Survey
from sparetime.model.run import Run
from sparetime.runner.done import check
from sparetime.runner.second_opinion import second_opinion
from sparetime.runner.settle import give_up, settle
from sparetime.runner.steps import guarded, prepare
from sparetime.store import checkpoints

log = logging.getLogger(__name__)

# Raise this when the steps or their order change. Runs begun under another version are paused and begin anew.
VERSION = "2"
ENDED = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]


class Workflows:
    def __init__(self, runner: RunnerContext, survey: Survey, seat: str) -> None:
        self._runner = runner
        self._survey = survey
        self._seat = seat
        # DBOS hands a recovered workflow to any executor of its version, and a run's files are only here.
        self._version = f"{VERSION}@{seat}"
        self._ended_since_pruning = True
        self._workflow = DBOS.workflow(name="run")(lambda run_id: self._run(run_id))

    def _run(self, run_id: int) -> None:
        with closing(self._runner.store.db):  # the thread is the workflow engine's, and may never come back
            self._take_steps(run_id)
        self._ended_since_pruning = True

    def _take_steps(self, run_id: int) -> None:
        ending = self._step(run_id, "prepare", partial(prepare, survey=self._survey))
        while ending == AGAIN:
            ending = self._step(run_id, "converse", converse)
            if ending == FINISHED:
                ending = self._step(run_id, "check", lambda live: second_opinion(live, check(live)))
        if ending != GONE:
            ending = self._step(run_id, "settle", partial(settle, ending=ending))
        if ending != GONE:
            self._step(run_id, "give up", partial(give_up, trouble=ending))

    def _step(self, run_id: int, name: str, work: Callable[[LiveRun], Ending]) -> Ending:
        return Ending.load(DBOS.run_step({"name": name}, lambda: list(guarded(self._runner, run_id, work))))

    def start(self, run: Run) -> None:
        with SetWorkflowID(_workflow_id(run)):
            DBOS.start_workflow(self._workflow, run.id)

    def unattended(self, runs: list[Run]) -> list[Run]:
        """Those of these runs that no workflow is seeing to."""
        listed = (
            DBOS.list_workflows(
                workflow_ids=list(map(_workflow_id, runs)),
                app_version=self._version,
                load_input=False,
                load_output=False,
            )
            if runs
            else []
        )
        going = {workflow.workflow_id for workflow in listed if workflow.status not in ENDED}
        return [run for run in runs if _workflow_id(run) not in going]

    def prune(self) -> None:
        if not self._ended_since_pruning:
            return
        self._ended_since_pruning = False
        ended = DBOS.list_workflows(status=ENDED, executor_id=self._seat, load_input=False, load_output=False)
        if ended:
            DBOS.delete_workflows([workflow.workflow_id for workflow in ended])

    @contextmanager
    def launched(self) -> Iterator[None]:
        machine = self._runner.machine
        shared = machine.env.get("SPARETIME_DATABASE_URL")
        config: DBOSConfig = {
            "name": "sparetime",
            "system_database_url": shared or _own_file(machine.home.run / f"{self._seat}.dbos"),
            "db_engine_kwargs": {} if shared else {"connect_args": {"factory": checkpoints.Connection}},
            "application_version": self._version,
            "executor_id": self._seat,
            "serializer": DBOSPortableJSONSerializer(),
            "log_level": "CRITICAL",
            "use_listen_notify": False,
            "notification_listener_polling_interval_sec": 0.2,  # DBOS sleeps this out as it stops
            "scheduler_polling_interval_sec": 3600,  # DBOS schedules nothing here
            "sys_db_pool_size": machine.config.slots + 3,
        }
        # Its sweep for delayed and timed-out workflows, of which we have none, is a third of an idle
        # runner's processor time and has no setting. Should DBOS rename this, only that time is lost.
        if sweeper := sys.modules.get("dbos._workflow_commands"):
            vars(sweeper)["_BACKGROUND_JOBS_INTERVAL_SEC"] = 20.0
        DBOS(config=config)
        try:
            DBOS.launch()
            yield
        finally:
            DBOS.destroy(destroy_registry=True, workflow_completion_timeout_sec=0)


def _own_file(path: Path) -> str:
    if checkpoints.is_damaged(path):
        log.warning("%s is damaged, and is replaced. Runs that were under way resume from the store.", path)
        checkpoints.delete(path)
    return checkpoints.prepare(path)


def _workflow_id(run: Run) -> str:
    """The start time keeps a queue that was deleted and begun again clear of the old one's workflows."""
    return f"run-{run.id}-{run.started_at:.0f}"
