"""Puts into words the obstacle that admission finds for a pending task."""

import os
from functools import cache, partial
from typing import TYPE_CHECKING

from sparetime.claude.terminals import open_sessions
from sparetime.tasks.holds import Site
from sparetime.tasks.outlook import Outlook, look
from sparetime.tasks.records import ANY_HOST
from sparetime.times import describe

if TYPE_CHECKING:
    from sparetime.tasks.listing import Row
    from sparetime.tasks.queue import Queue


class Waiting:
    """Says what pending tasks wait for. Make one for each listing: it remembers what its rows share."""

    def __init__(self, queue: "Queue", assume_runner: bool) -> None:
        self._queue = queue
        self._assume_runner = assume_runner
        self._shared = cache(self._for_a_runner)
        self._outlook = cache(self._look)
        self._open_sessions = cache(partial(open_sessions, queue.env))
        self._is_folder = cache(os.path.isdir)
        self._folder_owners = cache(queue.admission.folder_owners)

    def explain(self, row: "Row") -> str:
        match row.waiting_for:
            case "quarantine":
                return f"Release from quarantine: `sparetime restore {row.id}`."
            case "dependency":
                return self._for_parents(row.id)
            case "manual" if row.host == self._queue.host and not self._is_folder(row.dir):
                return f"Someone to claim it, or its folder: {row.dir} does not exist."
            case "manual":
                return f"Your start: `sparetime start {row.id}`."
            case "time":
                when = describe(row.not_before or 0, self._queue.now())
                return f"Its due time, {when}." if row.not_before == row.due_at else f"Its next try, {when}."
            case "folder":
                return self._for_folder(row.id)
            case "conversation":
                return "Its conversation, which another task is using."
        if row.session_id and row.session_id in self._open_sessions():
            return "Its conversation, which is open in a terminal. It goes on when you leave that session."
        return self._shared(row.host, row.start, row.model)

    def _for_parents(self, task_id: int) -> str:
        unmet = [parent for parent in self._queue.dependencies.parents(task_id) if not parent.met]
        unmet.sort(key=lambda parent: parent.state in ("pending", "running"))
        named = [f"{parent.id} ({parent.state or 'removed'})" for parent in unmet[:5]]
        more = f" and {len(unmet) - 5} more" if len(unmet) > 5 else ""
        return f"Task{'s' * (len(unmet) > 1)} {', '.join(named)}{more}."

    def _for_folder(self, task_id: int) -> str:
        place = self._queue.db.row("SELECT host, folder FROM tasks WHERE id = :id", id=task_id)
        owner = self._folder_owners().get(place)
        return f"Its folder, which task {owner} is using." if owner else "Its folder."

    def _for_a_runner(self, host: str, start: str, model: str | None) -> str:
        queue, now = self._queue, self._queue.now()
        runners = [runner for runner in queue.runners.serving() if host in (runner.host, ANY_HOST)]
        site = Site(runners[0].host, runners[0].login) if runners else queue.site
        model = model or queue.admission.usual_model()
        if hold := next((hold for hold in queue.holds.on(site) if hold.stops(model)), None):
            return f"The queue is held. {hold.explain(now)}"
        here = host in (queue.host, ANY_HOST)
        if not runners and here and not self._assume_runner:
            return "A runner: start one with `sparetime run`."
        if not runners and not here:
            return f"A runner on host {host}, where none is up."
        if start == "spare":
            outlook = self._outlook(site)
            if not outlook.spare_slots:
                return f"Spare capacity. {outlook.explain(now)}"
            if any(family in model.lower() for family in outlook.models_kept):
                return "Spare capacity. What is left of this model's week is kept for you."
        return "A free slot."

    def _look(self, site: Site) -> Outlook:
        return look(self._queue, site, estimate=True)
