"""Finding tasks by their words, through each database's own index of three-letter runs.

The index only narrows the tasks down. A LIKE decides, so both databases find the same ones.
"""

import re
from collections.abc import Iterable
from typing import Any

from sparetime.store.database import Database

SEARCHED = ("title", "tags", "prompt", "result")
TEXT = "CAST(id AS TEXT) || ' ' || title || ' ' || tags || ' ' || prompt || ' ' || coalesce(result, '')"
MAX_WORDS = 20
MAX_TRIGRAMS = 24  # more would narrow nothing further, and each costs a look-up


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
        select = f"SELECT id, {TEXT} FROM tasks WHERE id BETWEEN :first AND :last"
        self._db.rows(f"INSERT INTO task_words (rowid, words) {select}", first=first, last=last or first)

    def remove(self, task_id: int) -> None:
        """Call it before the task changes: SQLite keeps no copy of the text, and must be shown it."""
        if self._db.dialect == "sqlite":
            select = f"SELECT 'delete', id, {TEXT} FROM tasks WHERE id = :id"
            self._db.rows(f"INSERT INTO task_words (task_words, rowid, words) {select}", id=task_id)
        else:
            self._db.rows("DELETE FROM task_words WHERE rowid = :id", id=task_id)

    def candidates(self, search: Search) -> tuple[str, dict[str, Any]]:
        """A table of `task_id`, with every task that has the indexed words, and perhaps a few more."""
        if self._db.dialect == "sqlite":
            runs = dict.fromkeys(word[at : at + 3] for word in search.indexed for at in range(len(word) - 2))
            quoted = ['"' + run.replace('"', '""') + '"' for run in runs][:MAX_TRIGRAMS]
            where, values = ["task_words MATCH :trigrams"], {"trigrams": " ".join(quoted)}
        else:
            where, values = _likes("words", search.indexed, "indexed")
        return f"(SELECT rowid AS task_id FROM task_words WHERE {' AND '.join(where)}) found", values

    def left_to_check(self, search: Search) -> str:
        """The words that a candidate may lack. PostgreSQL plans badly for one that is checked twice."""
        sure = () if self._db.dialect == "sqlite" else search.indexed
        return " ".join(word for word in search.words if word not in sure)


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
