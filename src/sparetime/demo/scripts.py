"""Writes scripts for the scripted model: a prompt that carries the model's own replies."""

import json
from typing import Any

Step = dict[str, Any]


def script(*steps: Step, about: str = "Follow the script") -> str:
    return f"{about}\n\nSCRIPT:{json.dumps(steps)}"


def say(text: str, **more: Any) -> Step:
    return {"text": text, **more}


def call(tool: str, **input: Any) -> Step:
    return {"tool": tool, "input": input}


def bash(command: str, **more: Any) -> Step:
    return call("Bash", command=command, **more)


def write(path: object, content: str) -> Step:
    return call("Write", file_path=str(path), content=content)


def report(summary: str, outcome: str = "done", **lists: list[str]) -> Step:
    return call("mcp__sparetime__report", outcome=outcome, summary=summary, **lists)


def verdict(summary: str, *findings: tuple[str, int, str], **more: Any) -> Step:
    """A reviewer's answer. A finding is a path, a line and a text."""
    listed = [dict(zip(("path", "line", "text"), finding, strict=True)) for finding in findings]
    return call("StructuredOutput", summary=summary, findings=listed, **more)
