"""The steps of a run around the conversation. Each may be repeated after a crash, and harms nothing then."""

import errno
import logging
from collections.abc import Callable

from sparetime.claude.binary import NoBinary
from sparetime.claude.endings import AGAIN, GONE, Ending, text_of
from sparetime.claude.reserved import RESERVED
from sparetime.claude.session.live_run import LiveRun, RunnerContext
from sparetime.context.project import project_settings
from sparetime.errors import Conflict, SparetimeError, StoreDown
from sparetime.landing.survey import Survey
from sparetime.landing.updates import Updates
from sparetime.model.check import CommandKind
from sparetime.model.states import StopReason
from sparetime.model.task import ANY_HOST
from sparetime.model.transitions import Transition
from sparetime.runner.base_check import try_before_agent
from sparetime.runner.commands import Stopped, run_command
from sparetime.runner.disk import disk_problem
from sparetime.runner.saved_work import clear_up_after_crash
from sparetime.store.tables.runs import Superseded

log = logging.getLogger(__name__)


def guarded(runner: RunnerContext, run_id: int, step: Callable[[LiveRun], Ending]) -> Ending:
    """A run's boundary: whatever goes wrong in a step becomes its ending, and a lost store is waited for."""
    ending = _attempt(runner, run_id, step)  # which the workflow engine stores
    return ending._replace(detail=ending.detail and runner.store.db.mask(ending.detail))


def _attempt(runner: RunnerContext, run_id: int, step: Callable[[LiveRun], Ending]) -> Ending:
    while True:
        live = None
        try:
            return step(live := LiveRun(runner, run_id))
        except Stopped as stopped:
            return stopped.ending
        except Superseded:
            return GONE
        except StoreDown as error:
            log.warning("Run %s waits for the store. %s", run_id, error)
            if runner.stopping.wait(2):
                return GONE
        except NoBinary as error:
            return Ending(Transition.PAUSE, StopReason.BINARY, str(error))
        except Exception as error:
            if live and (full := runner.disk(live)):
                return full
            if getattr(error, "errno", None) == errno.ENOSPC:
                return Ending(Transition.PAUSE, StopReason.DISK, f"A disk is full: {error}")
            if not isinstance(error, SparetimeError):
                log.exception("Run %s met an unexpected error.", run_id)
            return Ending(Transition.FAIL, StopReason.ERROR, text_of(error) or repr(error))


def prepare(live: LiveRun, survey: Survey) -> Ending:
    task, workspaces = live.task, live.runner.workspaces
    present = workspaces.checkout(task).is_dir()
    if task.host == ANY_HOST or (task.workspace.remote and not present):
        # From here on the task belongs to this host, which has its conversation.
        live.update(host=live.machine.host, mirrored=True)
        task = live.reload()
    if not present and not task.workspace.mirrored:
        return Ending(
            Transition.FAIL,
            StopReason.FOLDER_MISSING,
            f"The folder {task.project} is gone. Put it back, or say where it is now with "
            f"`sparetime edit {task.id} --dir NEW`. Then retry.",
        )
    if full := disk_problem(live.machine.home):
        return Ending(Transition.PAUSE, StopReason.DISK, full)
    live.runner.disk(live)  # notes how much room there was
    clear_up_after_crash(live.store, workspaces, task)
    try:
        workspace = workspaces.open(survey.before_run(task), RESERVED)
        task = live.reload()
        has_conflicts = Updates(live.store, workspaces).begin_if_asked(task)
    except Conflict as conflict:
        return Ending(Transition.STALL, StopReason.CONFLICT, str(conflict))
    if task.in_place and live.store.checks.get(task.id).passed is not None:
        live.store.checks.update(task.id, passed=None)  # no commit tells whether the files have changed since
    settings = project_settings(workspaces.settings_folder(task))
    if workspace and not task.workspace.set_up:
        if settings.setup:
            seconds = max(1, task.max_minutes * 60 - live.seconds_used) + 5
            ran = run_command(live, CommandKind.SETUP, settings.setup, seconds)
            if ran.exit_code and not has_conflicts:  # a conflict in a lock file is the agent's to settle
                detail = f"The setup command `{ran.command}` fails with code {ran.exit_code}: {ran.cause}"
                return Ending(Transition.STALL, StopReason.SETUP_FAILED, detail)
            workspace.note_provided()
        live.update(set_up=True)
    try_before_agent(live, settings)
    return AGAIN
