"""Stores as a released version left them, on either database."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path

from sparetime.home import Home
from sparetime.store.migrate import MIGRATIONS, run_steps
from sparetime.store.postgres import Postgres
from sparetime.store.sqlite import Sqlite
from sparetime.store.transfer import transfer

FORMATS = Path(__file__).parents[1] / "formats"


def connect(world, postgres=True):
    """The world's database as it is, with no migration."""
    home, url = Home.locate(world.env), world.env.get("SPARETIME_DATABASE_URL")
    home.create()
    return Postgres(url, time.time) if url and postgres else Sqlite(home.database, home.run, time.time)


def empty_format_1(world):
    db = connect(world)
    with db.write():
        run_steps(db, MIGRATIONS / "0001_initial.sql")
        db.rows("INSERT INTO migrations VALUES (1, 0)")
    return db


def load_format_1(world, dump):
    """A dump's folders are below /srv, and are moved into the world."""
    with closing(sqlite3.connect(world.data / "sparetime.db")) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.executescript(fixture(world, dump))
    if "SPARETIME_DATABASE_URL" in world.env:
        transfer(connect(world, postgres=False), empty_format_1(world))


def fixture(world, name):
    return (FORMATS / name).read_text().replace("/srv/", f"{world.root}/")


def contents(db):
    listed = {
        "sqlite": "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%'",
        "postgres": "SELECT tablename FROM pg_tables WHERE schemaname = 'public'",
    }
    tables = db.column(listed[db.dialect])
    return {table: sorted(db.rows(f"SELECT * FROM {table}"), key=repr) for table in tables}
