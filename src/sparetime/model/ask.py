"""What only the operator may answer: a permission, a question or a plan."""

from enum import StrEnum
from typing import Any, NamedTuple

from sparetime.model.states import StopReason


class AskKind(StrEnum):
    PERMISSION = "permission"  # a tool call beyond the task's level
    QUESTION = "question"  # the agent needs to know something
    PLAN = "plan"  # what the agent means to do, before it changes anything


class Decision(StrEnum):
    ALLOW = "allow"  # once; for a question, it is answered
    ALWAYS = "always"  # from now on in this project
    DENY = "deny"
    WITHDRAWN = "withdrawn"  # nobody answered before the task stopped, or went on without it


STALL_REASONS = {
    AskKind.PERMISSION: StopReason.PERMISSION,
    AskKind.QUESTION: StopReason.CHECKPOINT,
    AskKind.PLAN: StopReason.PLAN,
}
"""Why a task is `unfinished` while it waits for each kind."""


class Ask(NamedTuple):
    id: int
    task_id: int
    kind: AskKind
    tool: str | None  # None when no tool call waits for the answer
    call_id: str | None
    signature: str | None  # what makes two calls the same call
    reason: str
    deferred: int  # Claude Code will make the call again by itself when it resumes
    optional: int  # if nobody answers, the agent goes on without the call
    went_without: int  # it did. The operator may still answer
    created_at: float
    decision: Decision | None  # None while it is open
    answered_at: float | None
    used_at: float | None  # when the answer reached the call, which happens once
    answer: str | None
    text: str  # the exact command, diff, question or plan
    input: dict[str, Any]

    @property
    def allowed(self) -> bool:
        return self.decision in (Decision.ALLOW, Decision.ALWAYS)

    @property
    def summary(self) -> str:
        about = self.input.get("file_path") or self.text  # the text of an edit is its diff
        if about == self.text and self.text.startswith(f"{self.tool} {{"):  # its whole input, as JSON
            about = self.input.get("url") or self.input.get("query") or " ".join(self.text[:1000].split()[1:])
        first = str(about).strip().partition("\n")[0][:200]
        heading = {AskKind.PERMISSION: f"{self.tool}: ", AskKind.PLAN: "Plan: "}
        return heading.get(self.kind, "") + first


class Rule(NamedTuple):
    """A call that the operator has allowed for good in one project."""

    id: int
    project: str
    tool: str
    signature: str
    created_at: float
