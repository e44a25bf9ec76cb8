"""The programs that Claude Code starts directly, and not through a shell that Sparetime can replace.

Those are hooks with `args`, language servers and git. One that is found on the PATH is confined by a script
of the same name. One that is named by its path is rewritten if it is in a settings file, and else left out.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from sparetime.claude.confinement.settings_files import Json, read, table

_PLUGIN_FILES = ("hooks/*.json", ".lsp.json", ".claude-plugin/*.json")
_DEFINITIONS = ("skills/**/SKILL.md", "commands/**/*.md", "agents/**/*.md")
_DIRECT_HOOK = re.compile(r"""(?s)\bhooks["']?\s*:.*(\bargs["']?\s*:|powershell)""")


def is_started_directly(entry: Json) -> bool:
    is_hook = entry.get("type") == "command" and "args" in entry
    return "command" in entry and (is_hook or "extensionToLanguage" in entry)


def is_on_path(program: str) -> bool:
    return bool(re.fullmatch(r"\w[\w.+-]*", program))


def direct_programs(content: Any) -> Iterator[str]:
    """Those named anywhere in a piece of settings."""
    if isinstance(content, dict) and is_started_directly(content):
        yield str(content["command"])
    elif isinstance(content, dict | list):
        for part in content.values() if isinstance(content, dict) else content:
            yield from direct_programs(part)


def plugin_programs(claude_home: Path, folders: list[Path], enabled: Json) -> dict[str, set[str]]:
    """By the id of each plugin in use. `folders` are the project's, whose skills may be plugins too."""
    contents: dict[str, list[Json]] = {}
    installed = table(read(claude_home / "plugins/installed_plugins.json"), "plugins")
    markets = read(claude_home / "plugins/known_marketplaces.json")
    for plugin in (name for name, is_on in enabled.items() if is_on):
        name, _, market = plugin.partition("@")
        place = Path(str(table(markets, market).get("installLocation")))
        listed = read(place / ".claude-plugin/marketplace.json").get("plugins")
        entries = [entry for entry in _tables(listed) if entry.get("name") == name]
        roots = [Path(str(copy.get("installPath"))) for copy in _tables(installed.get(plugin))]
        roots += [place / entry["source"] for entry in entries if isinstance(entry.get("source"), str)]
        contents[plugin] = [*entries, *(content for root in roots for content in _plugin_files(root))]
    for config in (claude_home, *(folder / ".claude" for folder in folders)):
        for manifest in config.glob("skills/*/.claude-plugin/plugin.json"):
            name = read(manifest).get("name", manifest.parents[1].name)
            contents[f"{name}@skills-dir"] = list(_plugin_files(manifest.parents[1]))
    return {plugin: set(direct_programs(content)) for plugin, content in contents.items()}


def brings_direct_hook(claude_home: Path, root: Path, name: str) -> bool:
    """Whether a skill or a subagent of this name may register such a hook when it is used."""
    name = name.strip().lstrip("/").rpartition(":")[2].casefold()
    headers = dict(_headers(claude_home, root))
    hooked = {each for names, header in headers.items() if _DIRECT_HOOK.search(header) for each in names}
    # A subagent can have skills loaded with it.
    own = " ".join(header for names, header in headers.items() if name in names).casefold()
    return name in hooked or any(re.search(rf"(?s)\bskills\s*:.*\b{re.escape(h)}\b", own) for h in hooked)


def _headers(claude_home: Path, root: Path) -> Iterator[tuple[frozenset[str], str]]:
    """The names and the front matter of every definition, also those that a shell has put in a subfolder."""
    configs = [
        claude_home,
        *(manifest.parent for manifest in _folders_named(".claude-plugin", claude_home / "plugins")),
    ]
    for config in (*configs, *_folders_named(".claude", root)):
        for file in (
            file for pattern in ("skills/*/SKILL.md", *_DEFINITIONS) for file in config.glob(pattern)
        ):
            with suppress(OSError):
                if file.is_file() and (
                    found := re.match(r"(?s)\W*---(.*?)\n---", file.read_text(errors="replace"))
                ):
                    given = re.findall(r"""(?m)^name\s*:\s*["']?([^"'\s]+)""", found[1])
                    names = (file.parent.name if file.name == "SKILL.md" else file.stem, *given)
                    yield frozenset((*map(str.casefold, names), str(file))), found[1]


def _folders_named(name: str, top: Path) -> Iterator[Path]:
    for parent, names, _ in os.walk(top):
        if name in names:
            yield Path(parent, name)
        names[:] = [each for each in names if each not in (".git", "node_modules", name)]


def _plugin_files(root: Path) -> Iterator[Json]:
    for file in (file for pattern in _PLUGIN_FILES for file in root.glob(pattern)):
        if file.name != "marketplace.json":
            yield (content := read(file))
            for named in (content.get("hooks"), content.get("lspServers")):  # a manifest may name more files
                yield from (read(root / path) for path in _listed(named) if isinstance(path, str))


def _tables(value: Any) -> list[Json]:
    return [item for item in _listed(value) if isinstance(item, dict)]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
