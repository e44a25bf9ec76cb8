"""What a task carries besides its own fields when an agent or a file brought it."""

from typing import Any, NamedTuple

Document = dict[str, Any]


class Handoff(NamedTuple):
    document: Document  # in the shape of an agent task, as it arrived; the columns overrule it
    ttl_days: int | None = None  # None keeps it listed for good
    approval: str | None = None  # why it needs, or needed, the operator's approval
    parent_id: int | None = None  # the task whose run made it
    depth: int = 0  # how many such runs lie behind it

    @property
    def payload(self) -> Document:
        return dict(self.document.get("payload", {}))
