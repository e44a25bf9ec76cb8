"""The steps of a run around the conversation. Each may be repeated after a crash, and harms nothing then."""

import asyncio
import errno
import logging
from collections.abc import Callable
from contextlib import nullcontext

from sparetime.claude.binary import NoBinary
from sparetime.claude.confinement.shell import Ran, run_confined
from sparetime.claude.endings import AGAIN, ASKED, FINISHED, GONE, Ending, text_of
from sparetime.claude.reserved import RESERVED
from sparetime.claude.session.live_run import LiveRun, RunnerContext
from sparetime.claude.session.prompts import COMMAND
from sparetime.context.project import project_settings
from sparetime.errors import Conflict, SparetimeError, StoreDown
from sparetime.landing.survey import Survey
from sparetime.landing.updates import Updates
from sparetime.model.actor import RUNNER
from sparetime.model.ask import AskKind
from sparetime.model.states import StopReason
from sparetime.model.task import ANY_HOST
from sparetime.model.transitions import Transition
from sparetime.processes import MARK, end_marked
from sparetime.queue.memory import report_of
from sparetime.runner.disk import disk_problem
from sparetime.store.tables.runs import Superseded

log = logging.getLogger(__name__)

CHECK_ROUNDS = 2


def guarded(runner: RunnerContext, run_id: int, step: Callable[[LiveRun], Ending]) -> Ending:
    """A run's boundary: whatever goes wrong in a step becomes its ending, and a lost store is waited for."""
    while True:
        try:
            return step(LiveRun(runner, run_id))
        except Superseded:
            return GONE
        except StoreDown as error:
            log.warning("Run %s waits for the store. %s", run_id, error)
            if runner.stopping.wait(2):
                return GONE
        except NoBinary as error:
            return Ending(Transition.PAUSE, StopReason.BINARY, str(error))
        except Exception as error:
            if (full := disk_problem(runner.machine.home)) or getattr(error, "errno", None) == errno.ENOSPC:
                return Ending(Transition.PAUSE, StopReason.DISK, full or f"A disk is full: {error}")
            if not isinstance(error, SparetimeError):
                log.exception("Run %s met an unexpected error.", run_id)
            return Ending(Transition.FAIL, StopReason.ERROR, text_of(error) or repr(error))
        finally:
            runner.store.db.close()  # the thread is the workflow engine's, and may never come back


def prepare(live: LiveRun, survey: Survey) -> Ending:
    task, workspaces = live.task, live.runner.workspaces
    present = workspaces.checkout(task).is_dir()
    if task.host == ANY_HOST or (task.workspace.remote and not present):
        # From here on the task belongs to this host, which has its conversation.
        live.update(host=live.machine.host, mirrored=True)
        task = live.task = live.store.tasks.get(task.id)
    if not present and not task.workspace.mirrored:
        return Ending(
            Transition.FAIL,
            StopReason.FOLDER_MISSING,
            f"The folder {task.project} is gone. Put it back, or say where it is now with "
            f"`sparetime edit {task.id} --dir NEW`. Then retry.",
        )
    if full := disk_problem(live.machine.home):
        return Ending(Transition.PAUSE, StopReason.DISK, full)
    try:
        if not (workspace := workspaces.open(survey.before_run(task), RESERVED)):
            return AGAIN
        task = live.task = live.store.tasks.get(task.id)
        has_conflicts = Updates(live.store, workspaces).begin_if_asked(task)
    except Conflict as conflict:
        return Ending(Transition.STALL, StopReason.CONFLICT, str(conflict))
    if task.workspace.set_up:
        return AGAIN
    if setup := project_settings(workspaces.settings_folder(task)).setup:
        ran = _run_command(live, "setup", setup)
        if isinstance(ran, Ending):
            return ran
        if ran.exit_code and not has_conflicts:  # a conflict in a lock file is the agent's to settle
            return Ending(
                Transition.STALL, StopReason.SETUP_FAILED, f"The setup command {_outcome(setup, ran)}"
            )
    workspace.note_provided()
    live.update(set_up=True)
    return AGAIN


