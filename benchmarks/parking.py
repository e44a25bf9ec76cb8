"""How often the work in Claude Code transcripts would have parked, as a task at the default level.

python -m benchmarks.parking FOLDER     every *.jsonl below it, such as ~/.claude/projects

A stretch is all that an agent did between two prompts, if it edited a file. Each of its calls is put to the
gate, with the transcript's folder standing for the workspace. Nothing in a transcript is run.
"""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

from sparetime.claude.confinement.gate import judge
from sparetime.claude.session.going_without import can_go_without
from sparetime.claude.tool_calls import OUR_PREFIX
from sparetime.sandbox.bounds import Bounds
from sparetime.sandbox.levels import LEVELS

EDITS = {"Edit", "MultiEdit", "Write", "NotebookEdit"}
PLANS = {"EnterPlanMode", "ExitPlanMode"}  # outside plan mode the agent is told to carry on


def stretches(transcript, workspace):
    """The calls of each, as pairs of tool and input."""
    calls, project = [], None
    for line in transcript.read_text(errors="replace").splitlines():
        try:
            project = project or json.loads(line).get("cwd")
            record = json.loads(line.replace(project, str(workspace)) if project else line)
            content = record["message"]["content"]
        except (ValueError, LookupError, TypeError, AttributeError):
            continue
        blocks = content if isinstance(content, list) else [{"type": "text"}]
        is_prompt = record.get("type") == "user" and all(each["type"] != "tool_result" for each in blocks)
        if is_prompt and not record.get("isMeta") and not record.get("isSidechain"):
            yield calls
            calls = []
        calls += [(each["name"], each["input"]) for each in blocks if each["type"] == "tool_use"]
    yield calls


def fate(bounds, tool, input):
    if tool == "AskUserQuestion":
        return "parks"
    if tool in PLANS or tool.startswith(OUR_PREFIX) or judge(bounds, tool, input).decision != "ask":
        return "goes on"
    return "goes without" if can_go_without(tool, input) else "parks"


def replay(folder):
    """How many stretches met each fate, and at which tool the parked ones stopped."""
    fates, stops = Counter(), Counter()
    with tempfile.TemporaryDirectory() as temporary:
        work, project, scratch, home = (
            Path(temporary, name) for name in ("work", "project", "scratch", "home")
        )
        for each in (work, project, scratch, home):
            each.mkdir()
        bounds = Bounds(
            capabilities=LEVELS["craftsman"],
            root=work,
            cwd=work,
            branch="sparetime/1",
            project=project,
            scratch=scratch,
            env={"HOME": str(home), "PATH": "/usr/bin:/bin"},
            sandboxed=True,
        )
        for calls in (calls for file in sorted(folder.rglob("*.jsonl")) for calls in stretches(file, work)):
            if EDITS & {tool for tool, _ in calls}:
                met = {fate(bounds, tool, input): tool for tool, input in reversed(calls)}
                fates[next(name for name in ("parks", "goes without", "goes on") if name in met)] += 1
                stops.update([met["parks"]] if "parks" in met else [])
    return fates, stops


if __name__ == "__main__":
    fates, stops = replay(Path(sys.argv[1]).expanduser())
    print(f"{fates.total()} stretches of editing")
    for name, count in fates.most_common():
        print(f"{count:6} {count / fates.total():6.1%}  {name}")
    for tool, count in stops.most_common():
        print(f"{count:6} parked at {tool}")
