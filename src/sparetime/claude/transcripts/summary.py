"""What lists need to know of a transcript, kept small so that it can be brought up to date line by line."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from msgspec import Struct
from msgspec.json import Decoder, encode
from msgspec.structs import replace

from sparetime.claude.transcripts.records import Record, said_in, time_of
from sparetime.model.run import Run

RECENT = 3
LONGEST_TEXT = 2000
LONGEST_REPLY = 500  # every row of a list carries it, and the transcript has the rest
BEGINNING = 200
# From the weakest claim to the strongest.
TITLE_SOURCES = ("", "command", "message", "ai", "renamed")
TITLE_FIELDS = {"ai-title": ("ai", "aiTitle"), "custom-title": ("renamed", "customTitle")}
# How the context opens with which Sparetime starts a conversation.
OUR_OPENING = "<!-- Sparetime context |"
# Lines that would give many sessions the same title: how Claude Code hands an approved plan to a new
# conversation, a heading that any plan has, a tag, a code fence and a rule.
SAYS_NOTHING = re.compile(
    r"implement the following plan:?|((implementation )?plan|context|overview|summary|goal|problem|task):?"
    r"|<[^>]*>|```\w*|[-=*_`#]*",
    re.IGNORECASE,
)


class Typed(Struct, array_like=True, gc=False):
    """A prompt from the terminal."""

    at: float
    uuid: str
    text: str
    turn: str = ""  # how its turn ended, if it has


class Summary(Struct, gc=False):
    cwd: str = ""
    entrypoint: str = ""
    title: str = ""
    title_source: str = ""
    opening: str = ""  # the first prompt
    count: int = 0  # of prompts
    prompts: list[Typed] = []
    reply: str = ""  # to the latest prompt
    first_at: float = 0
    last_at: float = 0
    usd: float = 0
    history: int = 0  # how many prompts were there when Sparetime first looked; they count as read

    @staticmethod
    def load(stored: str) -> "Summary":
        return _DECODER.decode(stored)

    def dump(self) -> str:
        recent = [replace(prompt, text=prompt.text[:LONGEST_TEXT]) for prompt in self.prompts[-RECENT:]]
        # The task has the opening and the reply; enough stays here to tell when they change.
        kept = replace(self, prompts=recent, opening=self.opening[:BEGINNING], reply=self.reply[:BEGINNING])
        return encode(kept).decode()

    @property
    def turn(self) -> str:
        return self.prompts[-1].turn if self.prompts else ""

    @property
    def has_begun(self) -> bool:
        """False for a session with only commands such as `/clear` in it, which is no task."""
        return bool(self.cwd and (self.count or self.reply))

    @property
    def ours(self) -> bool:
        return self.opening.startswith(OUR_OPENING)

    def take(self, records: Iterable[Record], runs: Sequence[Run] = ()) -> "Summary":
        """Leaves out what was said in `runs`, which the store has already."""
        for record in records:
            if "timestamp" not in record:
                self._take_note(record)
            elif (at := time_of(record)) and not (runs and during(runs, at)):
                if not self.cwd and isinstance(cwd := record.get("cwd"), str):
                    self.cwd, self.entrypoint = _storable(cwd), _storable(str(record.get("entrypoint", "")))
                    self.first_at = self.last_at = at
                for kind, data in said_in(record):
                    self._take_said(at, kind, data)
        return self

    def _take_note(self, record: Record) -> None:
        kind = str(record.get("type"))
        if kind in TITLE_FIELDS:
            source, name = TITLE_FIELDS[kind]
            self._offer_title(source, record.get(name))
        elif isinstance(usd := record.get("totalCostUSD"), float):
            self.usd = usd

    def _take_said(self, at: float, kind: str, data: dict[str, Any]) -> None:
        self.last_at = at
        if kind == "prompt":
            self.prompts.append(Typed(at, data["uuid"], data["text"]))
            self.count, self.reply = self.count + 1, ""
            # A command with no arguments, such as /init, says less than the prompt that follows it.
            if not self.opening or (self.title_source == "command" and " " not in self.title):
                self._offer_title("command" if "command" in data else "message", _headline(data["text"]))
            self.opening = self.opening or _storable(data["text"])
        elif kind in ("text", "error"):
            self.reply = _storable(data["text"][:LONGEST_REPLY])
            self._end_turn("done" if kind == "text" else "error")
        elif "interrupted" in data:
            self._end_turn("cancelled")
        elif "command" in data and not self.title:
            self._offer_title("command", data["text"])

    def _end_turn(self, how: str) -> None:
        if self.prompts:
            self.prompts[-1].turn = how

    def _offer_title(self, source: str, title: object) -> None:
        stronger = TITLE_SOURCES.index(source) >= TITLE_SOURCES.index(self.title_source)
        if stronger and isinstance(title, str) and title.strip():
            self.title, self.title_source = title.lstrip().partition("\n")[0][:LONGEST_TEXT], source


_DECODER = Decoder(Summary)


def during(runs: Sequence[Run], at: float) -> bool:
    return any(run.started_at <= at <= (run.ended_at or at) for run in runs)


def _headline(prompt: str) -> str:
    """The first line that says what the prompt is about, without the marks of a heading."""
    lines = _storable(prompt).strip().splitlines()
    plain = (
        re.sub(r"^#+ +((implementation )?plan ?[:\u2014-] +)?", "", each.strip(), flags=re.I)
        for each in lines
    )
    return next((line for line in plain if not SAYS_NOTHING.fullmatch(line)), lines[0] if lines else "")


def _storable(text: str) -> str:
    return text[:LONGEST_TEXT].replace("\0", "")


def tells_of_a_limit(reply: str) -> bool:
    """Whether the text that ended a turn with an error is Claude Code's notice of a spent limit."""
    return bool(re.search("(usage|session|weekly) limit", reply))
