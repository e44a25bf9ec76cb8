"""What a finished task leaves in .agent/, and the user's review of the facts that it proposes."""

import hashlib
import itertools
import json
import logging
import mmap
import os
import re
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sparetime.context.document import ABSTRACT_LENGTH, one_line
from sparetime.context.layout import PROPOSED, SECOND, entries, find_agent_folder, layout_of, locate, writable
from sparetime.context.writing import append_line, locked, replace, with_paragraph
from sparetime.errors import Forbidden, Invalid, NotFound

log = logging.getLogger(__name__)

_PROPOSAL_NAME = re.compile(r"[^./\\\0][^/\\\0]*\.md", re.IGNORECASE)
_PROPOSAL_HEAD = re.compile(r"\A<!-- proposed by task (.*) \| record \w+ -->\n")


class Report(NamedTuple):
    """The agent's own account of its work."""

    outcome: str
    summary: str
    learned: tuple[str, ...] = ()
    attention: tuple[str, ...] = ()


class Episode(NamedTuple):
    """How a task ended, as the queue saw it."""

    task_id: str
    title: str
    status: str
    stall_reason: str | None = None
    stall_detail: str | None = None
    duration_minutes: float | None = None
    level: str | None = None
    tokens_used: int | None = None
    files_changed: tuple[str, ...] = ()
    commits: tuple[str, ...] = ()


class Proposal(NamedTuple):
    name: str
    text: str
    task_id: str | None
    at: float


def remember(
    dir: Path, episode: Episode, report: Report | None, capabilities: frozenset[str], now: float, key: str
) -> None:
    """Record an outcome in an existing .agent/, once for each `key`. A full disk raises OSError."""
    folder = find_agent_folder(dir)
    if folder is None:
        return
    record = hashlib.sha256(key.encode()).hexdigest()[:16]
    with locked(folder):
        episodes = _destination(folder, layout_of(folder).episodes)
        # The episode goes last, so finding it proves that the rest was written, even if since removed.
        if episodes and _holds(episodes, f'"{record}"}}'):
            return
        if report and "write_briefing" in capabilities:
            _write_briefing(folder, episode, report, now, record)
        if report and "write_agent_proposed" in capabilities:
            _write_proposal(folder, episode, report, now, record)
        if episodes and "write_agent_memory" in capabilities:
            append_line(episodes, _episode_line(episode, report, now, record))


def proposals(dir: Path) -> list[Proposal]:
    """Facts that await the user's review, oldest first."""
    folder = find_agent_folder(dir)
    if folder is None:
        return []
    with locked(folder):
        found = [_read_proposal(path) for path in _files(folder, PROPOSED)]
    return sorted(found, key=lambda proposal: (proposal.at, proposal.name))


def accept(dir: Path, name: str) -> None:
    """Move a proposal's text to the end of the semantic memory."""
    folder = _folder_for(dir, name)
    with locked(folder):
        path = _proposal_path(folder, name)
        semantic = layout_of(folder).semantic
        memory = _destination(folder, semantic)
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


def _episode_line(episode: Episode, report: Report | None, now: float, record: str) -> str:
    always = {
        "ts": time.strftime("%Y-%m-%dT%H:%M:%S+00:00", time.gmtime(now)),
        "task_id": episode.task_id,
        "status": episode.status,
        "stall_reason": episode.stall_reason,
        "level": episode.level,
    }
    optional = {
        "duration_minutes": episode.duration_minutes,
        "tokens_used": episode.tokens_used,
        "stall_detail": one_line(episode.stall_detail or "", 500) or None,
        "title": one_line(episode.title, 120) or None,
        "summary": one_line(report.summary, 300) if report else None,
    }
    given = {name: value for name, value in optional.items() if value is not None}
    return json.dumps(always | given | {"record": record})


