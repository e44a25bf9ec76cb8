"""Brings a database up to date with the numbered files in migrations/."""

import re
from pathlib import Path

from sparetime.errors import Unavailable
from sparetime.store.database import Database


def migrate(db: Database) -> None:
    steps = sorted(Path(__file__).with_name("migrations").iterdir())
    if version(db) == len(steps):
        return
    with db.write():
        done = version(db)
        if done > len(steps):
            raise Unavailable(
                f"{db.location} has format {done}, and this Sparetime reads up to {len(steps)}. "
                "Upgrade Sparetime; nothing was changed."
            )
        for number, step in enumerate(steps[done:], done + 1):
            for statement in re.sub(r"--.*", "", step.read_text()).split(";")[:-1]:
                db.define(statement)
            db.rows("INSERT INTO migrations VALUES (:number, :now)", number=number, now=db.now())


def version(db: Database) -> int:
    return int(db.value("SELECT max(version) FROM migrations")) if db.has_table("migrations") else 0
