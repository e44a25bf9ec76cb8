"""When what stopped one run would stop the next too, the queue is held instead."""

from sparetime.claude.endings import Ending
from sparetime.model.hold import HoldKind, Site
from sparetime.model.run import Run
from sparetime.model.states import StopReason
from sparetime.model.transitions import Transition
from sparetime.store.store import Store

# Faults that may well pass. They are retried even if the task asked for no retries.
PASSING = frozenset({StopReason.CRASH, StopReason.SILENT, StopReason.SERVER_ERROR})
# Faults that the next task may meet too. A few in a row slow the whole host down.
CONTAGIOUS = PASSING | {StopReason.API_ERROR, StopReason.ERROR}
FAILURES_BEFORE_BACKOFF = 2
SECOND_LOGIN_TRY_SECONDS = 3


def hold_after(store: Store, site: Site, run: Run, ending: Ending) -> None:
    reason, detail, now = ending.reason, ending.detail or "", store.now()
    # An older hold on one model is not what stopped this run, which could not have begun under it.
    placed = {hold.kind for hold in store.holds.on(site) if not hold.model or hold.since >= run.started_at}
    if not reason or str(reason) in placed:
        return
    if reason == StopReason.DISK and ending.transition == Transition.STALL:
        return  # this one task took the room, and has given it back
    if reason in (StopReason.BINARY, StopReason.DISK, StopReason.BILLING):
        store.holds.place(HoldKind(reason), site, detail)
    elif reason == StopReason.LOGIN and store.runs.streak(run, {reason}):
        store.holds.place(HoldKind.LOGIN, site, detail)
    elif reason == StopReason.LOGIN:
        store.holds.place(HoldKind.BACKOFF, site, "The login failed once.", now + SECOND_LOGIN_TRY_SECONDS)
    elif reason == StopReason.LIMIT:  # with no reset time, or one that has passed
        store.holds.place(HoldKind.LIMIT, site, detail, now + _backoff(store.runs.streak(run, {reason}) - 1))
    elif reason == StopReason.OFFLINE:
        store.holds.place(HoldKind.BACKOFF, site, detail, now + _backoff(store.runs.streak(run, {reason})))
    elif reason in CONTAGIOUS and (streak := store.runs.streak(run, CONTAGIOUS)) >= FAILURES_BEFORE_BACKOFF:
        detail = f"{streak + 1} runs in a row have failed. The last: {detail}"
        store.holds.place(HoldKind.BACKOFF, site, detail, now + _backoff(streak - FAILURES_BEFORE_BACKOFF))


def _backoff(failures: int) -> float:
    return min(10 * 2.0 ** max(0, failures), 900)
