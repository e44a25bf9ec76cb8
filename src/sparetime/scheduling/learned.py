"""What has been learned of one login's plan. This is all that a decision needs, and it is quick to load."""

from sparetime.capacity.knowledge import Knowledge
from sparetime.store.store import Store
from sparetime.store.tables.readings import ReadingTable


def learned(store: Store, login: str) -> Knowledge:
    """It is rebuilt from the readings if the store has only those, as after an upgrade."""
    if state := store.memos.get(f"known:{login}"):
        return Knowledge.restored(state)
    if ReadingTable(store.db, login).is_empty():
        return Knowledge()
    from sparetime.scheduling.learning import learning

    with learning(store, login):
        pass
    return learned(store, login)
