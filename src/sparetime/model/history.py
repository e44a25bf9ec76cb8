"""What has happened to a task, and what was said in it."""

from typing import Any, NamedTuple


class Event(NamedTuple):
    """One line of history. It never changes, and its id is the cursor of every live view."""

    id: int
    task_id: int | None  # None for what concerns the whole queue
    at: float
    actor: str
    kind: str
    state: str | None  # the state that the task reached, if it changed
    note: str
    data: dict[str, Any]


class Message(NamedTuple):
    """A prompt after the first. It counts as delivered only once Claude Code has it."""

    id: int
    task_id: int
    uuid: str | None  # of its record in Claude Code's transcript
    kind: str  # follow-up, or what Sparetime passes on: check, answer
    author: str
    created_at: float
    delivered_at: float | None
    withdrawn: int  # its task was cancelled first
    text: str


class Entry(NamedTuple):
    """One item of a task's transcript.

    kind                data
    prompt              text, uuid; the first one also has context
    text, thinking      text, uuid
    tool                id, name, input
    tool_result         id, text, is_error
    check, setup        command, exit_code, text; after a failure also cause, and perhaps timed_out
    notice, error       text
    compact             trigger, pre_tokens

    What a subagent did also has `parent`, the id of the tool call that started it.
    """

    id: int
    task_id: int
    at: float
    kind: str
    data: dict[str, Any]
