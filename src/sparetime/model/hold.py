"""A hold stops the queue, and says why. While one stands, nothing in its scope runs."""

from enum import StrEnum
from typing import NamedTuple

from sparetime.times import describe


class HoldKind(StrEnum):
    """A run that pauses for a hold has the `StopReason` of the same value."""

    OPERATOR = "operator"  # the operator paused the queue
    LIMIT = "limit"  # a window of the plan is spent
    OVERAGE = "overage"  # further requests would be paid extra usage
    BUDGET = "budget"  # with API billing, the day's dollars are spent
    LOGIN = "login"  # Claude Code is not logged in
    BILLING = "billing"  # Claude Code would bill something other than what the user chose
    BINARY = "binary"  # Claude Code cannot be started
    DISK = "disk"  # the disk is full
    BACKOFF = "backoff"  # runs have been failing, so the next one waits


_OF_A_LOGIN = (HoldKind.LIMIT, HoldKind.OVERAGE, HoldKind.BUDGET)


class Site(NamedTuple):
    """Where work would run: on which machine, and under which Claude login."""

    host: str
    login: str

    def scope(self, kind: HoldKind) -> str:
        """Whom a hold that is placed here stops: everyone, the hosts that share the login, or this host."""
        if kind == HoldKind.OPERATOR:
            return ""
        return f"login:{self.login}" if kind in _OF_A_LOGIN else f"host:{self.host}"


class Hold(NamedTuple):
    kind: HoldKind
    scope: str
    model: str  # the family of models that it stops, or empty for all
    detail: str
    since: float
    until: float | None  # None: until its cause is gone

    def stops(self, model: str | None) -> bool:
        return self.model in (model or "").lower()

    def explain(self, now: float) -> str:
        return self.detail + resumption(self.until, now)


def resumption(until: float | None, now: float) -> str:
    """It is added as a hold is shown, and never stored, since each reader has a clock of their own."""
    return f" The hold ends {describe(until, now)}." if until else ""
