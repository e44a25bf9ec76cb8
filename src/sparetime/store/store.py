"""An open database, with the tables that most work needs. As in `core`, most are imported on first use."""

from functools import cached_property
from typing import TYPE_CHECKING

from sparetime.home import Home
from sparetime.store.database import Clock, Database
from sparetime.store.migrate import migrate
from sparetime.store.tables.dependencies import Dependencies
from sparetime.store.tables.events import History
from sparetime.store.tables.landings import Landings
from sparetime.store.tables.memos import Memos
from sparetime.store.tables.tasks import Tasks

if TYPE_CHECKING:
    from sparetime.store.tables.asks import Asks
    from sparetime.store.tables.checks import Checks
    from sparetime.store.tables.entries import Transcript
    from sparetime.store.tables.holds import Holds
    from sparetime.store.tables.line import Line
    from sparetime.store.tables.messages import Messages
    from sparetime.store.tables.opinions import Opinions
    from sparetime.store.tables.reviews import Reviews
    from sparetime.store.tables.rules import Rules
    from sparetime.store.tables.runners import Runners
    from sparetime.store.tables.runs import Runs


class Store:
    """Safe to share between threads. A table that only one part uses is opened there, as `Apps(store.db)`."""

    def __init__(self, home: Home, url: str | None, clock: Clock) -> None:
        self.db = db = _connect(home, url, clock)
        self.now = clock
        self._home = home
        self.write, self.snapshot = db.write, db.snapshot

        self.memos = Memos(db)
        self.history = History(db)
        self.dependencies = Dependencies(db)
        self.landings = Landings(db)
        self.tasks = Tasks(db, self.history, self.dependencies, self.landings)
        migrate(db, lambda: self.runners.hosts_in_use())

    @cached_property
    def line(self) -> "Line":
        from sparetime.store.tables.line import Line

        return Line(self.db, self.memos)

    @cached_property
    def runners(self) -> "Runners":
        from sparetime.store.tables.runners import Runners

        return Runners(self.db, self._home.run)

    @cached_property
    def reviews(self) -> "Reviews":
        from sparetime.store.tables.reviews import Reviews

        return Reviews(self.db)

    @cached_property
    def checks(self) -> "Checks":
        from sparetime.store.tables.checks import Checks

        return Checks(self.db)

    @cached_property
    def opinions(self) -> "Opinions":
        from sparetime.store.tables.opinions import Opinions

        return Opinions(self.db)

    @cached_property
    def messages(self) -> "Messages":
        from sparetime.store.tables.messages import Messages

        return Messages(self.db)

    @cached_property
    def transcript(self) -> "Transcript":
        from sparetime.store.tables.entries import Transcript

        return Transcript(self.db)

    @cached_property
    def asks(self) -> "Asks":
        from sparetime.store.tables.asks import Asks

        return Asks(self.db, self.history)

    @cached_property
    def rules(self) -> "Rules":
        from sparetime.store.tables.rules import Rules

        return Rules(self.db, self.history)

    @cached_property
    def holds(self) -> "Holds":
        from sparetime.store.tables.holds import Holds

        return Holds(self.db, self.history)

    @cached_property
    def runs(self) -> "Runs":
        from sparetime.store.tables.runs import Runs

        return Runs(self.db)

    def own_ports(self, host: str) -> tuple[int, ...]:
        """The ports of the web server and the database, which no agent may reach."""
        return (*self.memos.get(f"ports:{host}", ()), *self.db.ports)


def _connect(home: Home, url: str | None, clock: Clock) -> Database:
    if url:
        from sparetime.store.postgres import Postgres

        return Postgres(url, clock)
    from sparetime.store.sqlite import Sqlite

    return Sqlite(home.database, home.run, clock)