def check(live: LiveRun) -> Ending:
    """Decides whether an agent that says it has finished is done."""
    task = live.task
    if live.store.messages.undelivered(task.id):
        return AGAIN
    if unsettled := Updates(live.store, live.runner.workspaces).finish(task):
        return _send_back(live, unsettled, Ending(Transition.STALL, StopReason.CONFLICT, unsettled))
    live.runner.workspaces.save(task)
    if task.planning:
        with live.store.runs.owning(live.run.id):
            live.store.asks.open(task.id, AskKind.PLAN, task.result or "The agent gave no plan.")
        return ASKED
    report = report_of(task) if task.conversation.report else None
    if report and report.outcome != "done":
        said = text_of(report.summary)[:1000]
        if report.outcome == "failed":
            return Ending(Transition.FAIL, StopReason.REPORTED, said)
        return Ending(Transition.STALL, StopReason.UNCERTAIN, said)
    if task.check_command:
        workspace = live.runner.workspaces.of(task)
        with workspace.as_saved() if workspace else nullcontext():
            ran = _run_command(live, "check", task.check_command)
        if isinstance(ran, Ending):
            return ran
        if ran.exit_code:
            return _check_failed(live, task.check_command, ran)
    elif task.conversation.refusal:
        return Ending(Transition.STALL, StopReason.REFUSED, task.conversation.refusal)
    if task.dry_run:
        return Ending(
            Transition.STALL,
            StopReason.DRY_RUN_COMPLETE,
            f"Your folder is untouched. `sparetime diff {task.id}` shows the work.",
        )
    return FINISHED


def _check_failed(live: LiveRun, command: str, ran: Ran) -> Ending:
    text = f"The check `{command}` exited with {ran.exit_code}. Fix the cause. Its output:\n\n{ran.output}"
    stalled = Ending(Transition.STALL, StopReason.CHECK_FAILED, f"The check still {_outcome(command, ran)}")
    return _send_back(live, text, stalled)


def _send_back(live: LiveRun, text: str, after_last_round: Ending) -> Ending:
    if live.task.failed_checks >= CHECK_ROUNDS:
        return after_last_round
    with live.store.write():
        live.update(failed_checks=live.task.failed_checks + 1)
        live.store.messages.add(live.task.id, "check", text_of(text), RUNNER)
    return AGAIN


def _run_command(live: LiveRun, kind: str, command: str) -> Ran | Ending:
    """Runs a check or setup command as the agent's shell would. With no sandbox, the operator decides."""
    bounds = live.bounds(planning=False)
    if not bounds.sandboxed and (refusal := _leave_to_run_unconfined(live, kind, command)):
        return refusal
    seconds = max(1, live.task.max_minutes * 60 - live.seconds_used) + 5
    work = run_confined(bounds, command, timeout=seconds, unconfined=not bounds.sandboxed)
    try:
        ran = asyncio.run(live.watch(work, live.must_stop))
    finally:
        end_marked(live.env[MARK])
    live.update()
    if isinstance(ran, Ran):
        live.note(kind, command=command, exit_code=ran.exit_code, text=ran.output)
    return ran


def _leave_to_run_unconfined(live: LiveRun, kind: str, command: str) -> Ending | None:
    task = live.task
    if live.store.rules.allow(task.project, "Bash", command):
        return None
    with live.store.runs.owning(live.run.id):
        answers = (
            ask for ask in live.store.asks.unused(task.id) if (ask.call_id, ask.text) == (COMMAND, command)
        )
        if answer := next(answers, None):
            live.store.asks.use(answer)
        elif task.may_ask:
            reason = f"This machine has no sandbox. If allowed, the {kind} command runs unconfined."
            call = {"tool": "Bash", "call_id": COMMAND, "signature": command}
            live.store.asks.open(task.id, AskKind.PERMISSION, command, reason, {"command": command}, **call)
            return ASKED
    return (
        None
        if answer and answer.allowed
        else Ending(Transition.STALL, StopReason.REFUSED, f"The {kind} command was not allowed.")
    )


def _outcome(command: str, ran: Ran) -> str:
    last = ran.output.strip().rpartition("\n")[2][:300]
    return text_of(f"fails: `{command}` exited with code {ran.exit_code}. {last}").strip()
