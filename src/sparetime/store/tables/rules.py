"""The `rules` table: the calls that the operator has answered with "always"."""

from sparetime.errors import NotFound
from sparetime.model.actor import Actor
from sparetime.model.ask import Ask, Rule
from sparetime.store.database import Database
from sparetime.store.tables.events import History


class Rules:
    def __init__(self, db: Database, history: History) -> None:
        self._db = db
        self._history = history

    def add(self, project: str, ask: Ask) -> None:
        self._db.insert(
            "rules", project=project, tool=ask.tool, signature=ask.signature, created_at=self._db.now()
        )

    def allow(self, project: str, tool: str, signature: str) -> bool:
        found = "SELECT 1 FROM rules WHERE project = :project AND tool = :tool AND signature = :signature"
        return bool(self._db.row(found, project=project, tool=tool, signature=signature))

    def signatures(self, project: str, tool: str) -> list[str]:
        found = "SELECT signature FROM rules WHERE project = :project AND tool = :tool"
        return self._db.column(found, project=project, tool=tool)

    def all(self) -> list[Rule]:
        return [
            Rule._make(row)
            for row in self._db.rows(f"SELECT {', '.join(Rule._fields)} FROM rules ORDER BY id")
        ]

    def revoke(self, rule_id: int, actor: Actor) -> None:
        with self._db.write():
            if not (
                gone := self._db.row("DELETE FROM rules WHERE id = :id RETURNING tool, signature", id=rule_id)
            ):
                raise NotFound(f"There is no rule {rule_id}. `sparetime rules` lists them.")
            self._history.record(None, actor, "revoke", ": ".join(gone)[:500])
