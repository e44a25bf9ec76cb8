"""What the live stream tells of the present moment. It is no part of history, so it cannot be resumed."""

from typing import Any

from sparetime.store.tables.partial_replies import PartialReplies
from sparetime.web.api.caller import Caller


class Present:
    def __init__(self, caller: Caller) -> None:
        self._caller = caller
        self._store = caller.queue.store
        self._standing = self._read_standing()
        self._replies: dict[int, str] = {}

    def news(self) -> list[dict[str, Any]]:
        """A message for each thing that has changed since the last call."""
        standing, replies = self._read_standing(), PartialReplies(self._store.db).by_task()
        news: list[dict[str, Any]] = [{"type": "status"}] if standing != self._standing else []
        for task_id in replies.keys() | self._replies.keys():
            text = replies.get(task_id, "")
            if text != self._replies.get(task_id) and self._may_see(task_id):
                news.append({"type": "partial", "task_id": str(task_id), "text": text})
        self._standing, self._replies = standing, replies
        return news

    def _read_standing(self) -> tuple[object, ...]:
        """What `status` and `usage` rest on, and that changes with no event."""
        queue, store = self._caller.queue, self._store
        return (
            queue.capacity.readings().latest(),
            [runner.name for runner in store.runners.serving()],
            store.holds.on(queue.machine.site),
            store.line.next_release(),
        )

    def _may_see(self, task_id: int) -> bool:
        task = self._store.tasks.find(task_id)
        return bool(task and self._caller.sees(task.dir))
