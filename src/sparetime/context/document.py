"""A Markdown file of .agent/, read as an abstract and a body."""

import errno
import re
from pathlib import Path
from typing import NamedTuple

import yaml

ABSTRACT_LENGTH = 220

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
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
        lines = [line for line in self.body.splitlines() if line.strip("- \t") and line[0] != "#"]
        return self.stated_abstract or one_line(" ".join(lines[:2]), ABSTRACT_LENGTH)


def read_document(path: Path, limit: int) -> Document:
    """The first `limit` characters, without front matter and the parts of a template that nobody filled."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        text = file.read(limit)
    if "\0" in text:  # UTF-16, as PowerShell writes it
        raise OSError(errno.EILSEQ, "it is not UTF-8 text. Save it as UTF-8", str(path))
    abstract = ""
    # Text between two horizontal rules looks the same, so only a block with an abstract is taken out.
    if (front := _FRONT_MATTER.match(text)) and (stated := _ABSTRACT.search(front[1])):
        abstract, text = _scalar(stated[1].strip()), text[front.end() :]
    return Document(path, one_line(abstract, 4 * ABSTRACT_LENGTH), _UNFILLED.sub("", text).strip())


def one_line(text: str, length: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= length else line[: length - 1] + "…"


def _scalar(written: str) -> str:
    # Unquoted text is taken as typed: YAML would refuse "Stack: Python" and cut "issue #4".
    if not written.startswith(("'", '"', "|", ">")):
        return written
    try:
        return str(yaml.load(written, Loader=yaml.BaseLoader))
    except yaml.YAMLError:
        return written
