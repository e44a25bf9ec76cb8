"""Notices the user at work, from the times of their Claude Code transcripts. It opens none of them."""

from collections.abc import Mapping

from sparetime.claude.transcripts.locations import session_of, transcript_files, transcripts_folder
from sparetime.scheduling.readings import Readings
from sparetime.store.store import Store

RECENT_SECONDS = 3600
# Claude Code's last write to a transcript comes a moment before we end its run.
SLACK_SECONDS = 2


def note_user_activity(store: Store, env: Mapping[str, str], readings: Readings) -> None:
    now = store.now()
    since = max(readings.user_seen_at() or 0, now - RECENT_SECONDS)
    files = transcript_files(transcripts_folder(env))
    recent = [(status.st_mtime, path) for path, status in files if status.st_mtime > since]
    for written, path in sorted(recent, reverse=True):
        if not _by_our_run(store, session_of(path), written):
            readings.saw_user(min(written, now))
            return


def _by_our_run(store: Store, session_id: str, written: float) -> bool:
    task = store.tasks.find(session_id)
    runs = store.runs.of_task(task.id) if task else []
    return any(run.ended_at is None or written <= run.ended_at + SLACK_SECONDS for run in runs)
