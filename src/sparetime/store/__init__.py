"""The database: one SQL layer over SQLite and PostgreSQL."""

from sparetime.home import Home
from sparetime.store.database import Clock, Database
from sparetime.store.schema import migrate


def open_database(home: Home, url: str | None, clock: Clock) -> Database:
    db: Database
    if url:
        from sparetime.store.postgres import Postgres

        db = Postgres(url, clock)
    else:
        from sparetime.store.sqlite import Sqlite

        db = Sqlite(home.database, home.run, clock)
    migrate(db)
    return db
