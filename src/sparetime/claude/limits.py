"""Turns what a session learns about the plan into readings and holds, and stops it at paid usage."""

from collections.abc import Mapping
from typing import Any

from sparetime.claude.endings import Ending
from sparetime.claude.prices import dollars
from sparetime.claude.usage import FAMILIES, Usage, family_of, from_event, scope_of
from sparetime.machine import Machine
from sparetime.model.hold import HoldKind
from sparetime.model.states import StopReason
from sparetime.model.transitions import Transition
from sparetime.scheduling.limit_holds import RESET_MARGIN_SECONDS
from sparetime.scheduling.readings import Readings
from sparetime.store.store import Store

OVERAGE = "The plan is spent, and further requests would be paid extra usage."
UNKNOWN_RESET_SECONDS = 3600
# Claude Code reports usage only when it moves, so a reply without a report confirms the last one.
CONFIRM_AFTER_SECONDS = 120


class Limits:
    """For one Claude Code process. `asked` is the model that it was started with, if any."""

    def __init__(
        self, store: Store, machine: Machine, readings: Readings, source: str, asked: str | None = None
    ) -> None:
        self._store = store
        self._machine = machine
        self._readings = readings
        self._source = source
        self._asked = family_of(asked or "")
        self._last = Usage()
        self._recorded_at = 0.0
        self._costs: dict[str, float] = {}  # by reply, which comes in several frames
        self._booked_usd = 0.0

    def hear(
        self, info: Mapping[str, Any], model: str | None = None, delegated: bool = False
    ) -> Ending | None:
        """Records a `rate_limit_event`. Returns an ending if the session must stop at once.

        `model` is the main agent's. Once it has `delegated`, the event may be about a subagent's.
        """
        family = family_of(model or "") or self._asked
        if info.get("errorCode") == "credits_required":
            return _needs_credits(None if delegated else family, "needs paid credits, which are switched off")
        reset, now = info.get("resetsAt"), self._store.now()
        until = reset + RESET_MARGIN_SECONDS if isinstance(reset, int | float) and reset > now else None
        on_plan = self._machine.config.billing == "plan"
        beyond_limit = on_plan and bool(info.get("isUsingOverage"))
        on_credits = on_plan and not beyond_limit and _is_billed_to_credits(info)
        if on_credits and (delegated or not family):
            return _needs_credits(None, "is billed to paid credits, not to your plan")
        scope = scope_of(info.get("rateLimitType"))
        held = self._held(family, scope, delegated)
        with self._store.write():
            if paid := (beyond_limit and OVERAGE) or (on_credits and _on_credits(family)) or "":
                self._hold(HoldKind.OVERAGE, held, paid, until or now + UNKNOWN_RESET_SECONDS)
            self._readings.note_credits(off=not paid and info.get("overageStatus") == "rejected")
            self._record(from_event(info))
            if info.get("status") == "rejected" and until and not paid:
                self._hold(HoldKind.LIMIT, held, "A usage limit is spent.", until)
        return Ending(Transition.PAUSE, StopReason.OVERAGE, paid) if paid else None

    def replied(self, message: Mapping[str, Any]) -> None:
        if isinstance(usage := message.get("usage"), dict):
            self._costs[str(message.get("id"))] = dollars(str(message.get("model")), usage)
        if self._store.now() - self._recorded_at > CONFIRM_AFTER_SECONDS:
            self._record(self._last)

    def settle(self) -> None:
        """Books the replies since the last reading."""
        self._readings.record(self._source, (), agents_usd=self._unbooked())

    def _held(self, family: str, scope: str | None, delegated: bool) -> set[str]:
        """The models that a limit stops. Only a window of the whole plan stops them all."""
        if scope == "":
            return {""}
        held = {scope} if scope else set()
        if scope not in FAMILIES and not (scope and delegated):
            held.add(family)
        if family in held and self._asked and self._asked not in FAMILIES:  # an alias, such as "best"
            held.add(self._asked)
        return held

    def _hold(self, kind: HoldKind, models: set[str], detail: str, until: float) -> None:
        for model in sorted(models):
            self._store.holds.place(kind, self._machine.site, detail, until, model)

    def _record(self, usage: Usage) -> None:
        self._last, self._recorded_at = usage if usage.windows else self._last, self._store.now()
        self._readings.record(self._source, *usage, agents_usd=self._unbooked())

    def _unbooked(self) -> float:
        before, self._booked_usd = self._booked_usd, sum(self._costs.values())
        return max(0.0, self._booked_usd - before)


def _is_billed_to_credits(info: Mapping[str, Any]) -> bool:
    served = info.get("status") != "rejected"
    return served and (bool(info.get("overageInUse")) or info.get("rateLimitType") == "overage")


def _on_credits(family: str) -> str:
    return (
        f"{family.title()} is billed to paid credits, not to your plan, so its tasks wait. Give them another "
        "model with `sparetime edit ID --model sonnet`, or `sparetime resume --force` once that has changed."
    )


def _needs_credits(family: str | None, problem: str) -> Ending:
    if not family:
        detail = f"A model that it or a subagent uses {problem}. Choose another, then retry."
    else:
        detail = (
            f"{family.title()} {problem}. Choose another with `sparetime edit ID --model sonnet`, then retry."
        )
    return Ending(Transition.STALL, StopReason.CREDITS, detail)
