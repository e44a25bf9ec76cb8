"""This machine as Sparetime sees it: its environment, its folders, its name and the user's settings."""

from collections.abc import Mapping

from sparetime.config import Config
from sparetime.errors import Invalid
from sparetime.home import Home
from sparetime.model.hold import Site


class Machine:
    def __init__(self, env: Mapping[str, str]) -> None:
        self.env = env
        self.home = Home.locate(env)
        self.home.create()
        self.host = self.home.host_name(env)
        self.config = Config()
        self.config_problem: str | None = None
        """Why `config` holds only the defaults. Looking at work and stopping it must go on all the same."""
        try:
            self.reload_config()
        except Invalid as error:
            self.config_problem = str(error)

    @property
    def site(self) -> Site:
        return Site(self.host, self.config.login)

    def reload_config(self) -> None:
        """A file that cannot be read raises, and leaves the settings as they were."""
        config = Config()
        if self.home.config_file.exists():
            from sparetime.config_file import load_config

            config = load_config(self.home.config_file)
        self.config, self.config_problem = config, None

    def require_config(self) -> None:
        """For whatever adds or runs work, where the defaults could allow more than the user's settings do."""
        if self.config_problem:
            raise Invalid(self.config_problem)
