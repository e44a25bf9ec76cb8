"""Reads the user's config.toml: every setting, and what a wrong one is told."""

import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from sparetime.config import Agent, Config, Hours
from sparetime.errors import Invalid
from sparetime.sandbox.levels import LEVELS, capabilities


class Setting(NamedTuple):
    read: Callable[[Any], Any]
    about: str


def _number(low: float, high: float, whole: bool = False) -> Callable[[Any], float]:
    def read(value: Any) -> float:
        if type(value) not in ((int,) if whole else (int, float)) or not low <= value <= high:
            raise ValueError(f"a {'whole ' * whole}number from {low:g} to {high:g}, without quotes")
        return int(value) if whole else float(value)

    return read


def _choice(*choices: str) -> Callable[[Any], str]:
    def read(value: Any) -> str:
        if (chosen := str(value).strip().lower().replace("_", "-")) not in choices:
            raise ValueError(" or ".join(f'"{choice}"' for choice in choices))
        return chosen

    return read


def _flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError("true or false, without quotes")
    return value


def _text(value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError("text in quotes, and not empty")
    return value.strip()


def _texts(value: Any) -> tuple[str, ...]:
    return tuple(_text(item) for item in (value if isinstance(value, list) else [value]))


def _paths(value: Any) -> tuple[str, ...]:
    if not all(path == "~" or path.startswith(("/", "~/")) for path in _texts(value)):
        raise ValueError('paths that start with "/" or "~/"')
    return _texts(value)


def _hours(value: Any) -> tuple[Hours, ...]:
    clock = r"\s*([01]?\d|2[0-4])(?::([0-5]\d))?\s*"
    stretches = []
    for text in _texts(value):
        if not (match := re.fullmatch(rf"{clock}[-\u2013]{clock}", text)):
            raise ValueError('local times on the 24-hour clock, such as "22:00-07:00"')
        hour, minute, end_hour, end_minute = (int(part or 0) for part in match.groups())
        stretches.append(Hours((hour * 60 + minute) % 1440, (end_hour * 60 + end_minute) % 1440))
    return tuple(stretches)


def _tables(value: Any, *keys: str) -> dict[str, dict[str, Any]]:
    if isinstance(value, dict) and all(isinstance(table, dict) for table in value.values()):
        tables = {name: {key.lower(): item for key, item in table.items()} for name, table in value.items()}
        if all(table.keys() <= set(keys) for table in tables.values()):
            return tables
    raise ValueError(f"one table per name, with the keys {', '.join(keys)}")


def _levels(value: Any) -> dict[str, frozenset[str]]:
    levels = dict(LEVELS)
    for name, table in _tables(value, "extends", "add", "remove").items():
        base = _text(table.get("extends", name if name.lower() in levels else "observer")).lower()
        add, remove = _texts(table.get("add", [])), _texts(table.get("remove", []))
        levels[name.lower()] = capabilities(levels, base, add, remove)
    return levels


def _agents(value: Any) -> dict[str, Agent]:
    return {
        name: Agent(
            Path(_text(table["dir"])).expanduser() if "dir" in table else None,
            _text(table.get("level", "craftsman")).lower(),
        )
        for name, table in _tables(value, "dir", "level").items()
    }


SETTINGS = {
    "slots": Setting(_number(1, 64, whole=True), "How many agents may run at once on this machine."),
    "level": Setting(
        lambda value: _text(value).lower(),
        "The level of a task that names none. A project may only lower it.",
    ),
    "policy": Setting(_choice("forecast", "last-hour"), 'When spare work runs: "forecast" or "last-hour".'),
    "reserve": Setting(_number(0, 100), "Percent of each window kept for you, on top of the forecast."),
    "hours": Setting(_hours, 'Local hours in which spare work may run, such as "22:00-07:00", or a list.'),
    "last_hour_min_left": Setting(_number(0, 100), "last-hour: percent of the window that must be left."),
    "last_hour_minutes": Setting(_number(1, 300), "last-hour: minutes before the reset at which to start."),
    "billing": Setting(
        _choice("plan", "api"), '"plan" uses your Claude login alone; "api" pays by the token.'
    ),
    "daily_budget_usd": Setting(
        _number(0.01, 1e6), 'With billing = "api": the most to spend in a local day.'
    ),
    "login": Setting(_text, "A name for this machine's Claude login. Hosts with one name share one reserve."),
    "allowed_domains": Setting(_texts, "Hosts that `net_packages` may reach besides the package registries."),
    "readable": Setting(
        _paths, 'Files and folders in your home folder that tasks may read, such as "~/notes".'
    ),
    "pass_env": Setting(_texts, 'Secret variables that tasks get, such as "DATABASE_URL" or "SHOP_*".'),
    "max_memory_gb": Setting(
        _number(0.1, 1e5), "The most memory for one task's commands. By default, half of it."
    ),
    "max_processes": Setting(
        _number(10, 1e6, whole=True), "The most processes that one task may run at once."
    ),
    "max_disk_gb": Setting(_number(0.01, 1e6), "The most that one run may write before it is stopped."),
    "ask_grace_seconds": Setting(_number(0, 3600), "How long an agent waits for an answer."),
    "startup_seconds": Setting(_number(1, 55), "How long Claude Code may take to start."),
    "silence_seconds": Setting(_number(1, 86400), "How long a run may print nothing before it is restarted."),
    "keep_awake": Setting(_flag, "Keep the machine from sleeping while work runs or is about to."),
    "notify_desktop": Setting(_flag, "Show desktop notifications for asks, holds and failures."),
    "notify_urls": Setting(_texts, "Apprise URLs that get the same notifications."),
    "levels": Setting(_levels, "Your own levels: `[levels.NAME]` with `extends`, `add` and `remove`."),
    "agents": Setting(_agents, "Named agents: `[agents.NAME]` with `dir` and `level`."),
}


def load_config(path: Path) -> Config:
    try:
        written = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return _checked(Config(**dict(_setting(key, value) for key, value in written.items())))
    except UnicodeDecodeError as error:
        raise Invalid(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise Invalid(f"Cannot read {path}: {error}. Fix the file, or delete it for the defaults.") from error
    except Invalid as error:
        raise Invalid(f"{path}: {error}") from error


def _setting(key: str, value: Any) -> tuple[str, Any]:
    name = key.lower().replace("-", "_")
    if name not in SETTINGS:
        from difflib import get_close_matches

        close = get_close_matches(name, SETTINGS, n=1)
        hint = f"Did you mean {close[0]}?" if close else f"The settings are: {', '.join(SETTINGS)}."
        raise Invalid(f"There is no setting {key!r}. {hint}")
    try:
        return name, SETTINGS[name].read(value)
    except ValueError as error:
        raise Invalid(f"{key} must be {error}.") from error


def _checked(config: Config) -> Config:
    if config.billing == "api" and config.daily_budget_usd is None:
        raise Invalid('billing = "api" needs a limit: add daily_budget_usd = 10, or another amount.')
    if 0 < config.reserve < 1:
        raise Invalid(f"reserve is in percent: write {config.reserve * 100:g} for {config.reserve:.0%}.")
    capabilities(config.levels, config.level)
    for agent in config.agents.values():
        capabilities(config.levels, agent.level)
    return config
