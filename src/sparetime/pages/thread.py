"""A task's prompts in the order of time, whether they came through the queue or a terminal."""

from msgspec import Struct
from msgspec.json import decode

from sparetime.claude.transcripts.summary import Summary
from sparetime.model.history import Message
from sparetime.model.states import State, StopReason
from sparetime.pages.shapes import PageMessage
from sparetime.store.tables.page_rows import FollowUps, StoredTask

TURN_BY_STATE = {"done": "done", "failed": "error", "cancelled": "cancelled"}
TURN_BY_ENDING = {"fail": "error", "stall": "error", "cancel": "cancelled"}
LATEST_TYPED_TURN = {"done": "idle", "": "unknown"}
WAITING = ("pending", "sending")
LIMITS = (StopReason.LIMIT, StopReason.OVERAGE)


class Prompt(Struct, frozen=True, order=True, gc=False):
    at: float
    body: str
    anchor: str
    state: str
    ran_at: float
    entry_id: str = ""  # empty for one typed in a terminal
    turn: str = ""  # if the terminal's transcript says so


class Thread:
    """With a summary from the index, `prompts` lacks the oldest ones; `count` never does."""

    __slots__ = ("_endings", "_seen", "_task", "count", "prompts")

    def __init__(self, task: StoredTask, later: FollowUps | None, summary: Summary | None) -> None:
        self._task = task
        self._seen = int(task.seen, 16) if task.seen else 0
        self._endings = later.endings if later else ()
        if summary:
            self.prompts = [
                Prompt(each.at, each.text, each.uuid, "sent", each.at, "", each.turn)
                for each in summary.prompts
            ]
            self.count = summary.count
            self._seen |= (1 << summary.history) - 1
        else:
            self.prompts, self.count = [_opening(task)], 1
        if later:
            self.prompts += [_follow_up(task, message) for message in later.messages]
            self.count += len(later.messages)
            if summary:
                self.prompts.sort()

    def bits(self, *states: str) -> int:
        """The prompts in these states, as the bits of `marks.seen`."""
        first = self.count - len(self.prompts)
        return sum(1 << bit for bit, prompt in enumerate(self.prompts, first) if prompt.state in states)

    def unread(self) -> int:
        unseen = ((1 << self.count) - 1) & ~self._seen
        return unseen and (unseen & ~self.bits(*WAITING, "cancelled", "error")).bit_count()

    def messages(self, outcome: str, limit: int | None = None) -> list[PageMessage]:
        """Newest first. `outcome` is the task's, and so that of its latest turn."""
        task, shown, number = self._task, [], self.count
        next_ran_at = 0.0
        for prompt in self.prompts[: -limit - 1 if limit else None : -1]:
            at, ran_at, entry_id = prompt.at, prompt.ran_at, prompt.entry_id
            turn, turn_at = self._turn(prompt, next_ran_at, outcome) if ran_at else ("", 0)
            shown.append(
                PageMessage(
                    message_id=f"MSG-{number:03}",
                    body=prompt.body,
                    anchor=prompt.anchor,
                    kind="scheduled" if entry_id else "chat",
                    at=at,
                    ran_at=ran_at,
                    turn_at=turn_at,
                    queue_at=at if entry_id else 0,
                    state=prompt.state,
                    turn=turn,
                    unread=prompt.state == "sent" and not self._seen >> number - 1 & 1,
                    limited=bool(ran_at) and not next_ran_at and task.stop_reason in LIMITS,
                    immediate=bool(entry_id) and at != task.due_at,
                    entry_id=entry_id,
                )
            )
            number, next_ran_at = number - 1, ran_at or next_ran_at
        return shown

    def _turn(self, prompt: Prompt, next_ran_at: float, outcome: str) -> tuple[str, float]:
        task = self._task
        if not prompt.entry_id:
            if next_ran_at:
                return prompt.turn or "unknown", 0
            return "" if task.state == State.RUNNING else LATEST_TYPED_TURN.get(prompt.turn, prompt.turn), 0
        before = next_ran_at or float("inf")
        ended_at, ending = max(
            (end for end in self._endings if prompt.ran_at <= end[0] <= before), default=(0, "")
        )
        if next_ran_at or (ending not in ("", "pause") and self.prompts[-1].state != "sent"):
            return TURN_BY_ENDING.get(ending, "done"), ended_at or next_ran_at
        return (TURN_BY_STATE.get(outcome, "error"), task.finished_at or ended_at) if outcome else ("", 0)


def _opening(task: StoredTask) -> Prompt:
    if task.briefed or task.state == State.DONE:
        state = "sent"
    else:
        state = {"running": "sending", "failed": "error", "cancelled": "cancelled"}.get(task.state, "pending")
    anchor = decode(task.opening).get("uuid", "") if task.opening else ""
    ran_at = 0 if state in WAITING else task.started_at or 0
    return Prompt(task.due_at or task.created_at, task.prompt, anchor, state, ran_at, str(task.id))


def _follow_up(task: StoredTask, message: Message) -> Prompt:
    if message.delivered_at or message.withdrawn:
        state = "sent" if message.delivered_at else "cancelled"
    else:
        state = "sending" if task.state == State.RUNNING else "pending"
    sent = message.delivered_at or 0
    return Prompt(
        message.created_at, message.text, message.uuid or "", state, sent, f"{task.id}-{message.id}"
    )
