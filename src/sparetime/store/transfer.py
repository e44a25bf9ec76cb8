"""Copies a whole queue from SQLite into an empty PostgreSQL database."""

from sparetime.errors import Conflict
from sparetime.store.database import Database
from sparetime.store.postgres import Postgres
from sparetime.store.tables.search import TaskWords

BATCH = 5000
# Tasks come first, since the other tables refer to them. Each database builds its own text index.
TABLES = (
    "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%'"
    " AND name NOT LIKE 'task_words%' ORDER BY name <> 'tasks'"
)


def transfer(source: Database, target: Postgres) -> dict[str, int]:
    """All of it or nothing, and the source is not changed. Returns the rows copied, by table."""
    tables = [table for table in source.column(TABLES) if table != "migrations"]
    with source.write(), target.write():
        if target.value("SELECT count(*) FROM events") or target.value("SELECT count(*) FROM runners"):
            raise Conflict(f"{target.location} is in use as a queue already. Give an empty database.")
        for table in tables:
            target.rows(f"DELETE FROM {table}")  # a look at the empty queue may have left a memo
        copied = {table: _copy(source, target, table) for table in tables}
        if target.has_table("task_words"):
            TaskWords(target).add(1, target.value("SELECT max(id) FROM tasks"))
        # Not the highest id there is: the ids of removed rows are never used again either.
        for table, last in source.rows("SELECT name, seq FROM sqlite_sequence WHERE seq > 0"):
            target.rows("SELECT setval(pg_get_serial_sequence(:table, 'id'), :last)", table=table, last=last)
    target.rows("ANALYZE")
    return copied


def _copy(source: Database, target: Postgres, table: str) -> int:
    columns = ", ".join(source.column("SELECT name FROM pragma_table_info(:table)", table=table))
    select = f"SELECT rowid, {columns} FROM {table} WHERE rowid > :after ORDER BY rowid LIMIT {BATCH}"
    count, after = 0, 0
    while rows := source.rows(select, after=after):
        target.load(table, columns, (row[1:] for row in rows))
        count, after = count + len(rows), rows[-1][0]
    return count
