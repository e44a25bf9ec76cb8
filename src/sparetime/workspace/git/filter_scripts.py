"""The files of a checkout that a git filter may run. Git runs a filter unconfined, at any `git status`.

They are found by their names: in the filter's command, and then in each script that is found.
"""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from sparetime.workspace.folders import read

_RECIPE_FILES = {
    **dict.fromkeys(("npm", "npx", "pnpm", "yarn", "bun"), "package.json"),
    "make": "Makefile",
    "just": "justfile",
}
_LARGEST_SCRIPT = 200_000


def scripts_of(checkout: Path, commands: Iterable[str]) -> set[str]:
    """Their paths in the checkout. A file that a script only mentions counts too."""
    found: set[str] = set()
    pending, seen = {("", command) for command in commands}, set()
    while pending:
        seen.add(source := pending.pop())
        origin, text = source
        words = set(re.findall(r"[\w@.:/-]+", re.sub(r"\$\w+", "", text.replace(str(checkout), "."))))
        for path in filter(lambda path: os.path.isfile(checkout / path), set(_paths(origin, words))):
            found.add(path)
            pending |= {(path, _what_runs(checkout / path, words))} - seen
    return found


def _paths(origin: str, words: Iterable[str]) -> Iterator[str]:
    """What the words of the script `origin` could name. An import leaves out the file's ending."""
    for word in words:
        name, module = _RECIPE_FILES.get(word, word.lstrip("/")), word.strip(".").replace(".", "/")
        for spelling in (name, name + Path(origin).suffix, f"{module}.py"):
            for folder in ("", os.path.dirname(origin)):
                if not (path := os.path.normpath(os.path.join(folder, spelling))).startswith(("/", "../")):
                    yield path


def _what_runs(file: Path, words: set[str]) -> str:
    """All of a script. Of a file of recipes, only those that the words name."""
    content = read(file) if file.stat().st_size <= _LARGEST_SCRIPT else b""
    text = "" if b"\0" in content else content.decode("utf-8-sig", errors="replace")
    if file.name not in _RECIPE_FILES.values():
        return text
    recipes = dict(re.findall(r"(?m)^([\w.-]+)[^:\n]*:(.*(?:\n[ \t].*)*)", text))
    with suppress(ValueError, TypeError, KeyError):
        recipes = dict(json.loads(text)["scripts"])
    wanted = {f"{when}{word}" for word in words for when in ("", "pre", "post")}
    return "\n".join(str(recipe) for name, recipe in recipes.items() if name in wanted)
