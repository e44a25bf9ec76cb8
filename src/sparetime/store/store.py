"""An open database, with the tables that most work needs."""

from sparetime.home import Home
from sparetime.store.database import Clock, Database
from sparetime.store.migrate import migrate
from sparetime.store.tables.asks import Asks
from sparetime.store.tables.checks import Checks
from sparetime.store.tables.dependencies import Dependencies
from sparetime.store.tables.entries import Transcript
from sparetime.store.tables.events import History
from sparetime.store.tables.holds import Holds
from sparetime.store.tables.landings import Landings
from sparetime.store.tables.line import Line
from sparetime.store.tables.memos import Memos
from sparetime.store.tables.messages import Messages
from sparetime.store.tables.opinions import Opinions
from sparetime.store.tables.reviews import Reviews
from sparetime.store.tables.rules import Rules
from sparetime.store.tables.runners import Runners
from sparetime.store.tables.runs import Runs
from sparetime.store.tables.tasks import Tasks


class Store:
    """Safe to share between threads. A table that only one part uses is opened there, as `Apps(store.db)`."""

    def __init__(self, home: Home, url: str | None, clock: Clock) -> None:
        self.db = db = _connect(home, url, clock)
        self.now = clock
        self.write, self.snapshot = db.write, db.snapshot

        self.memos = Memos(db)
        self.history = History(db)
        self.dependencies = Dependencies(db)
        self.landings = Landings(db)
        self.reviews = Reviews(db)
        self.tasks = Tasks(db, self.history, self.dependencies, self.landings)
        self.line = Line(db, self.memos)
        self.checks = Checks(db)
        self.opinions = Opinions(db)
        self.messages = Messages(db)
        self.transcript = Transcript(db)
        self.asks = Asks(db, self.history)
        self.rules = Rules(db, self.history)
        self.holds = Holds(db, self.history)
        self.runs = Runs(db)
        self.runners = Runners(db, home.run)
        migrate(db, self.runners.hosts_in_use)

    def own_ports(self, host: str) -> tuple[int, ...]:
        """The ports of the web server and the database, which no agent may reach."""
        return (*self.memos.get(f"ports:{host}", ()), *self.db.ports)


def _connect(home: Home, url: str | None, clock: Clock) -> Database:
    if url:
        from sparetime.store.postgres import Postgres

        return Postgres(url, clock)
    from sparetime.store.sqlite import Sqlite

    return Sqlite(home.database, home.run, clock)
