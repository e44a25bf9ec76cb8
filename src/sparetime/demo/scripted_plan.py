"""The scripted model's subscription: its usage windows, its paid usage, and the headers that report them."""

import time
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sparetime.capacity.windows import DAY, FIVE_HOURS, HOUR, WEEK


class Verdict(NamedTuple):
    """What the plan says to one request."""

    allowed: bool
    limits: dict[str, Any]
    error_code: str | None = None

    @property
    def headers(self) -> dict[str, str]:
        return {f"anthropic-ratelimit-unified-{name}": str(value) for name, value in self.limits.items()}


@dataclass
class Plan:
    """Each window is a share used (0 to 1) and a reset (Unix seconds). None means that the plan lacks it."""

    five_hour: float | None = 0.1
    five_hour_reset: float = field(default_factory=lambda: time.time() + 4 * HOUR)
    seven_day: float = 0.1
    seven_day_reset: float = field(default_factory=lambda: time.time() + 5 * DAY)
    fable: float | None = None
    """Fable's own weekly window, which resets with the week."""
    cost_per_reply: float = 0.0
    """In five-hour windows."""
    windows_per_week: float = 8
    overage: bool = False
    """Whether paid credits are switched on."""
    credit_models: list[str] = field(default_factory=list)
    """Models that the plan does not include, such as "fable"."""

    def judge(self, model: str, fast: bool) -> Verdict:
        self._roll()
        if fast or any(name in model for name in self.credit_models):
            return self._on_credits()
        windows = self._windows(model)
        spent = [claim for claim, (_, used, _) in windows.items() if used >= 1]
        claim = spent[-1] if spent else next(iter(windows))
        limits: dict[str, Any] = {
            "status": "rejected" if spent else "allowed",
            "representative-claim": claim,
            "reset": int(windows[claim][2]),
            "overage-status": "allowed" if self.overage else "rejected",
        }
        for prefix, used, reset in windows.values():
            limits[f"{prefix}-status"] = "rejected" if used >= 1 else "allowed"
            limits |= {f"{prefix}-utilization": round(used, 4), f"{prefix}-reset": int(reset)}
        return Verdict(not spent or self.overage, limits)

    def charge(self, model: str) -> None:
        if any(name in model for name in self.credit_models):
            return
        self.seven_day += self.cost_per_reply / self.windows_per_week
        if self.five_hour is not None:
            self.five_hour += self.cost_per_reply
        if self.fable is not None and "fable" in model:
            self.fable += 2 * self.cost_per_reply / self.windows_per_week

    def _windows(self, model: str) -> dict[str, tuple[str, float, float]]:
        """The windows that count for a model, by claim: the headers' prefix, the share used and the reset."""
        fable = self.fable if "fable" in model else None
        windows = (
            ("five_hour", "5h", self.five_hour, self.five_hour_reset),
            ("seven_day", "7d", self.seven_day, self.seven_day_reset),
            ("seven_day_overage_included", "7d_oi", fable, self.seven_day_reset),
        )
        return {claim: (prefix, used, reset) for claim, prefix, used, reset in windows if used is not None}

    def _on_credits(self) -> Verdict:
        if not self.overage:
            return Verdict(False, {"overage-disabled-reason": "org_level_disabled"}, "credits_required")
        limits = {"status": "allowed", "representative-claim": "overage", "overage-status": "allowed"}
        return Verdict(True, limits | {"overage-in-use": "true", "reset": int(time.time() + 20 * DAY)})

    def _roll(self) -> None:
        now = time.time()
        if self.five_hour is not None and now >= self.five_hour_reset:
            self.five_hour, self.five_hour_reset = 0.0, now + FIVE_HOURS
        if now >= self.seven_day_reset:
            self.seven_day, self.seven_day_reset = 0.0, now + WEEK
            self.fable = None if self.fable is None else 0.0
