"""What a run tells the agent, in which order, and which of it has arrived."""

import uuid
from typing import NamedTuple

from sparetime.claude.session.live_run import LiveRun
from sparetime.model.actor import OPERATOR
from sparetime.model.ask import Ask, AskKind
from sparetime.model.history import Message

LONGEST_IN_MESSAGE = 500 * 1024
CARRY_ON = (
    "This run was interrupted, and so was anything that you had running in the background. Carry on from"
    " where you stopped, and do not repeat a step that is finished."
)
# The call id of an ask about a check or setup command, whose answer is not for the agent.
COMMAND = "command"


class Prompt(NamedTuple):
    uuid: str
    text: str
    message: Message | None = None
    opens: bool = False  # it holds the context and the task's prompt


class Prompts:
    def __init__(self, live: LiveRun) -> None:
        self._live = live
        self._store = live.store
        self._task = live.task
        self._sent: list[Prompt] = []  # and not yet seen to arrive
        self._backlog = False
        self._replayed: Ask | None = None  # Claude Code begins by making this call again

    def first(self) -> Prompt | bool:
        """The opening prompt; else True if Claude Code goes on by itself, or False if all is said."""
        task, asks = self._task, self._store.asks
        if not task.conversation.briefed:
            folder = str(self._live.runner.workspaces.settings_folder(task))
            task = task._replace(prompt=self._within_limit(task.prompt, "prompt"), dir=folder)
            self._backlog = bool(self._store.messages.undelivered(task.id))
            return self._send(self._summary() + self._live.runner.memory.context_of(task), opens=True)
        answers = [ask for ask in asks.unused(task.id) if ask.call_id != COMMAND]
        if deferred := [ask for ask in answers if ask.deferred]:
            asks.set_deferred(deferred[0].id, False)  # should this run die, the next one says it in words
            prompt = self.next_turn()
            self._replayed = deferred[0] if prompt else None
            return prompt or True
        granted = [ask for ask in answers if ask.kind == AskKind.PERMISSION and ask.allowed]
        with self._store.runs.owning(self._live.run.id):
            for ask in answers:
                if ask not in granted:
                    self._store.messages.add(task.id, "answer", _in_words(ask), OPERATOR)
                    asks.use(ask)
        if granted:
            return self._send("\n\n".join(map(_in_words, granted)))
        return self.next_turn() or (self._send(CARRY_ON) if task.conversation.mid_turn else False)

    def next_turn(self) -> Prompt | None:
        """Messages that piled up get a turn each."""
        waiting = self._unsent()
        self._backlog = len(waiting) > 1
        return self._send_message(waiting[0]) if waiting else None

    def mid_turn(self) -> list[Prompt]:
        """New messages go to a working agent at once, unless that would overtake others."""
        opening = any(prompt.opens for prompt in self._sent)
        return [] if self._backlog or opening else [self._send_message(each) for each in self._unsent()]

    def come_before(self, call_id: str | None) -> bool:
        """After a call is refused at a resume, no more is done until the message sent with that is read."""
        replayed = self._replayed
        return bool(self._sent and replayed and not replayed.allowed and replayed.call_id != call_id)

    @property
    def in_flight(self) -> bool:
        return bool(self._sent)

    def arrived(self, sent_uuid: str | None = None) -> None:
        """Claude Code has this prompt in its transcript; without a uuid, the oldest one."""
        prompt = next((each for each in self._sent if sent_uuid in (None, each.uuid)), None)
        if not prompt or (self._replayed and not sent_uuid):  # a replayed call's turn had no prompt
            return
        self._sent.remove(prompt)
        self._replayed = None
        with self._store.write():
            self._live.update(resumable=True, briefed=True, mid_turn=True)
            if prompt.opens:
                for ask in self._store.asks.unused(self._task.id):
                    if (
                        ask.call_id != COMMAND
                    ):  # the summary had it, or its call went with the old conversation
                        self._store.asks.use(ask)
                self._live.note(
                    "prompt", text=self._task.prompt, uuid=prompt.uuid, context=self._context(prompt)
                )
            elif prompt.message:
                self._store.messages.delivered(prompt.message.id, prompt.uuid)
                self._live.update(report=None)
                kind = "prompt" if prompt.message.kind == "follow-up" else "notice"
                self._live.note(kind, text=prompt.message.text, uuid=prompt.uuid)

    def _summary(self) -> str:
        """For a new conversation on a task that has a past: what is known of it."""
        task = self._task
        said = [each.text for each in self._store.messages.of_task(task.id) if each.delivered_at]
        known = [f"You were told: {text[:2000]}" for text in said[-5:]]
        known += [
            _in_words(ask)
            for ask in self._store.asks.of_task(task.id)
            if ask.kind == AskKind.QUESTION and ask.allowed
        ]
        known += [f"You last said: {task.result[:4000]}"] if task.result else []
        if not task.workspace.files_changed and not known:
            return ""
        opening = (
            "Work on this task began in a conversation that is gone. Look at the files before you go on."
        )
        return "\n\n".join([opening, *known, ""])

    def _context(self, prompt: Prompt) -> str:
        return prompt.text.removesuffix(self._task.prompt)

    def _unsent(self) -> list[Message]:
        stored = self._store.tasks.get(self._task.id)
        if (stored.model, stored.effort) != (self._task.model, self._task.effort):
            return []  # they are for the next process, which has the new model
        sent = {prompt.message.id for prompt in self._sent if prompt.message}
        return [each for each in self._store.messages.undelivered(self._task.id) if each.id not in sent]

    def _send_message(self, message: Message) -> Prompt:
        if message.kind == "follow-up":  # it may speak of commits that were made during this run
            self._live.runner.workspaces.show_users_branches(self._task)
        return self._send(self._within_limit(message.text, f"message-{message.id}"), message)

    def _send(self, text: str, message: Message | None = None, opens: bool = False) -> Prompt:
        # A fresh uuid each time: Claude Code silently skips one that it has seen.
        self._sent.append(Prompt(str(uuid.uuid4()), text, message, opens))
        return self._sent[-1]

    def _within_limit(self, text: str, name: str) -> str:
        if len(data := text.encode()) <= LONGEST_IN_MESSAGE:
            return text
        path = self._live.home / "inbox" / f"{name}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        return f"The user's text is too long for a message. Read all of it, in parts, and act on it: {path}"


def _in_words(ask: Ask) -> str:
    note = f"\n\nThey said: {ask.answer}" if ask.answer else ""
    if ask.kind == AskKind.PLAN and ask.allowed:
        return f"The operator approved your plan. Carry it out.{note}"
    if ask.kind == AskKind.PLAN:
        return f"The operator did not approve your plan. Revise it.{note}"
    if ask.kind == AskKind.QUESTION:
        return f"You asked: {ask.text}" + (note or "\n\nThe operator leaves it to you.")
    verdict = "allowed this. Make the same call again" if ask.allowed else "refused this. Carry on without it"
    return f"The operator {verdict}:\n\n{ask.text[:2000]}{note}"
