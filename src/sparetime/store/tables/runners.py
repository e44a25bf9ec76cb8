"""The `runners` table, and whether each runner in it is alive."""

import fcntl
from pathlib import Path

from sparetime.model.run import Runner
from sparetime.store.database import Database

HEARTBEAT_SECONDS = 10
SILENT_AFTER_SECONDS = 3.5 * HEARTBEAT_SECONDS


class Runners:
    def __init__(self, db: Database, seats: Path) -> None:
        self._db = db
        self._seats = seats

    def announce(self, runner: Runner) -> None:
        self._db.upsert("runners", "name", **runner._asdict())

    def all(self) -> list[Runner]:
        rows = self._db.rows(f"SELECT {', '.join(Runner._fields)} FROM runners ORDER BY host, name")
        return [Runner._make(row) for row in rows]

    def serving(self) -> list[Runner]:
        return [runner for runner in self.all() if runner.serving and self.alive(runner.name)]

    def hosts_in_use(self) -> list[str]:
        """The hosts on which a runner is up. It reads only what every format has."""
        names = {
            *self._db.column("SELECT name FROM runners"),
            *(path.stem for path in self._seats.glob("*.seat")),
        }
        return sorted({name.rpartition("~")[0] for name in names if self.alive(name)})

    def seat(self, name: str) -> Path:
        """The file that a runner on this machine keeps locked for as long as it lives."""
        return self._seats / f"{name}.seat"

    def alive(self, name: str) -> bool:
        """The lock is exact, even across a laptop's sleep. Other machines have only the heartbeat."""
        if not self.seat(name).exists():
            seen = self._db.value("SELECT seen_at FROM runners WHERE name = :name", name=name)
            return bool(seen and self._db.now() - seen < SILENT_AFTER_SECONDS)
        with self.seat(name).open() as seat:
            try:
                fcntl.flock(seat, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
            return False