def _write_briefing(folder: Path, episode: Episode, report: Report, now: float, record: str) -> None:
    layout = layout_of(folder)
    # Every day's file is searched, since a repeat after a crash may come days later.
    if any(_holds(path, f"record {record}") for path in _files(folder, layout.briefings)):
        return
    name = time.strftime(layout.briefing_name, time.localtime(now))
    path = _destination(folder, f"{layout.briefings}/{name}")
    if path is None:
        return
    earlier = path.read_bytes() if path.exists() else b""
    text = _briefing(episode, report, now, record)
    if layout is SECOND and not earlier:
        abstract = json.dumps(one_line(report.summary, ABSTRACT_LENGTH), ensure_ascii=False)
        text = f"---\nabstract: {abstract}\n---\n\n{text}"
    replace(path, with_paragraph(earlier, text))


def _briefing(episode: Episode, report: Report, now: float, record: str) -> str:
    # The agent's word alone does not make it done: the check may have failed afterwards.
    done = episode.status == report.outcome == "done"
    status = "done" if done else "partial" if report.outcome == "partial" else "stalled"
    stall = ": ".join(filter(None, (episode.stall_reason, episode.stall_detail)))
    return (
        f"# {time.strftime('%Y-%m-%d %H:%M', time.localtime(now))}: {one_line(episode.title, 120)}\n"
        f"<!-- record {record} -->\n\n"
        f"task: {episode.task_id}\n"
        f"status: {status}\n"
        f"files_changed: {one_line(', '.join(episode.files_changed), 2000) or 'none'}\n"
        f"commits: {one_line(', '.join(episode.commits), 2000) or 'none'}\n\n"
        f"## What I did\n{report.summary.strip()}\n\n"
        f"## What I learned\n{_bullets(report.learned) or 'Nothing new.'}\n\n"
        f"## Needs your attention\n{_bullets((*report.attention, stall)) or 'Nothing.'}\n"
    )


def _write_proposal(folder: Path, episode: Episode, report: Report, now: float, record: str) -> None:
    facts = _bullets(report.learned)
    if not facts or any(_holds(path, f"record {record}") for path in _files(folder, PROPOSED)):
        return
    # Tasks that end in the same second take the following ones, which keeps the name's format.
    stamps = (time.strftime("%Y%m%d-%H%M%S", time.localtime(now + late)) for late in itertools.count())
    names = (f"{PROPOSED}/semantic-{stamp}.md" for stamp in stamps)
    free = next(name for name in names if not os.path.lexists(locate(folder, name)))
    if path := _destination(folder, free):
        head = f"<!-- proposed by task {episode.task_id} | record {record} -->"
        replace(path, with_paragraph(b"", f"{head}\n{facts}\n"))
        os.utime(path, (now, now))


def _read_proposal(path: Path) -> Proposal:
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    head = _PROPOSAL_HEAD.match(text)
    task_id = head[1] if head else None
    return Proposal(path.name, _PROPOSAL_HEAD.sub("", text).strip(), task_id, path.stat().st_mtime)


def _folder_for(dir: Path, name: str) -> Path:
    if not _PROPOSAL_NAME.fullmatch(name):
        raise Invalid(f"{name!r} is not the name of a proposal. Give a file name from .agent/{PROPOSED}/.")
    folder = find_agent_folder(dir)
    if folder is None:
        raise NotFound(f"{dir} has no .agent/ folder. Create one with `sparetime init`.")
    return folder


def _proposal_path(folder: Path, name: str) -> Path:
    for path in _files(folder, PROPOSED):
        if path.name == name:
            return path
    raise NotFound(f"There is no proposal {name!r} in {folder}. It may have been reviewed already.")


def _files(folder: Path, subfolder: str) -> list[Path]:
    """The Markdown files of a subfolder, without links."""
    place = writable(folder, subfolder)
    paths = [place / name for name in entries(place) if _PROPOSAL_NAME.fullmatch(name)] if place else []
    return [path for path in paths if not path.is_symlink() and path.is_file()]


def _destination(folder: Path, name: str) -> Path | None:
    path = writable(folder, name)
    if path is None or (os.path.lexists(path) and not os.path.isfile(path)):
        log.warning("Not writing %s: it is not a plain file inside .agent/.", folder / name)
        return None
    return path


def _holds(path: Path, text: str) -> bool:
    if not path.exists() or path.stat().st_size == 0:
        return False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.rfind(text.encode()) >= 0


def _bullets(items: Sequence[str]) -> str:
    return "\n".join("- " + item.strip().replace("\n", "\n  ") for item in items if item.strip())
