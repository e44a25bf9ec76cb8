"""The gate's answer to one tool call."""

from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Verdict:
    decision: Literal["allow", "ask", "deny"]
    reason: str = ""
    input: dict[str, Any] | None = None
    """What the call must run with, if that differs from what the agent sent. For an ask: once approved."""
