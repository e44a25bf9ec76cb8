"""Finding tasks by their words, through each database's own index of three-letter runs.

The index only narrows the tasks down. A LIKE decides, so both databases find the same ones.
"""

import re
from collections.abc import Iterable
from itertools import product
from typing import Any

from sparetime.store.database import Database

SEARCHED = ("title", "tags", "prompt", "result")
TEXT = "CAST(id AS TEXT) || ' ' || title || ' ' || tags || ' ' || prompt || ' ' || coalesce(result, '')"
INDEXED = f"{TEXT} || '  '"  # so that the last letters begin a run too
LAST = chr(0x10FFFF)
MAX_WORDS = 20
MAX_TRIGRAMS = 24  # more would narrow nothing further, and each costs a look-up
# By a short word's length. One that begins this many runs is so common that reading tasks soon fills a page.
TOO_MANY_RUNS = {1: 10, 2: 100}


class Search:
    """What was typed into a search box. Each word must be in the task, and "#12" is task 12."""

    def __init__(self, text: str | None) -> None:
        typed = (text or "").split()[:MAX_WORDS]
        self.words = [word for word in typed if not re.fullmatch(r"#[0-9]{1,18}", word)]
        self.ids = [int(word[1:]) for word in typed if word not in self.words]
        self.indexed = [word for word in self.words if len(word) >= 3]

    def conditions(self) -> tuple[list[str], dict[str, Any]]:
        where, values = _likes(TEXT, self.words, "word")
        if self.ids:
            return [*where, "id IN (:numbered)"], values | {"numbered": self.ids}
        return where, values


class TaskWords:
    """The `task_words` table. `Tasks` keeps it in step."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, first: int, last: int | None = None) -> None:
        """Indexes a task, or a range of them. One statement for many is much quicker than a trigger."""
        select = f"SELECT id, {INDEXED} FROM tasks WHERE id BETWEEN :first AND :last"
        self._db.rows(f"INSERT INTO task_words (rowid, words) {select}", first=first, last=last or first)

    def remove(self, task_id: int) -> None:
        """Call it before the task changes: SQLite keeps no copy of the text, and must be shown it."""
        if self._db.dialect == "sqlite":
            select = f"SELECT 'delete', id, {INDEXED} FROM tasks WHERE id = :id"
            self._db.rows(f"INSERT INTO task_words (task_words, rowid, words) {select}", id=task_id)
        else:
            self._db.rows("DELETE FROM task_words WHERE rowid = :id", id=task_id)

    def candidates(self, search: Search) -> tuple[str, dict[str, Any]] | None:
        """A table of `task_id`, with every task that has the words, and perhaps a few more.

        None if the index cannot narrow them down.
        """
        if self._db.dialect != "sqlite":
            where, values = _likes("words", search.indexed, "indexed")
        elif search.indexed:
            runs = dict.fromkeys(word[at : at + 3] for word in search.indexed for at in range(len(word) - 2))
            where, values = _matching(" ".join(map(_quoted, list(runs)[:MAX_TRIGRAMS])))
        else:
            found = (self._runs_beginning(word) for word in dict.fromkeys(search.words))
            if not (fewest := min(filter(None, found), key=len, default=None)):
                return None
            where, values = _matching(" OR ".join(map(_quoted, fewest)))
        select = f"SELECT rowid AS task_id FROM task_words WHERE {' AND '.join(where)}"
        return (f"({select}) found", values) if where else None

    def left_to_check(self, search: Search) -> str:
        """The words that a candidate may lack. PostgreSQL plans badly for one that is checked twice."""
        sure = () if self._db.dialect == "sqlite" else search.indexed
        return " ".join(word for word in search.words if word not in sure)

    def _runs_beginning(self, word: str) -> list[str] | None:
        """Hops along SQLite's index. None if there are too many; with none, a run that matches nothing."""
        self._db.rows(
            "CREATE VIRTUAL TABLE IF NOT EXISTS temp.task_runs USING fts5vocab (main, task_words, instance)"
        )
        first_from = "SELECT term FROM task_runs WHERE term >= {} AND term <= :last LIMIT 1"
        hops = (
            f"WITH RECURSIVE found (run) AS (SELECT ({first_from.format(':first')})"
            f" UNION ALL SELECT ({first_from.format('run || 0')}) FROM found WHERE run IS NOT NULL)"
            f" SELECT run FROM found WHERE run IS NOT NULL LIMIT {TOO_MANY_RUNS[len(word)]}"
        )
        beginnings = {"".join(each) for each in product(*map(_foldings, word))}
        runs = [run for each in beginnings for run in self._db.column(hops, first=each, last=each + LAST * 2)]
        return (runs or [""]) if len(runs) < TOO_MANY_RUNS[len(word)] else None


def _matching(query: str) -> tuple[list[str], dict[str, Any]]:
    return ["task_words MATCH :trigrams"], {"trigrams": query}


def _quoted(run: str) -> str:
    return '"' + run.replace('"', '""') + '"'


def _foldings(letter: str) -> set[str]:
    """What SQLite may have folded it to. Its tables are older than Python's."""
    upper = letter.upper()[0]
    return {letter.lower()} if letter.isascii() else {letter, letter.lower()[0], upper, upper.lower()[0]}


def _likes(column: str, words: Iterable[str], label: str) -> tuple[list[str], dict[str, Any]]:
    where: list[str] = []
    values: dict[str, Any] = {}
    for word in words:
        patterns = {f"{label}{number}": each for number, each in enumerate(_patterns(word), len(values))}
        where.append("(" + " OR ".join(f"{column} LIKE :{name} ESCAPE '!'" for name in patterns) + ")")
        values |= patterns
    return where, values


def _patterns(word: str) -> list[str]:
    """SQLite folds the case of ASCII alone, so any other word is sought in each of its usual spellings."""
    spellings = {word} if word.isascii() else {word, word.lower(), word.upper(), word.capitalize()}
    return [
        "%" + each.translate({ord(char): f"!{char}" for char in "!%_"}) + "%" for each in sorted(spellings)
    ]
