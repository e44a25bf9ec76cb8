"""Which of a task's prompts have been read."""

import re
from collections.abc import Sequence

from sparetime.errors import Invalid
from sparetime.model.actor import Actor
from sparetime.pages.rows import Rows
from sparetime.pages.thread import WAITING
from sparetime.scheduling.admission import Admission
from sparetime.store.store import Store
from sparetime.store.tables.marks import Marks


def unread_counts(store: Store, admission: Admission, ids: Sequence[int]) -> dict[int, int]:
    return {task_id: thread.unread() for task_id, (thread, _) in Rows(store, admission).threads(ids).items()}


def message_number(message_id: str) -> int:
    if not (given := re.fullmatch(r"MSG-([0-9]{1,9})", message_id)):
        raise Invalid(f"{message_id[:40]!r} is not a message's id. Give one such as MSG-001.")
    return int(given[1])


def mark_read(
    store: Store, admission: Admission, task_id: int, actor: Actor, number: int | None = None
) -> None:
    """One prompt, or all that have been sent."""
    with store.write():
        for thread, _ in Rows(store, admission).threads([task_id]).values():
            sent = ((1 << thread.count) - 1) & ~thread.bits(*WAITING)
            if number is not None:
                sent &= 1 << number - 1 if 0 < number <= thread.count else 0
            seen = Marks(store.db).seen(task_id)
            if sent & ~seen and thread.unread():
                Marks(store.db).set_seen(task_id, seen | sent)
                store.history.record(task_id, actor, "read")
