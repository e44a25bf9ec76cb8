"""The `holds` table."""

from sparetime.model.actor import RUNNER, Actor
from sparetime.model.hold import Hold, HoldKind, Site
from sparetime.store.database import Database
from sparetime.store.tables.events import History


class Holds:
    def __init__(self, db: Database, history: History) -> None:
        self._db = db
        self._history = history

    def on(self, site: Site) -> list[Hold]:
        """The holds that stand now, the longest first."""
        rows = self._db.rows(
            f"SELECT {', '.join(Hold._fields)} FROM holds"
            " WHERE scope IN (:scopes) AND (until IS NULL OR until > :now) ORDER BY until DESC NULLS FIRST",
            scopes=list({site.scope(kind) for kind in HoldKind}),
            now=self._db.now(),
        )
        return [Hold(HoldKind(kind), *rest) for kind, *rest in rows]

    def place(
        self,
        kind: HoldKind,
        site: Site,
        detail: str,
        until: float | None = None,
        model: str = "",
        actor: Actor = RUNNER,
    ) -> None:
        """A hold that stands already is at most extended, so that it is announced once."""
        with self._db.write():
            standing = next(
                (held for held in self.on(site) if (held.kind, held.model) == (kind, model)), None
            )
            if kind == HoldKind.LIMIT and any(
                (held.kind, held.model) == (HoldKind.OVERAGE, model) for held in self.on(site)
            ):
                return  # the same limit, which has been announced
            if standing and (standing.until is None or (until and until <= standing.until)):
                return
            now = self._db.now()
            hold = Hold(kind, site.scope(kind), model, detail, standing.since if standing else now, until)
            self._db.upsert("holds", "kind, scope, model", **hold._asdict())
            if not standing:
                self._history.record(None, actor, "hold", detail, data={"hold": kind, "until": until})

    def drop_timed_after(self, time: float) -> None:
        """Drops the holds that have an end, and began after this time."""
        placed = "FROM holds WHERE until IS NOT NULL AND since > :time"
        if self._db.row(f"SELECT 1 {placed}", time=time):
            with self._db.write():
                self._db.rows(f"DELETE {placed}", time=time)

    def lift(self, kind: HoldKind, site: Site, actor: Actor = RUNNER, model: str | None = None) -> bool:
        """For every model, unless one is named. The empty name is the hold on them all."""
        models = [hold.model for hold in self.on(site) if hold.kind == kind and model in (None, hold.model)]
        if not models:
            return False
        with self._db.write():
            for each in models:
                self._db.rows(
                    "DELETE FROM holds WHERE kind = :kind AND scope = :scope AND model = :model",
                    kind=kind,
                    scope=site.scope(kind),
                    model=each,
                )
            self._history.record(None, actor, "resume", f"The {kind} hold is lifted.")
        return True
