"""Where Claude Code keeps its transcripts: a folder for each project, and a file for each session."""

import os
import re
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from sparetime.claude.paths import claude_folder
from sparetime.model.task import UUID

FILE_NAME = re.compile(rf"{UUID}\.jsonl")


def transcripts_folder(env: Mapping[str, str]) -> Path:
    """Resolved, as file events name it."""
    return claude_folder(env).resolve() / "projects"


def project_name(folder: Path) -> str:
    """The name of the folder that holds the transcripts of the sessions in `folder`."""
    return re.sub(r"[^A-Za-z0-9]", "-", str(folder))


def transcript_files(folder: Path) -> Iterator[tuple[str, os.stat_result]]:
    for project in folder.glob("*/"):
        with suppress(OSError), os.scandir(project) as files:
            for file in files:
                if FILE_NAME.fullmatch(file.name) and file.path.isprintable() and file.is_file():
                    yield file.path, file.stat()


def session_of(path: str) -> str:
    return path.rpartition("/")[2].removesuffix(".jsonl")


def delete_transcripts(env: Mapping[str, str], session_ids: Collection[str]) -> None:
    for file in transcripts_folder(env).glob("*/*.jsonl"):
        if file.stem in session_ids:
            file.unlink()
            shutil.rmtree(file.with_suffix(""), ignore_errors=True)  # its subagents and tool results


def history_naming(env: Mapping[str, str], session_ids: Collection[str]) -> Path | None:
    """Claude Code's file of all that was typed at its prompt, if that has lines of these sessions."""
    history, marks = claude_folder(env) / "history.jsonl", [f'"{each}"'.encode() for each in session_ids]
    with suppress(OSError), history.open("rb") as lines:
        if any(mark in line for line in lines for mark in marks):
            return history
    return None
