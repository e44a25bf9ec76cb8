"""Gives a database the present format: an empty one from schema/, an older one through migrations/.

A migration is one SQL file, or a folder of steps that run in the order of their names. schema/ is such a
folder too. A step named `*.sqlite.sql` or `*.postgres.sql` runs on that database alone, and a `*.py` step has
a function `run(db)`. Everything runs in one transaction, so a failure or a kill changes nothing.
"""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from sparetime.errors import SparetimeError, Unavailable
from sparetime.store.database import Database

SCHEMA = Path(__file__).with_name("schema")
MIGRATIONS = Path(__file__).with_name("migrations")


def migrate(db: Database, hosts_in_use: Callable[[], Sequence[str]], folder: Path = MIGRATIONS) -> None:
    """`hosts_in_use` names the hosts whose runners are up, which must be of the version that is stored."""
    migrations = sorted(name for name in os.listdir(folder) if name[0].isdigit())
    if version(db) == len(migrations):
        return
    with db.changing_schema():
        stored = version(db)
        if stored == 0:
            run_steps(db, SCHEMA)
        elif stored > len(migrations):
            raise Unavailable(
                f"{db.location} has format {stored}, and this Sparetime reads up to {len(migrations)}. "
                "Upgrade Sparetime; nothing was changed."
            )
        elif stored < len(migrations):  # or else another process was quicker
            _refuse_under_runners(db, hosts_in_use())
            db.keep_copy(f"format-{stored}")
            _upgrade(db, [folder / name for name in migrations[stored:]])
        for number in range(stored + 1, len(migrations) + 1):
            db.rows("INSERT INTO migrations VALUES (:number, :now)", number=number, now=db.now())


def version(db: Database) -> int:
    return int(db.value("SELECT max(version) FROM migrations")) if db.has_table("migrations") else 0


def run_steps(db: Database, path: Path) -> None:
    for step in sorted(path.iterdir()) if path.is_dir() else [path]:
        if step.suffix == ".py":
            from runpy import run_path

            run_path(str(step))["run"](db)
        elif step.suffixes in ([".sql"], [f".{db.dialect}", ".sql"]):
            db.script(step.read_text(encoding="utf-8"))


def _upgrade(db: Database, migrations: Sequence[Path]) -> None:
    for migration in migrations:
        try:
            run_steps(db, migration)
        except SparetimeError:
            raise
        except Exception as error:
            raise Unavailable(
                f"Cannot upgrade {db.location}: {migration.name} failed with {error!r}. Nothing was changed, "
                "and the earlier Sparetime still opens it. Please report this."
            ) from error


def _refuse_under_runners(db: Database, hosts: Sequence[str]) -> None:
    if hosts:
        raise Unavailable(
            f"{db.location} needs an upgrade, but a runner of an earlier Sparetime is using it on "
            f"{', '.join(hosts)}. Stop that runner, or restart it with `sparetime service install`; "
            "its tasks resume afterwards. Nothing was changed."
        )
