"""queue-worker's rule: burn the end of a five-hour window that still has plenty left."""

from sparetime.capacity import reserves
from sparetime.capacity.knowledge import Knowledge
from sparetime.capacity.policy import Decision, Work
from sparetime.capacity.reserves import Reserve
from sparetime.capacity.windows import MINUTE, Window


class LastHour:
    """Burns to the reset once the plan's shortest window has `min_left` unused within `minutes` of its end.

    It stops short of every limit and of `extra_reserve`, and never opens a window itself.
    """

    def __init__(self, min_left: float = 0.30, minutes: float = 70, extra_reserve: float = 0.0) -> None:
        self.min_left, self.minutes, self.extra_reserve = min_left, minutes, extra_reserve

    def __call__(self, known: Knowledge, work: Work, now: float) -> Decision:
        if unknown := known.unknown(now):
            return Decision(0, unknown)
        windows = [window for window in known.windows if not window.ended(now)]
        kept = {each.name: Reserve(reserves.floor(known, each) + self.extra_reserve, 0.0) for each in windows}
        closed = [window for window in windows if round(window.used + kept[window.name].share, 6) >= 1]
        models = tuple(window.model for window in closed if window.model)
        if limit := next((window for window in reversed(closed) if not window.model), None):
            return Decision(0, f"The {limit.title} limit is spent, or down to your reserve.", kept, models)
        burn, reason = self._judge(windows[0], work, now)
        opens = windows[0].ends_at(now) - self.minutes * MINUTE
        return Decision(work.slots if burn else 0, reason, kept, models, until=opens)

    def _judge(self, window: Window, work: Work, now: float) -> tuple[bool, str]:
        if work.allowance:
            return True, "You have allowed spare work to run."
        if window.resets_at is None:
            return False, f"No {window.title} window is open."
        opens = window.resets_at - self.minutes * MINUTE
        plenty = round(1 - window.used, 6) >= self.min_left
        # A burn's own use must not end it.
        if now >= opens and (plenty or work.last_ran_at >= opens):
            return True, f"The {window.title} window is about to reset with {1 - window.used:.0%} left."
        if not plenty:
            return False, f"Less than {self.min_left:.0%} of the {window.title} window is left."
        return False, f"Waiting for the last {self.minutes:g} minutes of the {window.title} window."
