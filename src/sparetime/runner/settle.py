"""The last step of a run: its work is saved, and its ending becomes the task's state."""

from typing import Any

from sparetime.claude.endings import ASKED, CANCELLED, FINISHED, GONE, OVER_BUDGET, Ending, text_of
from sparetime.claude.session.live_run import LiveRun
from sparetime.errors import SparetimeError, StoreDown
from sparetime.tasks.asks import STALL_REASONS
from sparetime.tasks.episodes import remember_outcome, report_of
from sparetime.tasks.queue import Queue
from sparetime.tasks.records import RUNNER, Task
from sparetime.tasks.runs import Run

# Faults that may well pass. They are retried even if the task asked for no retries.
PASSING = frozenset({"crash", "silent", "server_error"})
PASSING_RETRIES = 2
# Faults that the next task may meet too. A few in a row slow the whole host down.
CONTAGIOUS = PASSING | {"api_error", "error"}
STORM = 2
SECOND_LOGIN_TRY_SECONDS = 3
# Endings that judge a finished turn. A message that came meanwhile gets its turn first.
AFTER_THE_LAST_WORD = (None, "dry_run_complete", "check_failed", "refused", "uncertain", "reported")


def settle(live: LiveRun, ending: Ending) -> Ending:
    queue = live.queue
    queue.workspaces.tidy(live.task)
    ending, saved = _save(live, ending)
    with queue.runs.owning(live.run.id) as run:
        task = queue.tasks.get(run.task_id)
        _hold_for(queue, run, ending)
        queue.runs.end(run.id, ending.move, ending.reason)
        ending, fields = _resolve(queue, task, run, ending)
        if task.report and (report := report_of(task)):
            fields["result"] = text_of(report.summary)
        task = queue.tasks.move(
            task.id, ending.move, RUNNER, reason=ending.reason, detail=ending.detail, **fields
        )
        # Inside the transaction: whoever sees the new state may look for the briefing, or send a follow-up.
        if task.state != "pending":
            files = tuple(change.path for change in queue.workspaces.saved(task)[0])
            remember_outcome(queue, task, f"run-{run.id}", files)
        if saved and task.state != "pending" and not queue.asks.waiting(task.id):
            _close(queue, task)
    return GONE


def give_up(live: LiveRun, trouble: Ending) -> Ending:
    """For a run that could not be settled. Left open, it would be run again, and meet the same trouble."""
    with live.queue.runs.owning(live.run.id) as run:
        _hold_for(live.queue, run, trouble)
        move = "pause" if trouble.move == "pause" else "stall"
        live.queue.runs.end(run.id, move, trouble.reason)
        live.queue.tasks.move(run.task_id, move, RUNNER, reason=trouble.reason, detail=trouble.detail)
    return GONE


def release(queue: Queue, run: Run) -> None:
    """Ends a run that nobody is seeing to. Its task keeps its conversation and workspace, and resumes."""
    queue.workspaces.rescue(queue.tasks.get(run.task_id))
    with queue.runs.owning(run.id) as run:
        ending = CANCELLED if run.stop == "cancel" else Ending("pause", "interrupted", "Its runner stopped.")
        queue.runs.end(run.id, ending.move, ending.reason)
        queue.tasks.move(
            run.task_id, ending.move, RUNNER, reason=ending.reason, detail=ending.detail, resuming=True
        )


def _save(live: LiveRun, ending: Ending) -> tuple[Ending, bool]:
    try:
        if ending != FINISHED and ending.reason != "dry_run_complete":  # the check has saved those
            live.queue.workspaces.save(live.task)
    except StoreDown:
        raise
    except (SparetimeError, OSError) as error:
        detail = f"Its work could not be saved, and is still in {live.home}: {error}"
        return (ending if ending.move in ("pause", "cancel") else Ending("stall", "unsaved", detail)), False
    return ending, True


def _close(queue: Queue, task: Task) -> None:
    try:
        queue.workspaces.close(task)
    except OSError as error:
        queue.history.record(task.id, RUNNER, "note", f"Its workspace could not be removed: {error}")


def _resolve(queue: Queue, task: Task, run: Run, ending: Ending) -> tuple[Ending, dict[str, Any]]:
    """What the ending means, given all that the operator did in the meantime."""
    resumes: dict[str, Any] = {"resuming": True}
    if run.stop == "cancel" and not queue.messages.undelivered(task.id):
        return CANCELLED, {}
    if run.stop == "cancel" or (ending.reason in AFTER_THE_LAST_WORD and queue.messages.undelivered(task.id)):
        return Ending("pause", "message", "A message arrived as the run ended."), resumes
    if ending == ASKED:
        if ask := queue.asks.waiting(task.id):
            return Ending("stall", STALL_REASONS[ask.kind], ask.summary), {}
        return Ending("pause", "answered", "The answer arrived as the run ended."), resumes
    if ending == OVER_BUDGET and task.cost_usd < (task.max_usd or float("inf")):
        return Ending("pause", "budget", "It has spent its share of today's budget."), resumes
    if ending.move == "pause":
        return ending, resumes
    queue.asks.withdraw(task.id, grants_too=ending.move != "fail")
    if ending.move != "fail":
        return ending, {}
    allowed = task.retries if task.retries is not None else PASSING_RETRIES * (ending.reason in PASSING)
    failed: dict[str, Any] = {"attempts": task.attempts + 1}
    if task.attempts >= allowed:
        return _with_first_error(queue, task, ending), failed
    again = {"not_before": queue.now() + min(5 * 4**task.attempts, 3600), "mid_turn": True, "report": None}
    return ending._replace(move="pause"), failed | again


def _with_first_error(queue: Queue, task: Task, ending: Ending) -> Ending:
    """A later try may fail for a lesser reason, which would hide the real one."""
    reasons = {run.reason for run in queue.runs.of_task(task.id) if run.outcome == "fail"}
    errors = [e.note for e in queue.history.of_task(task.id) if e.data.get("reason") in reasons]
    first = errors[-task.attempts] if 0 < task.attempts <= len(errors) else ending.detail
    return ending if first == ending.detail else ending._replace(detail=f"{ending.detail} (First: {first})")


def _hold_for(queue: Queue, run: Run, ending: Ending) -> None:
    """What stopped this run would stop the next, so the queue waits instead."""
    site, now, detail = queue.site, queue.now(), ending.detail or ""
    standing = {hold.kind for hold in queue.holds.on(site)}
    if ending.reason in standing:
        return
    if ending.reason in ("binary", "disk", "billing"):
        queue.holds.place(ending.reason, site, detail)
    elif ending.reason == "login" and queue.runs.streak(run, {"login"}):
        queue.holds.place("login", site, detail)
    elif ending.reason == "login":
        queue.holds.place("backoff", site, "The login failed once.", now + SECOND_LOGIN_TRY_SECONDS)
    elif ending.reason == "limit":  # with no reset time, or one that has passed
        queue.holds.place("limit", site, detail, now + _backoff(queue.runs.streak(run, {"limit"}) - 1))
    elif ending.reason == "offline":
        queue.holds.place("backoff", site, detail, now + _backoff(queue.runs.streak(run, {"offline"})))
    elif ending.reason in CONTAGIOUS and (streak := queue.runs.streak(run, CONTAGIOUS)) >= STORM:
        detail = f"{streak + 1} runs in a row have failed. The last: {detail}"
        queue.holds.place("backoff", site, detail, now + _backoff(streak - STORM))


def _backoff(failures: int) -> float:
    return min(10 * 2.0 ** max(0, failures), 900)
