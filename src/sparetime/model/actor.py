"""Who acts on a task."""

from enum import StrEnum
from typing import NamedTuple

from sparetime.errors import Forbidden


class Role(StrEnum):
    OPERATOR = "operator"  # the user, through a command, the dashboard or the API
    RUNNER = "runner"  # Sparetime itself
    AGENT = "agent"  # a caller of the MCP tools, or the writer of a task file
    PAGE = "page"  # a web page's script


class Actor(NamedTuple):
    role: Role  # this alone decides what the actor may do
    name: str = ""

    def __str__(self) -> str:
        return f"{self.role}:{self.name}" if self.name else str(self.role)


OPERATOR = Actor(Role.OPERATOR)
RUNNER = Actor(Role.RUNNER)
TERMINAL = Actor(Role.OPERATOR, "terminal")
"""The user, at work in Claude Code itself."""


def operator_only(actor: Actor, action: str) -> None:
    if actor.role != Role.OPERATOR:
        raise Forbidden(f"This {actor.role} may not {action}. Ask the operator.")
