"""What a finished task leaves in .agent/: an episode, a briefing and proposed facts."""

import hashlib
import itertools
import json
import mmap
import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sparetime.context.document import ABSTRACT_LENGTH, one_line
from sparetime.context.layout import PROPOSED, SECOND, find_agent_folder, layout_of, locate, markdown_files
from sparetime.context.proposals import heading
from sparetime.context.writing import append_line, destination, replace, with_paragraph
from sparetime.workspace.folders import locked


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


def remember(
    dir: Path, episode: Episode, report: Report | None, capabilities: frozenset[str], now: float, key: str
) -> None:
    """Record an outcome in an existing .agent/, once for each `key`. A full disk raises OSError."""
    folder = find_agent_folder(dir)
    if folder is None:
        return
    record = hashlib.sha256(key.encode()).hexdigest()[:16]
    with locked(folder):
        episodes = destination(folder, layout_of(folder).episodes)
        # The episode goes last, so finding it proves that the rest was written, even if since removed.
        if episodes and _holds(episodes, f'"{record}"}}'):
            return
        if report and "write_briefing" in capabilities:
            _write_briefing(folder, episode, report, now, record)
        if report and "write_agent_proposed" in capabilities:
            _write_proposal(folder, episode, report, now, record)
        if episodes and "write_agent_memory" in capabilities:
            append_line(episodes, _episode_line(episode, report, now, record))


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
    if any(_holds(path, f"record {record}") for path in markdown_files(folder, layout.briefings)):
        return
    name = time.strftime(layout.briefing_name, time.localtime(now))
    path = destination(folder, f"{layout.briefings}/{name}")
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
    if not facts or any(_holds(path, f"record {record}") for path in markdown_files(folder, PROPOSED)):
        return
    # Tasks that end in the same second take the following ones, which keeps the name's format.
    stamps = (time.strftime("%Y%m%d-%H%M%S", time.localtime(now + late)) for late in itertools.count())
    names = (f"{PROPOSED}/semantic-{stamp}.md" for stamp in stamps)
    free = next(name for name in names if not os.path.lexists(locate(folder, name)))
    if path := destination(folder, free):
        replace(path, with_paragraph(b"", f"{heading(episode.task_id, record)}\n{facts}\n"))
        os.utime(path, (now, now))


def _holds(path: Path, text: str) -> bool:
    if not path.exists() or path.stat().st_size == 0:
        return False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.rfind(text.encode()) >= 0


def _bullets(items: Sequence[str]) -> str:
    return "\n".join("- " + item.strip().replace("\n", "\n  ") for item in items if item.strip())
