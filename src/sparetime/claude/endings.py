"""How a run ends, and what Claude Code's last word means. Only typed fields are trusted, never prose."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from sparetime.model.states import StopReason
from sparetime.model.transitions import Transition


class Next(StrEnum):
    """How a step ends when the task's state is not to change."""

    AGAIN = "again"  # the agent gets one more turn in this run
    GONE = "gone"  # the run no longer has its task


class Ending(NamedTuple):
    transition: Transition | Next
    reason: StopReason | None = None
    detail: str | None = None

    @classmethod
    def load(cls, stored: Sequence[Any]) -> "Ending":
        """From its fields as JSON."""
        transition, reason, detail = stored
        kind = Next if transition in tuple(Next) else Transition
        return cls(kind(transition), reason and StopReason(reason), detail)


FINISHED = Ending(Transition.FINISH)
AGAIN = Ending(Next.AGAIN)
GONE = Ending(Next.GONE)
CANCELLED = Ending(Transition.CANCEL, None, "Cancelled while it ran.")
ASKED = Ending(Transition.STALL, StopReason.ASK)
LOST = Ending(Transition.FAIL, StopReason.LOST, "Claude Code no longer has this conversation.")
OVER_BUDGET = Ending(
    Transition.STALL, StopReason.BUDGET, "It has used up its budget in dollars. Raise --max-usd, then retry."
)

LOGIN_ERRORS = ("authentication_failed", "oauth_org_not_allowed", "account_on_hold", "verification_required")


def judge(result: Mapping[str, Any], error: str | None) -> Ending:
    """`error` is the typed error of the turn's last reply. `subtype` says "success" for most failures."""
    status, stopped = result.get("api_error_status") or 0, result.get("terminal_reason")
    said = text_of(result.get("result") or "; ".join(map(str, result.get("errors") or ())))[:1000]
    if not result.get("is_error") and result.get("subtype") == "success" and not error:
        if stopped in (None, "completed"):
            return FINISHED
        return Ending(
            Transition.STALL,
            StopReason.UNCERTAIN,
            f"Claude Code stopped before the agent was done ({stopped}).",
        )
    if error == "rate_limit" or status == 429:
        return Ending(Transition.PAUSE, StopReason.LIMIT, "A usage limit was reached.")
    if error in LOGIN_ERRORS or status == 401:
        return Ending(
            Transition.PAUSE, StopReason.LOGIN, "Claude Code is not logged in. Run `claude`, then /login."
        )
    if error == "billing_error":
        return Ending(Transition.PAUSE, StopReason.BILLING, f"The account cannot be billed: {said}")
    if result.get("subtype") == "error_max_budget_usd":
        return OVER_BUDGET
    if said.startswith("No conversation found"):  # the one failure that has no type
        return LOST
    if error == "server_error" and not status:
        return Ending(Transition.PAUSE, StopReason.OFFLINE, f"The model cannot be reached: {said}")
    passing = error in ("server_error", "overloaded") or status >= 500
    return Ending(
        Transition.FAIL,
        StopReason.SERVER_ERROR if passing else StopReason.API_ERROR,
        said or f"Claude Code failed ({stopped}).",
    )


def crashed(exit_code: int | None, noise: str) -> Ending:
    last = " ".join(noise.strip().splitlines()[-3:])[-500:]
    if "No conversation found" in last:
        return LOST
    return Ending(
        Transition.FAIL,
        StopReason.CRASH,
        f"claude exited with code {exit_code} and no result{': ' * bool(last)}{last}",
    )


def text_of(value: object) -> str:
    """An agent's text, fit for a column: PostgreSQL cannot hold NUL."""
    return str(value).replace("\0", "\ufffd")
