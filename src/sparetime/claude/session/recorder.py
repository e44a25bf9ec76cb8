"""Stores what Claude Code says as it streams: the transcript, tokens and cost."""

import time
from collections.abc import Mapping
from typing import Any

from sparetime.claude.process import Frame
from sparetime.claude.session.live_run import LiveRun
from sparetime.store.tables.partial_replies import PartialReplies

# Claude Code's own transcript keeps the rest.
LONGEST_TOOL_OUTPUT = 200_000
# A reply that is written faster than this is stored only once, when it is whole.
PARTIAL_EVERY_SECONDS = 0.2
LONGEST_PARTIAL = 20_000
COUNTED = ("input_tokens", "cache_creation_input_tokens", "output_tokens")


class Recorder:
    def __init__(self, live: LiveRun) -> None:
        self._live = live
        self._replies: dict[str, int] = {}  # tokens by reply in this turn; a reply comes in several frames
        self.tools_running: set[str] = set()
        self._partials = PartialReplies(live.store.db)
        self._written = ""  # of the text that the agent is writing
        self._store_at = 0.0

    def partial_reply(self, frame: Frame) -> None:
        """Stores the text that the agent is writing, a few times a second. A subagent's is left out."""
        event, now = frame.get("event") or {}, time.monotonic()
        if frame.get("parent_tool_use_id"):
            return
        if event.get("type") == "content_block_start":
            self._written, self._store_at = "", now + PARTIAL_EVERY_SECONDS
        elif (more := (event.get("delta") or {}).get("text")) and len(self._written) < LONGEST_PARTIAL:
            self._written += more
            if now >= self._store_at:
                self._store_at = now + PARTIAL_EVERY_SECONDS
                with self._live.store.runs.owning(self._live.run.id) as run:
                    self._partials.set(run, self._live.store.db.mask(self._written))

    def reply(self, frame: Frame) -> None:
        message, origin = frame.get("message") or {}, {"parent": frame.get("parent_tool_use_id")}
        with self._live.store.write():
            if not origin["parent"]:
                self._partials.clear(self._live.run)
            for block in _blocks(message):
                kind = block.get("type")
                if kind == "tool_use":
                    self.tools_running.add(block["id"])
                    self._live.note(
                        "tool", id=block["id"], name=block["name"], input=block["input"], **origin
                    )
                elif kind in ("text", "thinking") and block.get(kind):
                    kind_shown = "error" if frame.get("error") else kind
                    self._live.note(kind_shown, text=block[kind], uuid=frame.get("uuid"), **origin)
            tokens, reply = tokens_in(message.get("usage")), str(message.get("id"))
            self._spend(max(0, tokens - self._replies.get(reply, 0)))
            self._replies[reply] = max(tokens, self._replies.get(reply, 0))

    def tool_results(self, frame: Frame) -> None:
        for block in _blocks(frame.get("message") or {}):
            if block.get("type") == "tool_result":
                self.tools_running.discard(block["tool_use_id"])
                text = "\n".join(part.get("text", f"[{part.get('type')}]") for part in _blocks(block))
                if (over := len(text) - LONGEST_TOOL_OUTPUT) > 0:
                    text = f"{text[:LONGEST_TOOL_OUTPUT]}\n[{over:,} more characters]"
                ruling = _ruling_on(frame, block["tool_use_id"])
                self._live.note(
                    "tool_result",
                    id=block["tool_use_id"],
                    # Claude Code words a refusal as if a hook had failed.
                    text=text.removeprefix((ruling.get("hook_framing") or {}).get("lead", "")),
                    refused=ruling.get("decision") == "reject" or None,
                    answers=_answers(frame),
                    is_error=bool(block.get("is_error")),
                    parent=frame.get("parent_tool_use_id"),
                )

    def system(self, frame: Frame) -> None:
        if frame.get("subtype") == "api_retry":
            self._live.note(
                "notice", text=f"The request failed ({frame.get('error')}); Claude Code tries again."
            )
        elif frame.get("subtype") == "compact_boundary":
            about = frame.get("compact_metadata") or {}
            self._live.note("compact", trigger=about.get("trigger"), pre_tokens=about.get("pre_tokens"))

    def result(self, frame: Frame) -> None:
        """A turn's totals settle what its replies could only estimate."""
        self._spend(
            max(0, tokens_in(frame.get("usage")) - sum(self._replies.values())), frame.get("total_cost_usd")
        )
        self._replies.clear()

    def _spend(self, tokens: int, session_usd: float | None = None) -> None:
        with self._live.store.runs.owning(self._live.run.id) as run:
            task = self._live.store.tasks.get(run.task_id)
            total = session_usd or task.conversation.session_usd
            # The total runs on across resumes, but starts again after a kill that left it unsaved.
            usd = total - task.conversation.session_usd if total >= task.conversation.session_usd else total
            self._live.spend(tokens, usd, session_usd=total)


def _blocks(message: Mapping[str, Any]) -> list[dict[str, Any]]:
    content = message.get("content") or []
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _ruling_on(frame: Frame, call_id: str) -> Mapping[str, Any]:
    """Whether Claude Code made the call, and if not, who refused it."""
    about = (each for each in frame.get("tool_result_meta") or () if each.get("id") == call_id)
    return next((each.get("permission_decision") or {} for each in about), {})


def _answers(frame: Frame) -> dict[str, str] | None:
    """By question, if this is the result of asking the operator."""
    result = frame.get("tool_use_result")
    if not (isinstance(result, dict) and "questions" in result and isinstance(result.get("answers"), dict)):
        return None
    return {question: str(answer) for question, answer in result["answers"].items()}


def tokens_in(usage: Mapping[str, Any] | None) -> int:
    return sum(int((usage or {}).get(name) or 0) for name in COUNTED)
