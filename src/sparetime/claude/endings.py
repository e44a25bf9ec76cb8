"""How a run ends, and what Claude Code's last word means. Only typed fields are trusted, never prose."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Ending(NamedTuple):
    move: str  # a move of the transition table, or `again` for one more turn in this run
    reason: str | None = None
    detail: str | None = None


FINISHED = Ending("finish")
AGAIN = Ending("again")
GONE = Ending("gone")  # the run no longer has its task
CANCELLED = Ending("cancel", None, "Cancelled while it ran.")
ASKED = Ending("stall", "ask")
LOST = Ending("fail", "lost", "Claude Code no longer has this conversation.")
OVER_BUDGET = Ending("stall", "budget", "It has used up its budget in dollars. Raise --max-usd, then retry.")

LOGIN_ERRORS = ("authentication_failed", "oauth_org_not_allowed", "account_on_hold", "verification_required")


def judge(result: Mapping[str, Any], error: str | None) -> Ending:
    """`error` is the typed error of the turn's last reply. `subtype` says "success" for most failures."""
    status, stopped = result.get("api_error_status") or 0, result.get("terminal_reason")
    said = text_of(result.get("result") or "; ".join(map(str, result.get("errors") or ())))[:1000]
    if not result.get("is_error") and result.get("subtype") == "success" and not error:
        if stopped in (None, "completed"):
            return FINISHED
        return Ending("stall", "uncertain", f"Claude Code stopped before the agent was done ({stopped}).")
    if error == "rate_limit" or status == 429:
        return Ending("pause", "limit", "A usage limit was reached.")
    if error in LOGIN_ERRORS or status == 401:
        return Ending("pause", "login", "Claude Code is not logged in. Run `claude`, then /login.")
    if error == "billing_error":
        return Ending("pause", "billing", f"The account cannot be billed: {said}")
    if result.get("subtype") == "error_max_budget_usd":
        return OVER_BUDGET
    if said.startswith("No conversation found"):  # the one failure that has no type
        return LOST
    if error == "server_error" and not status:
        return Ending("pause", "offline", f"The model cannot be reached: {said}")
    passing = error in ("server_error", "overloaded") or status >= 500
    return Ending(
        "fail", "server_error" if passing else "api_error", said or f"Claude Code failed ({stopped})."
    )


def crashed(exit_code: int | None, noise: str) -> Ending:
    last = " ".join(noise.strip().splitlines()[-3:])[-500:]
    if "No conversation found" in last:
        return LOST
    return Ending(
        "fail", "crash", f"claude exited with code {exit_code} and no result{': ' * bool(last)}{last}"
    )


def text_of(value: object) -> str:
    """An agent's text, fit for a column: PostgreSQL cannot hold NUL."""
    return str(value).replace("\0", "\ufffd")
