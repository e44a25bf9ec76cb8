"""A reading holds any set of windows. The policy's state is dropped, and rebuilt from the readings."""

import json
from typing import Any

from sparetime.store.database import Database

FIVE_HOURS, WEEK = 5 * 3600, 7 * 86400
COLUMNS = ("five_hour", "five_hour_reset", "seven_day", "seven_day_reset", "models")


def run(db: Database) -> None:
    db.script("ALTER TABLE readings ADD COLUMN windows TEXT NOT NULL DEFAULT '[]';")
    for id, *row in db.rows(f"SELECT id, {', '.join(COLUMNS)} FROM readings"):
        db.update("readings", id, windows=json.dumps(_windows(*row), separators=(",", ":")))
    for column in COLUMNS:
        db.script(f"ALTER TABLE readings DROP COLUMN {column};")
    # Format 1 dated all of a week's earlier use to the first reading.
    db.rows("UPDATE readings SET by_user = 0 WHERE id IN (SELECT min(id) FROM readings GROUP BY login)")
    for name in ("policy", "models", "start", "user", "gauge"):
        db.rows("DELETE FROM memos WHERE name LIKE :names", names=f"{name}:%")


def _windows(short: Any, short_reset: Any, week: Any, week_reset: Any, models: str | None) -> list[Any]:
    windows: list[Any] = [("five_hour", FIVE_HOURS, "", short, short_reset)]
    windows += [("seven_day", WEEK, "", week, week_reset)]
    windows += [(f"seven_day_{name}", WEEK, name, *seen) for name, seen in json.loads(models or "{}").items()]
    return [window for window in windows if window[3] is not None]
