"""A conversation as pages know it: one entry for each prompt, and one for all that answered it."""

import json
from collections.abc import Iterable
from typing import Any

from sparetime.model.history import Entry

Turn = dict[str, Any]


def turns_of(entries: Iterable[Entry]) -> list[Turn]:
    turns: list[Turn] = []
    calls: dict[str, Turn] = {}
    for _, _, at, kind, data in entries:
        if kind == "prompt":
            turns.append({"role": "user", "text": data["text"], "uuid": data.get("uuid", ""), "ts": at})
        elif kind == "compact":
            turns.append(
                {"role": "compact", "text": "The conversation was compacted.", "uuid": "", "ts": at} | data
            )
        elif kind == "error" and "parent" not in data:
            turns.append({"role": "error", "text": data["text"]})
        elif kind == "tool_result":
            if call := calls.get(data["id"]):
                call.update(output=data["text"], status="error" if data["is_error"] else "ok")
        else:
            segment = _segment(kind, data)
            if kind == "tool":
                calls[data["id"]] = segment
            if parent := calls.get(data.get("parent", "")):
                parent.setdefault("children", []).append(segment)
            else:
                _add_to_reply(turns, segment, data)
    return turns


def as_markdown(title: str, turns: Iterable[Turn]) -> str:
    headings = {"user": "You", "assistant": "Claude", "error": "Error", "compact": "Compacted"}
    parts = [f"## {headings[turn['role']]}\n\n{turn['text']}" for turn in turns if turn["text"]]
    return "\n\n".join([f"# {title}", *parts]) + "\n"


def as_json(turns: list[Turn], **about: str) -> str:
    return json.dumps({**about, "backend": "claude", "turns": turns}, indent=2) + "\n"


def _segment(kind: str, data: dict[str, Any]) -> Turn:
    if kind in ("text", "thinking"):
        return {"kind": kind, "text": data["text"]}
    if kind == "tool":
        call = {name: data[name] for name in ("id", "name", "input")}
        return {"kind": "tool", **call, "status": "running", "output": "", "images": []}
    failed = kind == "error" or data.get("exit_code")
    return {"kind": "notice", "text": data["text"], "status": "error" if failed else "ok"}


def _add_to_reply(turns: list[Turn], segment: Turn, data: dict[str, Any]) -> None:
    if not turns or turns[-1]["role"] != "assistant":
        turns.append({"role": "assistant", "text": "", "segments": []})
    reply = turns[-1]
    reply["segments"].append(segment)
    if segment["kind"] == "text":
        reply.update(text=f"{reply['text']}\n\n{data['text']}".lstrip("\n"), uuid=data.get("uuid", ""))
    if data.get("interrupted"):
        reply["stopped"] = True
