"""The words and limits of an agent task, for whatever reads one from outside."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)
from pydantic import StringConstraints as Constrained

from sparetime.errors import Invalid

ANYONE = "auto"
PRIORITIES = {"urgent": 1, "high": 2, "normal": 3}
MAX_AMENDMENTS = 10


def _in_utc(moment: datetime) -> datetime:
    if not 1970 <= moment.year < 5000:
        raise ValueError("the year must be from 1970 to 4999")
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _folded(word: Any) -> Any:
    return word.strip().lower() if isinstance(word, str) else word


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("it must not be blank")
    return text


def _no_nul(text: str) -> str:
    """SQLite would store one, but neither PostgreSQL nor a task file can hold it."""
    if "\0" in text:
        raise ValueError("it must not hold a NUL")
    return text


def _one_line(text: str) -> str:
    if not text.isprintable():
        raise ValueError("it must be one line of text")
    return text


def _absolute(path: str) -> str:
    if not path.startswith(("/", "~/")) or path in ("/", "~/"):
        raise ValueError("it must be the absolute path of a file, or begin with ~/")
    return path


Folded = BeforeValidator(_folded)
Filled = AfterValidator(_not_blank)
NoNul = AfterValidator(_no_nul)
OneLine = AfterValidator(_one_line)

Time = Annotated[datetime, AfterValidator(_in_utc)]
Name = Annotated[str, Constrained(strip_whitespace=True, max_length=100), Filled, OneLine]
Note = Annotated[str, Constrained(max_length=10_000), NoNul]
Summary = Annotated[Note, Filled]
Amendment = Annotated[str, Constrained(max_length=4096), NoNul, Filled]
Output = Annotated[str, Constrained(max_length=1_000_000), NoNul]
Ref = Annotated[str, Constrained(max_length=4096), AfterValidator(_absolute), OneLine]
Refs = Annotated[list[Ref], Field(max_length=100)]
Days = Annotated[int, Field(ge=1, le=1_000_000)]
Risk = Annotated[Literal["low", "medium", "high"], Folded]
Priority = Annotated[Literal["normal", "high", "urgent"], Folded]
Workflow = Annotated[Literal["semi-auto", "auto", "manual-then-auto"], Folded]
TaskType = Annotated[
    Literal[
        "build", "deploy", "fix", "research", "review", "audit", "notify", "docs", "ticket_audit",
        "ticket_audit_complete",
    ],
    Folded,
]  # fmt: skip


class Malformed(Invalid):
    """A key is missing, or has a value of the wrong type."""


class Shape(BaseModel):
    """A key that is null, or left empty in a file, has its default."""

    model_config = ConfigDict(defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        if isinstance(given, dict) and None in given.values():
            known = cls.__pydantic_fields__
            return {key: value for key, value in given.items() if value is not None or key not in known}
        return given

    @classmethod
    def read(cls, given: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            faults = error.errors()
            misshapen = any(each["type"].endswith(("missing", "_type", "_parsing")) for each in faults)
            raise (Malformed if misshapen else Invalid)(_in_words(faults)) from None


def _in_words(errors: Sequence[Mapping[str, Any]]) -> str:
    missing = [_field(each) for each in errors if each["type"] == "missing"][:10]
    wrong = [_wrong(each) for each in errors if each["type"] != "missing"][:3]
    lack = f"{', '.join(missing)} {'are' if missing[1:] else 'is'} missing."
    return " ".join([lack, *wrong] if missing else wrong)


def _wrong(error: Mapping[str, Any]) -> str:
    problem = error["msg"].removeprefix("Value error, ").replace("Input should", "it must")
    return f"Invalid {_field(error)} {repr(error['input'])[:60]}: {problem}."


def _field(error: Mapping[str, Any]) -> str:
    return ".".join(map(str, error["loc"]))[:100]
