"""The steps of a run around the conversation. Each may be repeated after a crash, and harms nothing then."""

import asyncio
import errno
import logging
import os
from collections.abc import Callable

from sparetime.claude.binary import NoBinary, find_claude
from sparetime.claude.confinement.shell import Ran, run_confined
from sparetime.claude.endings import AGAIN, ASKED, FINISHED, GONE, Ending, text_of
from sparetime.claude.session.live_run import LiveRun, RunnerContext
from sparetime.claude.session.prompts import COMMAND
from sparetime.context.project import project_settings
from sparetime.errors import Conflict, SparetimeError, StoreDown
from sparetime.processes import MARK, end_marked
from sparetime.runner.disk import disk_problem
from sparetime.tasks.episodes import report_of
from sparetime.tasks.records import ANY_HOST, RUNNER
from sparetime.tasks.runs import Superseded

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
            return Ending("pause", "binary", str(error))
        except Exception as error:
            if (full := disk_problem(runner.queue.home)) or getattr(error, "errno", None) == errno.ENOSPC:
                return Ending("pause", "disk", full or f"A disk is full: {error}")
            if not isinstance(error, SparetimeError):
                log.exception("Run %s met an unexpected error.", run_id)
            return Ending("fail", "error", text_of(error) or repr(error))
        finally:
            runner.queue.db.close()  # the thread is the workflow engine's, and may never come back


def prepare(live: LiveRun) -> Ending:
    task, workspaces = live.task, live.queue.workspaces
    present = os.path.isdir(task.project)
    if task.host == ANY_HOST or (task.remote and not present):
        # From here on the task belongs to this host, which has its conversation.
        task = task._replace(host=live.queue.host, mirrored=True)
        live.update(host=task.host, mirrored=True)
        live.task = task
    if not present and not task.mirrored:
        return Ending(
            "fail", "folder_missing", f"The folder {task.project} is gone. Put it back, then retry."
        )
    if full := disk_problem(live.queue.home):
        return Ending("pause", "disk", full)
    try:
        if not workspaces.open(task):
            return AGAIN
    except Conflict as conflict:
        return Ending("stall", "conflict", str(conflict))
    setup = project_settings(workspaces.settings_folder(task)).setup
    if setup and not live.queue.tasks.get(task.id).set_up:
        ran = _run_command(live, "setup", setup)
        if isinstance(ran, Ending):
            return ran
        if ran.exit_code:
            return Ending("stall", "setup_failed", f"The setup command {_outcome(setup, ran)}")
        live.update(set_up=True)
    return AGAIN


def check(live: LiveRun) -> Ending:
    """Decides whether an agent that says it has finished is done."""
    queue, task = live.queue, live.task
    if queue.messages.undelivered(task.id):
        return AGAIN
    # Saved first, so that what the check leaves behind stays out of the diff.
    queue.workspaces.save(task)
    if task.planning:
        with queue.runs.owning(live.run.id):
            queue.asks.open(task.id, "plan", task.result or "The agent gave no plan.")
        return ASKED
    report = report_of(task) if task.report else None
    if report and report.outcome != "done":
        move, reason = ("fail", "reported") if report.outcome == "failed" else ("stall", "uncertain")
        return Ending(move, reason, text_of(report.summary)[:1000])
    if task.check_command:
        ran = _run_command(live, "check", task.check_command)
        if isinstance(ran, Ending) or ran.exit_code:
            queue.workspaces.drop_new_files(queue.tasks.get(task.id))
            return ran if isinstance(ran, Ending) else _send_back(live, task.check_command, ran)
    elif task.refusal:
        return Ending("stall", "refused", task.refusal)
    if task.dry_run:
        return Ending(
            "stall",
            "dry_run_complete",
            f"Your folder is untouched. `sparetime diff {task.id}` shows the work.",
        )
    return FINISHED


def _send_back(live: LiveRun, command: str, ran: Ran) -> Ending:
    if live.task.failed_checks >= CHECK_ROUNDS:
        return Ending("stall", "check_failed", f"The check still {_outcome(command, ran)}")
    text = f"The check `{command}` exited with {ran.exit_code}. Fix the cause. Its output:\n\n{ran.output}"
    with live.queue.db.write():
        live.update(failed_checks=live.task.failed_checks + 1)
        live.queue.messages.add(live.task.id, "check", text_of(text), RUNNER)
    return AGAIN


def _run_command(live: LiveRun, kind: str, command: str) -> Ran | Ending:
    """Runs a check or setup command as the agent's shell would. With no sandbox, the operator decides."""
    bounds = live.bounds(planning=False)
    if not bounds.sandboxed and (refusal := _leave_to_run_unconfined(live, kind, command)):
        return refusal
    seconds = max(1, live.task.max_minutes * 60 - live.seconds_used) + 5
    work = run_confined(
        bounds,
        command,
        claude=find_claude(live.env),
        env=live.env,
        timeout=seconds,
        unconfined=not bounds.sandboxed,
    )
    try:
        ran = asyncio.run(live.watch(work, live.must_stop))
    finally:
        end_marked(live.env[MARK])
    live.update()
    if isinstance(ran, Ran):
        live.note(kind, command=command, exit_code=ran.exit_code, text=ran.output)
    return ran


def _leave_to_run_unconfined(live: LiveRun, kind: str, command: str) -> Ending | None:
    queue, task = live.queue, live.task
    if queue.rules.allow(task.project, "Bash", command):
        return None
    with queue.runs.owning(live.run.id):
        answers = (ask for ask in queue.asks.unused(task.id) if (ask.call_id, ask.text) == (COMMAND, command))
        if answer := next(answers, None):
            queue.asks.use(answer)
        elif task.may_ask:
            reason = f"This machine has no sandbox. If allowed, the {kind} command runs unconfined."
            call = {"tool": "Bash", "call_id": COMMAND, "signature": command}
            queue.asks.open(task.id, "permission", command, reason, {"command": command}, **call)
            return ASKED
    return (
        None
        if answer and answer.allowed
        else Ending("stall", "refused", f"The {kind} command was not allowed.")
    )


def _outcome(command: str, ran: Ran) -> str:
    last = ran.output.strip().rpartition("\n")[2][:300]
    return text_of(f"fails: `{command}` exited with code {ran.exit_code}. {last}").strip()
