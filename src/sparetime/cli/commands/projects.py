"""Commands for a project's .agent/ folder and the context that is compiled from it."""

import os
import time

from sparetime.checks.proposal import propose_check
from sparetime.cli.command import ID, JSON, argument, command
from sparetime.cli.output import report
from sparetime.context.claude_md import write_block
from sparetime.context.compiler import Assignment, compile_context
from sparetime.context.layout import SETTINGS
from sparetime.context.scaffold import scaffold
from sparetime.core import Queue
from sparetime.machine import Machine
from sparetime.queue.drafts import existing_folder
from sparetime.sandbox.levels import capabilities

DIR = argument("dir", "the project's folder")


@command(DIR, JSON)
def init(dir: str, as_json: bool) -> None:
    """Create the project's .agent/ folder, with the check that its files suggest. Nothing is overwritten."""
    folder = existing_folder(dir)
    check = propose_check(folder)
    made = scaffold(folder, check)
    is_written = check and dict(made)[SETTINGS]
    lines = [f"  {'created' if created else 'exists (skipping)'}: {name}" for name, created in made]
    lines += [
        "\nNext steps:",
        f"  1. Describe the project and its rules in {folder / '.agent'}.",
        f"  2. Its check is `{check}`. Change that in sparetime.toml there if it is wrong."
        if is_written
        else "  2. Name its check and setup commands in sparetime.toml there.",
        f'  3. sparetime add {dir} "your first task"',
    ]
    report([{"name": name, "created": created} for name, created in made], "\n".join(lines), as_json)


@command(ID, JSON)
def context(id: str, as_json: bool) -> None:
    """Print the context that a task would start with now."""
    queue = Queue()
    text = queue.memory.context_of(queue.store.tasks.get(id))
    report({"context": text}, text, as_json)


@command(DIR, argument("-l --level", "default: craftsman", default="craftsman", type=str.lower), JSON)
def compile_(dir: str, level: str, as_json: bool) -> None:
    """Write the project's context into a marked block of CLAUDE.md, for your own sessions."""
    machine = Machine(os.environ)
    machine.require_config()
    folder, allowed = existing_folder(dir), capabilities(machine.config.levels, level)
    path = write_block(
        folder, compile_context(folder, Assignment("[daytime-session]", level, allowed), time.time())
    )
    report({"path": str(path)}, f"CLAUDE.md written to {path}", as_json)
