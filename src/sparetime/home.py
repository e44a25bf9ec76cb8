"""Where Sparetime and Claude Code keep things on this machine, and what the machine is called."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from sparetime.errors import Unavailable


class Home(NamedTuple):
    data: Path
    config_file: Path

    @classmethod
    def locate(cls, env: Mapping[str, str]) -> "Home":
        if chosen := env.get("SPARETIME_HOME"):
            folder = Path(chosen).expanduser().resolve()
            return cls(folder, folder / "config.toml")
        import platformdirs

        settings = platformdirs.user_config_path("sparetime")
        return cls(platformdirs.user_data_path("sparetime").resolve(), settings / "config.toml")

    @property
    def database(self) -> Path:
        return self.data / "sparetime.db"

    @property
    def run(self) -> Path:
        """What belongs to live processes: locks, wake-up pipes, each run's launch files."""
        return self.data / "run"

    @property
    def workspaces(self) -> Path:
        return self.data / "workspaces"

    @property
    def mirrors(self) -> Path:
        """Clones of the repositories that only other hosts have a checkout of."""
        return self.data / "mirrors"

    @property
    def service_log(self) -> Path:
        return self.data / "service.log"

    def workspace(self, task_id: int) -> Path:
        return self.workspaces / str(task_id)

    def task_folders(self) -> list[int]:
        """The ids for which there is a folder in `workspaces`."""
        return sorted(int(path.name) for path in self.workspaces.glob("*") if path.name.isdecimal())

    def database_copies(self) -> list[Path]:
        """Those that were made before an upgrade."""
        return sorted(self.data.glob(f"{self.database.name}.format-*"))

    def create(self) -> None:
        try:
            self.data.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.run.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise Unavailable(
                f"Cannot use {self.data}: {error.strerror}. Set SPARETIME_HOME to a folder you can write."
            ) from error

    def host_name(self, env: Mapping[str, str]) -> str:
        """Kept from first use: a laptop's name changes with its network, and would strand its tasks."""
        if chosen := env.get("SPARETIME_HOST", "").strip():
            return chosen
        kept = self.data / "host"
        if kept.exists() and (name := kept.read_text().strip()):
            return name
        name = os.uname().nodename.partition(".")[0] or "localhost"
        kept.write_text(name + "\n")
        return name


def user_home(env: Mapping[str, str]) -> Path:
    return Path(env.get("HOME") or Path.home())


def write_private(path: Path, content: bytes) -> None:
    """Replaces a file in one step, with one that only the user can read from its first byte."""
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
