"""Where each task that is due stands in line, by playing admission forward."""

from collections import Counter
from typing import NamedTuple

from sparetime.claude.terminals import open_sessions
from sparetime.tasks.admission import CONDITIONS, LINE
from sparetime.tasks.outlook import queue_wide
from sparetime.tasks.queue import Queue

# Tasks further back than this are queued too, with no number.
LONGEST = 1000
DUE = " AND ".join(
    [
        "state = 'pending' AND start = 'now'",
        *(CONDITIONS[name] for name in ("quarantine", "dependency", "time")),
    ]
)


class Place(NamedTuple):
    position: int = 0  # from 1; 0 for a task that the runner is about to start
    ahead: int | None = None
    moved_up: bool = False
    waited: bool = True


def places(queue: Queue) -> dict[int, Place]:
    due = queue.db.rows(
        "SELECT id, host, folder, session_id, coalesce(due_at, created_at),"
        " (SELECT kind FROM events WHERE task_id = tasks.id ORDER BY id DESC LIMIT 1)"
        f" FROM tasks {queue.db.prefer('tasks_ready')} WHERE {DUE} ORDER BY {LINE} LIMIT {LONGEST}"
    )
    if not due:
        return {}
    held = queue_wide(queue.holds.on(queue.site))
    free = 0 if held else queue.config.slots - sum(run.host == queue.host for run in queue.runs.live())
    locking, in_terminals = queue.admission.one_per_folder(), open_sessions(queue.env)
    last_in = queue.admission.folder_owners()
    last_end = queue.db.value("SELECT max(ended_at) FROM runs") or 0
    lengths: Counter[tuple[str, str] | None] = Counter()
    found = {}
    for task_id, host, folder, session_id, due_since, last_event in due:
        if session_id in in_terminals:  # it keeps nobody waiting
            found[task_id] = Place(1)
            continue
        lock = (host, folder) if folder and locking else None
        ahead = last_in.get(lock) if lock else None
        if ahead or free <= 0:
            lengths[lock] += 1
            found[task_id] = Place(lengths[lock], ahead, last_event == "reorder")
        else:
            free -= 1
            found[task_id] = Place(waited=last_end > due_since)
        if lock:
            last_in[lock] = task_id
    return found
