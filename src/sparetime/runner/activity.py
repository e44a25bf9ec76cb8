"""Notices the user at work, from the times of their Claude Code transcripts. It opens none of them."""

import os
from contextlib import suppress
from pathlib import Path

from sparetime.home import claude_folder
from sparetime.tasks.queue import Queue

RECENT_SECONDS = 3600
# Claude Code's last write to a transcript comes a moment before we end its run.
SLACK_SECONDS = 2


def note_user_activity(queue: Queue) -> None:
    readings, now = queue.readings(), queue.now()
    since = max(readings.user_seen_at() or 0, now - RECENT_SECONDS)
    folder = claude_folder(queue.env) / "projects"
    for written, session_id in sorted(_written_since(folder, since), reverse=True):
        if not _by_our_run(queue, session_id, written):
            readings.saw_user(min(written, now))
            return


def _written_since(folder: Path, since: float) -> list[tuple[float, str]]:
    found = []
    for project in folder.glob("*/"):
        with suppress(OSError), os.scandir(project) as files:
            for file in files:
                if file.name.endswith(".jsonl") and (written := file.stat().st_mtime) > since:
                    found.append((written, file.name.removesuffix(".jsonl")))
    return found


def _by_our_run(queue: Queue, session_id: str, written: float) -> bool:
    task = queue.tasks.find(session_id)
    runs = queue.runs.of_task(task.id) if task else []
    return any(run.ended_at is None or written <= run.ended_at + SLACK_SECONDS for run in runs)
