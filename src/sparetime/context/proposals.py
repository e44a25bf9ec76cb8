"""The user's review of the facts that tasks propose for the project's memory."""

import re
from pathlib import Path
from typing import NamedTuple

from sparetime.context.layout import MARKDOWN_NAME, PROPOSED, find_agent_folder, layout_of, markdown_files
from sparetime.context.writing import destination, replace, with_paragraph
from sparetime.errors import Forbidden, Invalid, NotFound
from sparetime.workspace.folders import locked

_HEADING = re.compile(r"\A<!-- proposed by task (.*) \| record \w+ -->\n")


class Proposal(NamedTuple):
    name: str
    text: str
    task_id: str | None
    at: float


def heading(task_id: str, record: str) -> str:
    """The first line of a proposal's file."""
    return f"<!-- proposed by task {task_id} | record {record} -->"


def waiting(dir: Path) -> list[Proposal]:
    """Facts that await the user's review, oldest first."""
    folder = find_agent_folder(dir)
    if folder is None:
        return []
    with locked(folder):
        found = [_read_proposal(path) for path in markdown_files(folder, PROPOSED)]
    return sorted(found, key=lambda proposal: (proposal.at, proposal.name))


def accept(dir: Path, name: str) -> None:
    """Move a proposal's text to the end of the semantic memory."""
    folder = _folder_for(dir, name)
    with locked(folder):
        path = _proposal_path(folder, name)
        semantic = layout_of(folder).semantic
        memory = destination(folder, semantic)
        if memory is None:
            raise Forbidden(f"{folder / semantic} is not a file inside .agent/. Copy the facts by hand.")
        text = _read_proposal(path).text
        known = memory.read_bytes() if memory.exists() else b""
        # A crash between these two steps leaves the proposal; accepting it again adds nothing.
        if text and f"\n{text}\n".encode() not in b"\n" + known.replace(b"\r\n", b"\n"):
            replace(memory, with_paragraph(known, text + "\n"))
        path.unlink()


def reject(dir: Path, name: str) -> None:
    folder = _folder_for(dir, name)
    with locked(folder):
        _proposal_path(folder, name).unlink()


def _read_proposal(path: Path) -> Proposal:
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    head = _HEADING.match(text)
    task_id = head[1] if head else None
    return Proposal(path.name, _HEADING.sub("", text).strip(), task_id, path.stat().st_mtime)


def _folder_for(dir: Path, name: str) -> Path:
    if not re.fullmatch(MARKDOWN_NAME, name):
        raise Invalid(f"{name!r} is not the name of a proposal. Give a file name from .agent/{PROPOSED}/.")
    folder = find_agent_folder(dir)
    if folder is None:
        raise NotFound(f"{dir} has no .agent/ folder. Create one with `sparetime init`.")
    return folder


def _proposal_path(folder: Path, name: str) -> Path:
    for path in markdown_files(folder, PROPOSED):
        if path.name == name:
            return path
    raise NotFound(f"There is no proposal {name!r} in {folder}. It may have been reviewed already.")
