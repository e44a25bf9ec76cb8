"""queue-worker's words for a task in the wrong state, which its users' scripts look for."""

from collections.abc import Iterator
from contextlib import contextmanager

from sparetime.errors import Conflict
from sparetime.model.transitions import WrongState


@contextmanager
def in_folder_words() -> Iterator[None]:
    try:
        yield
    except WrongState as error:
        folders = " or ".join(f"{state}/" for state in error.expected)
        raise Conflict(f"Task {error.task.id} not found in {folders} (it is {error.task.state})") from error
