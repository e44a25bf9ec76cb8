"""The block of CLAUDE.md that `compile` keeps up to date."""

import os
import re
from pathlib import Path

from sparetime.context.layout import project_root, stays_inside
from sparetime.context.writing import encoded, replace, with_paragraph
from sparetime.errors import Invalid
from sparetime.workspace.folders import locked

BEGIN = "<!-- sparetime:begin -->"
END = "<!-- sparetime:end -->"

# A marker counts only on a line of its own, so that prose may mention one.
_MARKER = re.compile(rb"^(?:\xef\xbb\xbf)?[ \t]*(<!-- sparetime:(begin|end) -->)[ \t]*\r?$", re.MULTILINE)


def write_block(dir: Path, context: str) -> Path:
    """Put `context` between the markers in DIR/CLAUDE.md, and change no other byte."""
    if not dir.is_dir():
        raise Invalid(f"{dir} is not a folder. Give the folder of a project.")
    path = dir / "CLAUDE.md"
    if not stays_inside(path, project_root(dir)):
        raise Invalid(f"{path} is a link that leads out of the project. Replace it with a file.")
    target = Path(os.path.realpath(path))
    body = context.strip("\n").replace("<!-- sparetime:", "<!-- (quoted) sparetime:")
    try:
        with locked(target.parent):
            old = target.read_bytes() if os.path.lexists(target) else b""
            new = _with_block(path, old, f"{BEGIN}\n{body}\n{END}")
            if new != old:
                replace(target, new)
    except OSError as error:
        raise Invalid(f"Cannot update {path}: {error.strerror}. Fix that and try again.") from error
    return path


def _with_block(path: Path, content: bytes, block: str) -> bytes:
    if b"\0" in content:
        raise Invalid(f"{path} is not UTF-8 text. Save it as UTF-8 and try again.")
    markers = list(_MARKER.finditer(content))
    if not markers:
        return with_paragraph(content, block + "\n")
    if [marker[2] for marker in markers] != [b"begin", b"end"]:
        lines = [content.count(b"\n", 0, marker.start()) + 1 for marker in markers]
        found = ", ".join(f"{m[2].decode()} on line {line}" for m, line in zip(markers, lines, strict=True))
        raise Invalid(f"{path} has broken markers ({found}). Leave one {BEGIN} and then one {END}, or none.")
    return content[: markers[0].start(1)] + encoded(block, like=content) + content[markers[1].end(1) :]
