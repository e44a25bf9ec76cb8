"""Git LFS keeps its files' content apart from git's objects, so that has to travel with a commit too."""

import hashlib
import os
import shutil
from pathlib import Path

from sparetime.workspace.git.command import Git


def copy_content(source: Path, target: Path, *, unless_in: Path | None = None) -> None:
    """Copy what one LFS folder has and another lacks. A file must match the hash that is its name."""
    for folder, _, names in os.walk(source / "objects"):
        for name in names:
            file, place = Path(folder, name), Path("objects", name[:2], name[2:4], name)
            if (
                (target / place).exists()
                or (unless_in and (unless_in / place).exists())
                or not file.is_file()
            ):
                continue
            draft = (target / place).with_suffix(".new")
            draft.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, draft)
            with draft.open("rb") as content:
                if hashlib.file_digest(content, "sha256").hexdigest() == name:
                    draft.replace(target / place)
            draft.unlink(missing_ok=True)


def is_used(git: Git, commit: str) -> bool:
    search = ("grep", "--quiet", "--fixed-strings", "filter=lfs", commit, "--", ":(glob)**/.gitattributes")
    return git.run(*search, ok=(0, 1)).returncode == 0
