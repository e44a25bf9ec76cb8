"""Where each task that is due stands in line, by playing admission forward."""

from collections import Counter
from typing import NamedTuple

from sparetime.scheduling.conditions import Conditions, Lack
from sparetime.store.store import Store

# Tasks further back than this are queued too, with no number.
LONGEST = 1000


class Place(NamedTuple):
    position: int = 0  # from 1; 0 for a task that the runner is about to start
    ahead: int | None = None
    moved_up: bool = False
    waited: bool = True


def places(store: Store, conditions: Conditions) -> dict[int, Place]:
    if not (due := store.line.due_now(LONGEST)):
        return {}
    free, last_end = conditions.free_slots, store.runs.last_end()
    locking, last_in = store.line.one_per_folder(), store.line.folder_owners()
    lengths: Counter[tuple[str, str] | None] = Counter()
    found = {}
    for task in due:
        unmet = conditions.to_start(False, task.model, task.session_id)
        if unmet and (unmet.lack == Lack.TERMINAL or unmet.model):  # admission passes over it
            found[task.id] = Place(1)
            continue
        lock = (task.host, task.folder) if task.folder and locking else None
        ahead = last_in.get(lock) if lock else None
        if ahead or unmet or not free:
            lengths[lock] += 1
            found[task.id] = Place(lengths[lock], ahead, task.last_event == "reorder")
        else:
            free -= 1
            found[task.id] = Place(waited=last_end > task.since)
        if lock:
            last_in[lock] = task.id
    return found
