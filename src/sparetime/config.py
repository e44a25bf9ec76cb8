"""The user's settings, and their defaults. `config_file.py` says what each one means."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from sparetime.sandbox.levels import LEVELS


class Agent(NamedTuple):
    dir: Path | None
    level: str


class Hours(NamedTuple):
    """A daily stretch of local time, in minutes after midnight. It may run past midnight."""

    opens: int
    closes: int


class Config(NamedTuple):
    slots: int = 2
    level: str = "craftsman"
    policy: str = "forecast"
    reserve: float = 0
    hours: tuple[Hours, ...] = ()
    last_hour_min_left: float = 30
    last_hour_minutes: float = 70
    billing: str = "plan"
    daily_budget_usd: float | None = None
    login: str = "default"
    allowed_domains: tuple[str, ...] = ()
    readable: tuple[str, ...] = ()
    pass_env: tuple[str, ...] = ()
    max_memory_gb: float | None = None
    max_processes: int = 2000
    max_disk_gb: float = 50
    ask_grace_seconds: float = 30
    startup_seconds: float = 55  # the SDK itself gives up at 60
    silence_seconds: float = 1800
    keep_awake: bool = True
    notify_desktop: bool = True
    notify_urls: tuple[str, ...] = ()
    levels: Mapping[str, frozenset[str]] = LEVELS
    agents: Mapping[str, Agent] = {}
