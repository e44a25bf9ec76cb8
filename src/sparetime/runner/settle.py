"""The last step of a run: its work is saved, and its ending becomes the task's state."""

from contextlib import suppress
from typing import Any, NamedTuple

from sparetime.claude.endings import ASKED, CANCELLED, FINISHED, GONE, OVER_BUDGET, Ending, text_of
from sparetime.claude.session.live_run import LiveRun
from sparetime.errors import SparetimeError, StoreDown
from sparetime.landing.updates import Updates
from sparetime.model.actor import RUNNER
from sparetime.model.ask import STALL_REASONS
from sparetime.model.run import Run
from sparetime.model.states import State, StopReason
from sparetime.model.task import NO_FINISHED_WORK, Task
from sparetime.model.transitions import RULES, Transition
from sparetime.queue.memory import report_of
from sparetime.queue.workspaces import Workspaces
from sparetime.runner.disk import give_back_room
from sparetime.runner.holds import PASSING, hold_after
from sparetime.runner.saved_work import clear_up_after_crash
from sparetime.store.store import Store

PASSING_RETRIES = 2
# Endings that judge a finished turn. A message that came meanwhile gets its turn first.
AFTER_THE_LAST_WORD = (
    *(None, StopReason.DRY_RUN_COMPLETE, StopReason.CHECK_FAILED),
    *(StopReason.REFUSED, StopReason.UNCERTAIN, StopReason.REPORTED),
)
RESUMES = {"goes_first": True}


class Outcome(NamedTuple):
    """What becomes of a task as its run ends."""

    ending: Ending
    fields: dict[str, Any]
    keeps_asks: bool = True


def settle(live: LiveRun, ending: Ending) -> Ending:
    """Whoever sees that a task has come to rest may look for its briefing, or send a follow-up.

    So its memory is written and its workspace removed first, while the run still has it. That is outside the
    write lock, and the operator may act meanwhile, so the outcome is worked out again afterwards.
    """
    live.runner.workspaces.tidy(live.task)
    if (ending.transition, ending.reason) == (Transition.STALL, StopReason.DISK):
        ending = give_back_room(live, ending)
    ending, saved = _save(live, ending)
    if outcome := _record(live, ending, may_rest=False):
        _clear_up(live, outcome, saved)
        _record(live, ending, may_rest=True)
    return GONE


def give_up(live: LiveRun, trouble: Ending) -> Ending:
    """For a run that could not be settled. Left open, it would be run again, and meet the same trouble."""
    with live.store.runs.owning(live.run.id) as run:
        hold_after(live.store, live.machine.site, run, trouble)
        if trouble.transition != Transition.PAUSE:
            trouble = trouble._replace(transition=Transition.STALL)
        _end(live.store, run, trouble, Outcome(trouble, {}))
    return GONE


def release(store: Store, workspaces: Workspaces, run: Run) -> None:
    """Ends a run that nobody is seeing to. Its task keeps its conversation and workspace, and resumes."""
    task = store.tasks.get(run.task_id)
    with suppress(SparetimeError, OSError):  # the next run tries again
        clear_up_after_crash(store, workspaces, task)
    workspaces.rescue(task)
    with store.runs.owning(run.id) as run:
        interrupted = Ending(Transition.PAUSE, StopReason.INTERRUPTED, "Its runner stopped.")
        ending = CANCELLED if run.stop == Transition.CANCEL else interrupted
        _end(store, run, ending, Outcome(ending, RESUMES))
    if ending == CANCELLED:
        workspaces.after_cancel(run.task_id)


def _save(live: LiveRun, ending: Ending) -> tuple[Ending, bool]:
    try:
        if ending != FINISHED and ending.reason != StopReason.DRY_RUN_COMPLETE:  # the check has saved those
            live.runner.workspaces.save(live.task)
    except StoreDown:
        raise
    except (SparetimeError, OSError) as error:
        if ending.transition in (Transition.PAUSE, Transition.CANCEL):
            return ending, False
        detail = f"Its work could not be saved, and is still in {live.home}: {error}"
        return Ending(Transition.STALL, StopReason.UNSAVED, detail), False
    return ending, True


