"""Stops on the queue, each with its reason. While one stands, nothing in its scope runs."""

from typing import NamedTuple

from sparetime.store.database import Database
from sparetime.tasks.history import History
from sparetime.tasks.records import RUNNER, Actor
from sparetime.times import describe

# Whom each kind of hold stops: everyone, the hosts that share a login, or one host.
REACH = {
    "operator": "all",
    "limit": "login",
    "overage": "login",
    "budget": "login",
    "login": "host",
    "billing": "host",
    "binary": "host",
    "disk": "host",
    "backoff": "host",
}


class Site(NamedTuple):
    """Where work would run."""

    host: str
    login: str

    def scope(self, kind: str) -> str:
        return {"all": "", "login": f"login:{self.login}", "host": f"host:{self.host}"}[REACH[kind]]


class Hold(NamedTuple):
    kind: str
    scope: str
    model: str  # the family of models that it stops, or empty for all
    detail: str
    since: float
    until: float | None  # None: until its cause is gone

    def stops(self, model: str | None) -> bool:
        return self.model in (model or "").lower()

    def explain(self, now: float) -> str:
        return self.detail + (f" Work resumes {describe(self.until, now)}." if self.until else "")


class Holds:
    def __init__(self, db: Database, history: History) -> None:
        self._db = db
        self._history = history

    def on(self, site: Site) -> list[Hold]:
        """The holds that stand now, the longest first."""
        rows = self._db.rows(
            f"SELECT {', '.join(Hold._fields)} FROM holds"
            " WHERE scope IN (:scopes) AND (until IS NULL OR until > :now) ORDER BY until DESC NULLS FIRST",
            scopes=list({site.scope(kind) for kind in REACH}),
            now=self._db.now(),
        )
        return [Hold._make(row) for row in rows]

    def place(
        self,
        kind: str,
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
            if kind == "limit" and any(
                (held.kind, held.model) == ("overage", model) for held in self.on(site)
            ):
                return  # the same limit, which has been announced
            if standing and (standing.until is None or (until and until <= standing.until)):
                return
            now = self._db.now()
            hold = Hold(kind, site.scope(kind), model, detail, standing.since if standing else now, until)
            self._db.upsert("holds", "kind, scope, model", **hold._asdict())
            if not standing:
                self._history.record(None, actor, "hold", hold.explain(now), data={"hold": kind})

    def lift(self, kind: str, site: Site, actor: Actor = RUNNER) -> bool:
        if not any(hold.kind == kind for hold in self.on(site)):
            return False
        with self._db.write():
            self._db.rows(
                "DELETE FROM holds WHERE kind = :kind AND scope = :scope", kind=kind, scope=site.scope(kind)
            )
            self._history.record(None, actor, "resume", f"The {kind} hold is lifted.")
        return True
