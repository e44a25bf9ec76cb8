"""Writes to a user's files that survive a crash and keep their line endings."""

import logging
import os
import secrets
import shutil
from pathlib import Path

from sparetime.context.layout import writable

log = logging.getLogger(__name__)


def destination(folder: Path, name: str) -> Path | None:
    path = writable(folder, name)
    if path is None or (os.path.lexists(path) and not os.path.isfile(path)):
        log.warning("Not writing %s: it is not a plain file inside .agent/.", folder / name)
        return None
    return path


def replace(path: Path, content: bytes) -> None:
    """Readers see the old content or the new, and the file keeps its mode."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def append_line(path: Path, line: str) -> None:
    """On a line of its own, even after one that a crash cut short."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+b") as file:
        file.seek(max(0, file.tell() - 1))
        start = b"" if file.read(1) in (b"", b"\n") else b"\n"
        file.write(start + encoded(line + "\n"))
        file.flush()
        os.fsync(file.fileno())


def with_paragraph(content: bytes, text: str) -> bytes:
    """`content` as it is, a blank line, and `text` in the same line endings."""
    if not content.removeprefix(b"\xef\xbb\xbf"):
        return content + encoded(text)
    return content + encoded(("\n" if content.endswith(b"\n") else "\n\n") + text, like=content)


def encoded(text: str, like: bytes = b"") -> bytes:
    """UTF-8, with the line ending of the first line of `like`."""
    ending = "\r\n" if like.partition(b"\n")[0].endswith(b"\r") else "\n"
    return text.replace("\r\n", "\n").replace("\n", ending).encode(errors="replace")