def _record(live: LiveRun, ending: Ending, may_rest: bool) -> Outcome | None:
    """Ends the run, unless that would bring its task to rest before it may. That outcome is returned."""
    store = live.store
    with store.runs.owning(live.run.id) as run:
        task = store.tasks.get(run.task_id)
        outcome = _outcome(store, task, run, ending)
        if task.conversation.report and (report := report_of(task)):
            outcome = outcome._replace(fields=outcome.fields | {"result": text_of(report.summary)})
        kept = Updates(store, live.runner.workspaces).fields_to_keep(task)
        outcome = outcome._replace(fields=outcome.fields | kept)
        if outcome.ending.transition != Transition.PAUSE and not may_rest:
            return outcome
        hold_after(store, live.machine.site, run, ending)
        if not outcome.keeps_asks:
            store.asks.withdraw(task.id, grants_too=ending.transition != Transition.FAIL)
        _end(store, run, ending, outcome)
    return None


def _end(store: Store, run: Run, ending: Ending, outcome: Outcome) -> None:
    store.runs.end(run.id, Transition(ending.transition), ending.reason)
    transition, reason, detail = outcome.ending
    store.tasks.transition(
        run.task_id, Transition(transition), RUNNER, stop_reason=reason, detail=detail, **outcome.fields
    )


def _clear_up(live: LiveRun, outcome: Outcome, saved: bool) -> None:
    store, workspaces = live.store, live.runner.workspaces
    transition, reason, detail = outcome.ending
    state = RULES[Transition(transition)].target or State.UNFINISHED
    task = store.tasks.get(live.task.id)._replace(state=state, stop_reason=reason, detail=detail)
    files = tuple(change.path for change in workspaces.saved(task)[0])
    live.runner.memory.remember(task, f"run-{live.run.id}", files)
    if saved and reason not in STALL_REASONS.values():  # an answer goes on in the same workspace
        try:
            if transition == Transition.CANCEL:
                workspaces.return_to_finished_work(task)
            workspaces.close(task)
        except StoreDown:
            raise
        except (SparetimeError, OSError) as error:
            store.history.record(task.id, RUNNER, "note", f"Its workspace could not be removed: {error}")


def _outcome(store: Store, task: Task, run: Run, ending: Ending) -> Outcome:
    """What the ending means, given all that the operator did in the meantime."""
    cancelled, has_message = run.stop == Transition.CANCEL, store.messages.undelivered(task.id)
    if cancelled and not has_message:
        return Outcome(CANCELLED, dict(NO_FINISHED_WORK))
    if has_message and (cancelled or ending.reason in AFTER_THE_LAST_WORD):
        return _pause(StopReason.MESSAGE, "A message arrived as the run ended.")
    if ending == ASKED:
        if ask := store.asks.waiting(task.id):
            return Outcome(Ending(Transition.STALL, STALL_REASONS[ask.kind], ask.summary), {})
        return _pause(StopReason.ANSWERED, "The answer arrived as the run ended.")
    if ending == OVER_BUDGET and task.cost_usd < (task.max_usd or float("inf")):
        return _pause(StopReason.BUDGET, "It has spent its share of today's budget.")
    if ending.transition == Transition.PAUSE:
        return Outcome(ending, RESUMES)
    if ending.transition == Transition.FAIL:
        return _after_failure(store, task, ending)
    return Outcome(ending, {}, keeps_asks=False)


def _pause(reason: StopReason, detail: str) -> Outcome:
    return Outcome(Ending(Transition.PAUSE, reason, detail), RESUMES)


def _after_failure(store: Store, task: Task, ending: Ending) -> Outcome:
    allowed = task.retries if task.retries is not None else PASSING_RETRIES * (ending.reason in PASSING)
    failed: dict[str, Any] = {"attempts": task.attempts + 1}
    if task.attempts >= allowed:
        return Outcome(_with_first_error(store, task, ending), failed, keeps_asks=False)
    again = {"not_before": store.now() + min(5 * 4**task.attempts, 3600), "mid_turn": True, "report": None}
    return Outcome(ending._replace(transition=Transition.PAUSE), failed | again, keeps_asks=False)


def _with_first_error(store: Store, task: Task, ending: Ending) -> Ending:
    """A later try may fail for a lesser reason, which would hide the real one."""
    reasons = {run.reason for run in store.runs.of_task(task.id) if run.outcome == Transition.FAIL}
    errors = [e.note for e in store.history.of_task(task.id) if e.data.get("reason") in reasons]
    first = errors[-task.attempts] if 0 < task.attempts <= len(errors) else ending.detail
    return ending if first == ending.detail else ending._replace(detail=f"{ending.detail} (First: {first})")
