"""The command that lists tasks."""

import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sparetime.cli.command import JSON, argument, command, flag
from sparetime.cli.conflict_marks import refresh_marks
from sparetime.cli.opening import open_queue
from sparetime.cli.output import LONG_LIST, hint, print_json, print_long_list, safe, say, table
from sparetime.model.review import ReviewRecord
from sparetime.model.states import State
from sparetime.model.task import names
from sparetime.queue.landing_views import outlook_json
from sparetime.store.tables.task_lists import STATES, Filter, Row

PAGE = 50
COLUMNS = ("ID", "STATUS", "LEVEL", "PRI", "DIR", "NOTE")


@command(
    argument(
        "--status --state", f"only these: {', '.join(STATES)}", dest="states", default="", metavar="A,B"
    ),
    argument("--dir", "only tasks in or below this folder"),
    argument("--tag", "only tasks with this tag"),
    argument("--agent", "only tasks for this agent"),
    argument(
        "--search", "only tasks with these words in their title, tags, prompt or result", metavar="WORDS"
    ),
    flag("--review", "only tasks whose work awaits review"),
    flag("--archived", "only archived tasks"),
    flag("--quarantined", "only quarantined tasks"),
    flag("--sessions", "only conversations that you began in Claude Code itself"),
    flag("--all", f"every task, not only {PAGE} of each state", dest="everything"),
    JSON,
)
def ls(
    states: str,
    dir: str | None,
    tag: str | None,
    agent: str | None,
    search: str | None,
    review: bool,
    archived: bool,
    quarantined: bool,
    sessions: bool,
    everything: bool,
    as_json: bool,
) -> None:
    """List tasks, and what each one waits for."""
    wanted = Filter(
        states=names(states.lower()),
        project=dir and os.path.realpath(os.path.expanduser(dir)),
        agent=agent,
        tag=tag,
        text=search,
        archived=archived,
        quarantined=quarantined or None,
        terminal=sessions,
        needs="review" if review else None,
    )
    queue = open_queue()
    queue.watch.catch_up() if review else refresh_marks(queue)
    if sessions:
        from sparetime.pages.sessions.index import Index

        Index(queue.store, queue.machine).catch_up()
    rows, cut = queue.listing.by_state(wanted, None if everything else PAGE)
    reviews = queue.store.reviews.troubled()
    if as_json:
        _print_json(
            rows, {id: outlook_json(each.outlook) for id, each in reviews.items() if any(each.outlook)}
        )
    elif rows:
        _print_table(map(Row._make, rows), reviews)
    else:
        narrowed = wanted._replace(states=()) != Filter()
        say("Nothing awaits review." if review else "No task matches." if narrowed else "Queue is empty.")
    if cut:
        hint(f"Only {PAGE} tasks of each state are shown. --all shows the rest.")


def _print_table(rows: Iterable[Row], reviews: Mapping[int, ReviewRecord]) -> None:
    if sys.stdout.isatty():
        cells = [
            [str(r.id), r.state, str(r.priority), os.path.basename(r.dir), r.title, _told(r, reviews)]
            for r in rows
        ]
        return table(["ID", "STATUS", "PRI", "PROJECT", "TITLE", "NOTE"], cells)
    plain = [
        (r.id, r.state, r.level, r.priority, r.dir[-23:], f"{_note(r, reviews)}  [{r.title}]".lstrip())
        for r in rows
    ]
    header, *lines = ("{:<36}  {:<12}  {:<12}  {:<5}  {:<25}  {}".format(*each) for each in (COLUMNS, *plain))
    return print("\n".join([header, "-" * 100, *map(safe, lines)]))


def _print_json(rows: list[Any], more: Mapping[int, Mapping[str, Any]]) -> None:
    """Each task comes with any `more` that there is for its id."""

    def whole(row: Sequence[Any]) -> dict[str, Any]:
        return dict(zip(Row._fields, row, strict=True), id=str(row[0]), **more.get(row[0], {}))

    if len(rows) <= LONG_LIST:
        return print_json(list(map(whole, rows)))
    from msgspec import defstruct

    plain = defstruct("Plain", Row._fields, gc=False)  # quicker than a dict
    return print_long_list(whole(row) if row[0] in more else plain(str(row[0]), *row[1:]) for row in rows)


def _note(row: Row, reviews: Mapping[int, ReviewRecord]) -> str:
    if row.waiting_for:
        return f"waits for: {row.waiting_for}"
    if row.state == State.RUNNING and row.detail and not row.reason:
        return row.detail
    in_its_way = reviews[row.id].in_words("its base") if row.id in reviews else None
    return "; ".join(filter(None, (row.reason, in_its_way)))


def _told(row: Row, reviews: Mapping[int, ReviewRecord]) -> str:
    """The note for a person, who also wants to know what a task needs of them."""
    needy = row.state in (State.PROPOSED, State.UNFINISHED, State.FAILED)
    return ": ".join(filter(None, (_note(row, reviews), row.detail if needy else None)))
