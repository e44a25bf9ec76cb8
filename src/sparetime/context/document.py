"""A Markdown file of .agent/, read as an abstract and a body."""

import re
from pathlib import Path
from typing import NamedTuple

import yaml

ABSTRACT_LENGTH = 220

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_KEY = re.compile(r"^[\w-]+[ \t]*:", re.MULTILINE)
_ABSTRACT = re.compile(r"^abstract[ \t]*:(.*(?:\n[ \t]+.*)*)", re.MULTILINE | re.IGNORECASE)
_HINT = r"<!-- hint: .*-->"
_UNFILLED = re.compile(rf"^## .*\n\s*{_HINT}\s*(?=^## |\Z)|^{_HINT}[ \t]*\n?", re.MULTILINE)


class Document(NamedTuple):
    path: Path
    stated_abstract: str
    body: str

    @property
    def abstract(self) -> str:
        """The front matter's, or else the first two lines that are not headings."""
        lines = [line for line in self.body.splitlines() if line.strip() and line[0] != "#"]
        return self.stated_abstract or one_line(" ".join(lines[:2]), ABSTRACT_LENGTH)


def read_document(path: Path, limit: int) -> Document:
    """The first `limit` characters, without front matter and the parts of a template that nobody filled."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        text = file.read(limit)
    abstract = ""
    # Text between two horizontal rules looks the same, but has no keys.
    if (front := _FRONT_MATTER.match(text)) and _KEY.search(front[1]):
        abstract, text = _abstract(front[1]), text[front.end() :]
    return Document(path, one_line(abstract, 4 * ABSTRACT_LENGTH), _UNFILLED.sub("", text).strip())


def one_line(text: str, length: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= length else line[: length - 1] + "…"


def _abstract(front_matter: str) -> str:
    found = _ABSTRACT.search(front_matter)
    if found is None:
        return ""
    written = found[1].strip()
    # Unquoted text is taken as typed: YAML would refuse "Stack: Python" and cut "issue #4".
    if not written.startswith(("'", '"', "|", ">")):
        return written
    try:
        return str(yaml.load(written, Loader=yaml.BaseLoader))
    except yaml.YAMLError:
        return written
