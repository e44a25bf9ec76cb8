"""What callers send. Only the types are checked here; the queue checks the values, for every door."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from sparetime.model.input_limits import MAX_LIST
from sparetime.queue.drafts import Draft
from sparetime.web.api.shapes import Effort, Mode, Start, State

_DEFAULT = Draft("", "")

Id = Annotated[str, BeforeValidator(lambda id: str(id) if type(id) is int else id, str | int)]
Names = Annotated[list[str], Field(max_length=MAX_LIST)]
Text = Annotated[str, Field(max_length=10_000, pattern=r"^[^\x00]*$")]
Zone = Annotated[
    str | None,
    Field(max_length=64, description="The caller's zone, such as Europe/Paris. Default: the server's."),
]
IdempotencyKey = Annotated[str, Field(max_length=200, pattern=r"^[ -~]*$")]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False)


class Settings(Body):
    title: str | None = None
    level: str = _DEFAULT.level
    add_caps: Names = []
    remove_caps: Names = []
    priority: int = _DEFAULT.priority
    """From 1, which runs first, to 5."""
    start: Start = "spare"
    due: str | float | None = None
    """Unix seconds, an ISO time, or words such as "tomorrow 9am"."""
    by: str | float | None = None
    """A deadline, given in the same ways. The task takes from the reserve only if it would be late."""
    every: str | None = None
    """A cron expression, or words such as "weekdays at 9"."""
    zone: Zone = None
    run_policy: Literal["this_session", "next_session", "tonight"] | None = None
    """queue-worker's way to give `due`: now, after the five-hour window resets, or at 02:00."""
    tags: Names = []
    depends_on: Annotated[list[Id], Field(max_length=MAX_LIST)] = []
    mode: Mode = "auto"
    model: str | None = None
    effort: Effort | None = None
    check: str | None = None
    """Null is the project's default, and the empty text is no check."""
    second_opinion: bool | None = None
    """Null is the project's default."""
    max_minutes: int = _DEFAULT.max_minutes
    max_usd: float | None = None
    retries: int | None = None
    host: str | None = None
    base: str | None = None
    in_place: bool = False
    dry_run: bool = False

    def given(self) -> dict[str, Any]:
        return self.model_dump(exclude_unset=True)


class NewTask(Settings):
    dir: str
    prompt: str
    session_id: str | None = None
    """A Claude Code conversation to continue."""
    idempotency_key: IdempotencyKey = ""
    """The same as the header, for a caller whose proxy drops that."""


class Changes(Settings):
    """Only the settings that are present change."""

    dir: str = ""
    prompt: str = ""


class Note(Body):
    note: Text = ""


class Override(Body):
    state: State
    note: Text


class Starting(Body):
    mode: Mode | None = None


class Place(Body):
    before: Id | None = None
    """The pending task to go just ahead of. With neither this nor `after`, it goes to the front."""
    after: Id | None = None
    """The pending task to go just behind."""


class FollowUp(Body):
    text: str
    reviewed: Text | None = None
    """The task's `tip`, if its diff was read. `changes` then lists only what changed since."""
    idempotency_key: IdempotencyKey = ""
    """A repeat with the same key sends nothing."""


class Answer(Body):
    decision: Literal["allow", "always", "deny"] | None = None
    text: str | None = None
    """Alone, it answers a question, and denies anything else with that reason."""
    ask_id: Annotated[Id, Field(pattern=r"^[0-9]{1,18}$")] | None = None
    """If given, the answer is refused when another ask has taken this one's place."""


class HowToMerge(Body):
    style: Literal["merge", "squash", "rebase"] | None = None
    """Null is the project's default."""
    check: bool = True
    """Where the base has moved, run the task's check on the merged result first."""


class Merging(HowToMerge):
    tip: Text | None = None
    """The `tip` of the diff that was reviewed. If the work has changed since, it does not land."""


class Merges(HowToMerge):
    ids: Annotated[list[Id], Field(max_length=MAX_LIST)] = []
    all: bool = False
    """Every task that is done and awaits review."""
    tips: Annotated[dict[str, Text | None], Field(max_length=MAX_LIST)] = {}
    """By id, the `tip` that was reviewed. A task whose work has changed since does not land."""


class Failure(Body):
    detail: Text = ""


class Stall(Failure):
    reason: Literal["timeout", "checkpoint", "dry_run_complete", "uncertain"]


class Destination(Body):
    host: str
    """A host's name, or `any`."""


class Spending(Body):
    percent: float
    """Of the week, from 1 to 100. With 0, an earlier allowance is taken back."""
    until: str | float | None = None
    """As a task's `due`. Null is the next 07:00."""
    zone: Zone = None


class Resuming(Body):
    force: bool = False
    """Also lift the holds at a plan limit."""


class ProposalName(Body):
    project: str
    name: str
