"""Decides whether an agent that says it has finished is done."""

from sparetime.claude.endings import AGAIN, ASKED, FINISHED, Ending, text_of
from sparetime.claude.session.blocked_writes import blocked_write
from sparetime.claude.session.live_run import LiveRun
from sparetime.landing.updates import Updates
from sparetime.model.ask import AskKind
from sparetime.model.states import StopReason
from sparetime.model.transitions import Transition
from sparetime.queue.memory import report_of
from sparetime.runner.checking import has_passed, run_checks, send_back
from sparetime.runner.saved_work import clear_up_after_crash
from sparetime.sandbox.levels import granted


def check(live: LiveRun) -> Ending:
    task = live.task
    clear_up_after_crash(live.store, live.runner.workspaces, task)
    # It is in mid-turn if a power cut has cost the run its last checkpoints.
    if live.store.messages.undelivered(task.id) or task.conversation.mid_turn:
        return AGAIN
    if full := live.runner.disk(live):
        return full
    if unsettled := Updates(live.store, live.runner.workspaces).finish(task):
        return send_back(live, unsettled, Ending(Transition.STALL, StopReason.CONFLICT, unsettled))
    live.runner.workspaces.save(task)
    live.reload()
    if task.planning:
        with live.store.runs.owning(live.run.id):
            live.store.asks.open(task.id, AskKind.PLAN, task.result or "The agent gave no plan.")
        return ASKED
    if ending := _reported_trouble(live) or run_checks(live) or _unconfirmed(live) or _refused(live):
        return ending
    if task.dry_run:
        untouched = f"Your folder is untouched. `sparetime diff {task.id}` shows the work."
        return Ending(Transition.STALL, StopReason.DRY_RUN_COMPLETE, untouched)
    return FINISHED


def _reported_trouble(live: LiveRun) -> Ending | None:
    report = report_of(live.task) if live.task.conversation.report else None
    if not report or report.outcome == "done":
        return None
    said = text_of(report.summary)[:1000]
    if report.outcome == "failed":
        return Ending(Transition.FAIL, StopReason.REPORTED, said)
    return Ending(Transition.STALL, StopReason.UNCERTAIN, said)


def _unconfirmed(live: LiveRun) -> Ending | None:
    """Only the agent knows whether it could do the task properly without what it had asked for."""
    task = live.task
    if task.conversation.report or not (missed := live.store.asks.gone_without(task.id)):
        return None
    runs = live.store.runs.of_task(task.id)
    ran_through = (
        run for run in runs if run.outcome == Transition.FINISH or run.reason == StopReason.DRY_RUN_COMPLETE
    )
    since = max((run.ended_at or 0 for run in ran_through), default=0)
    if not (lately := [ask for ask in missed if (ask.answered_at or 0) > since]):
        return None
    detail = f"The agent did not report it done, and it went without this: {lately[0].summary}"
    return Ending(Transition.STALL, StopReason.UNCERTAIN, detail)


def _refused(live: LiveRun) -> Ending | None:
    """Unless a check shows that the work is whole, what was refused may be what the task needed."""
    task = live.task
    if has_passed(live):
        return None
    refusal = task.conversation.refusal or (None if _has_shown_work(live) else _blocked_write(live))
    return Ending(Transition.STALL, StopReason.REFUSED, refusal) if refusal else None


def _has_shown_work(live: LiveRun) -> bool:
    """Tools try harmless writes all the time, so a report is believed where there is work to go with it."""
    task = live.task
    should_change = not task.in_place and "write_files" in granted(task, live.machine.config.levels)
    return bool(task.conversation.report and (task.workspace.files_changed or not should_change))


def _blocked_write(live: LiveRun) -> str | None:
    """Since the task last came to rest, or the operator last let it do more, as by approving its plan."""
    runs, asks = live.store.runs.of_task(live.task.id), live.store.asks.of_task(live.task.id)
    rests = (run.ended_at for run in runs if run.outcome != Transition.PAUSE and run.reason != StopReason.ASK)
    grants = (ask.answered_at for ask in asks if ask.allowed and ask.kind != AskKind.QUESTION)
    since = max(filter(None, (*rests, *grants)), default=0)
    entries = live.store.transcript.tail(live.task.id, 500)
    line = blocked_write([entry for entry in entries if entry.at > since])
    return line and f"The sandbox refused a write, and no check shows that the work is whole: {line}"
