"""Declares a command: a function, and the arguments that become its parameters."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

Handler = Callable[..., int | None]

LEFT_OUT = object()
"""As a default: the parameter is not passed at all."""
ON_OR_OFF = "on_or_off"
"""As an action: `--name` and `--no-name`."""


class Argument(NamedTuple):
    names: tuple[str, ...]
    options: dict[str, Any]  # those of argparse's `add_argument`

    @property
    def parameter(self) -> str:
        return str(self.options.get("dest") or self.names[-1].lstrip("-").replace("-", "_"))

    @property
    def is_flag(self) -> bool:
        return self.options.get("action") in ("store_true", "store_const")

    @property
    def default(self) -> Any:
        return self.options.get("default", False if self.options.get("action") == "store_true" else None)


class Command(NamedTuple):
    run: Handler
    arguments: tuple[Argument, ...]

    @property
    def description(self) -> str:
        return "\n".join(line.removeprefix("    ") for line in (self.run.__doc__ or "").strip().splitlines())

    @property
    def summary(self) -> str:
        return self.description.partition("\n")[0]

    def match(self, words: Sequence[str]) -> dict[str, Any] | None:
        """The parameters for a line of flags and a plain word in each place, as `show 5 --json`. Else None.

        Such a line needs no parser, and building one would be a tenth of the command's time.
        """
        places = [each for each in self.arguments if not each.names[0].startswith("-")]
        flags = {name: each for each in self.arguments if each.is_flag for name in each.names}
        raised = {
            flags[word].parameter: flags[word].options.get("const", True) for word in words if word in flags
        }
        words = [word for word in words if word not in flags]
        if (
            len(words) != len(places)
            or any(word.startswith("-") for word in words)
            or any(each.options.get("nargs", "?") != "?" for each in places)
            or any(each.options.keys() & {"type", "choices"} for each in places)
            or any(each.options.get("required") for each in self.arguments)
        ):
            return None
        defaults = {each.parameter: each.default for each in self.arguments if each.default is not LEFT_OUT}
        return defaults | raised | {each.parameter: word for each, word in zip(places, words, strict=True)}


def command(*arguments: Argument) -> Callable[[Handler], Command]:
    """The function's name is the command's, less a trailing underscore. Its docstring is the help."""
    return lambda run: Command(run, arguments)


def argument(names: str, help: str, **options: Any) -> Argument:
    if not names.startswith("-"):
        options.setdefault("metavar", names.upper())
    return Argument(tuple(names.split()), {"help": help, **options})


def flag(names: str, help: str, **options: Any) -> Argument:
    return argument(names, help, action="store_true", **options)


ID = argument("id", "the task's id, uuid or session id")
JSON = flag("--json", "print JSON", dest="as_json")
WAIT = flag("--wait", "show progress until the task is finished or needs you; runs it if no runner is up")
