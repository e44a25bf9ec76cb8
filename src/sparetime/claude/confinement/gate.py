"""Decides each tool call: allow what the level covers, ask what an operator may grant, deny the rest."""

import os
import re
import shlex
from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from sparetime.claude.confinement import file_tools, own_files, programs
from sparetime.claude.confinement.settings import WITHHELD_TOOLS
from sparetime.sandbox import commands
from sparetime.sandbox.bounds import Bounds
from sparetime.sandbox.commands import Words
from sparetime.sandbox.network import matches, reaches
from sparetime.sandbox.push import push_command, pushes_only
from sparetime.sandbox.repository import own_branch
from sparetime.sandbox.verdict import Verdict

Input = Mapping[str, Any]

_READERS = {"Read": "file_path", "Grep": "path", "Glob": "path", "LSP": "filePath"}
_WRITERS = {
    "Write": "file_path",
    "Edit": "file_path",
    "MultiEdit": "file_path",
    "NotebookEdit": "notebook_path",
}
_SUBAGENTS = ("Agent", "Task")
# These act on the conversation alone. The calls of a subagent or a skill come to the gate one by one.
_INWARD = {
    *("ToolSearch", "Skill", "TodoWrite", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate", "TaskOutput"),
    *("TaskStop", "EnterPlanMode", "ReportFindings", "StructuredOutput", *_SUBAGENTS),
}
# These only read, and no file that they could be told to.
_LOOKING = ("ListMcpResourcesTool", "ReadMcpResourceTool", "ReadMcpResourceDirTool", "WaitForMcpServers")
_OUTSIDE = "If allowed, it runs outside the sandbox."


def judge(bounds: Bounds, tool: str, input: Input) -> Verdict:
    if tool == "Bash":
        return _judge_command(bounds, input)
    if tool in _READERS or tool in _WRITERS:
        return _judge_file(bounds, tool, input)
    if tool == "SandboxNetworkAccess":
        return judge_host(bounds, str(input.get("host", "")), input.get("port"))
    if tool == "WebFetch":
        return _judge_url(bounds, str(input.get("url", "")))
    if tool == "WebSearch":
        return (
            Verdict("allow")
            if bounds.may("net_full")
            else Verdict("ask", "This task may not search the web.")
        )
    if tool in WITHHELD_TOOLS or (tool in _SUBAGENTS and input.get("isolation")):
        return Verdict("deny", "A task works in its own workspace and starts nothing that outlives its run.")
    if tool in ("Skill", *_SUBAGENTS) and _brings_direct_hook(bounds, input):
        return Verdict(
            "deny", "It has a hook with `args`, which would run outside the sandbox. Do without it."
        )
    if tool in _INWARD or tool in _LOOKING:
        return Verdict("allow")
    if tool.startswith("mcp__"):
        return Verdict("ask", "An MCP server's tool runs outside the sandbox.")
    return Verdict("ask", f"No level covers the tool {tool}.")


def changes_nothing(tool: str, input: Input, bounds: Bounds | None = None) -> bool:
    """Whether a call only looks. Writing the plan counts as looking; `bounds` say where the plan is."""
    if tool == "Bash":
        return not input.get("dangerouslyDisableSandbox") and commands.only_reads(
            str(input.get("command", ""))
        )
    if tool in _WRITERS:
        return bounds is not None and file_tools.is_plan(
            bounds, file_tools.absolute(bounds, str(input.get(_WRITERS[tool])))
        )
    return tool in _READERS or tool in _INWARD or tool in ("WebFetch", "WebSearch", *_LOOKING)


def _brings_direct_hook(bounds: Bounds, input: Input) -> bool:
    name = input.get("skill") or input.get("subagent_type") or "general-purpose"
    home = own_files.claude_home(bounds)
    return bounds.own_sandbox and programs.brings_direct_hook(home, bounds.root, str(name))


def _judge_file(bounds: Bounds, tool: str, input: Input) -> Verdict:
    key = (_READERS | _WRITERS)[tool]
    searching = tool in ("Grep", "Glob")
    spelling = input.get(key) or (str(bounds.cwd) if searching else None)
    if not isinstance(spelling, str) or "\0" in spelling:
        return Verdict("deny", f"{tool} needs a path in {key}.")
    path = reach = file_tools.on_disk(bounds, file_tools.absolute(bounds, spelling), tool in _WRITERS)
    if tool == "Glob":
        pattern = str(input.get("pattern", "")).strip()
        fixed = os.path.dirname(re.split(r"[*?\[{]", pattern)[0])
        if re.search(r"\.\.|[{,][/~]|\0", pattern[len(fixed) :]):
            return Verdict(
                "deny", "Give the folder to search as the path, and a pattern that stays inside it."
            )
        reach = file_tools.absolute(bounds, fixed if fixed.startswith("~") else os.path.join(path, fixed))
    verdict = (
        file_tools.judge_write(bounds, path)
        if tool in _WRITERS
        else file_tools.judge_read(bounds, reach, searching)
    )
    # Claude Code would resolve a relative path against the shell's current folder, which may have moved.
    return verdict if path == input.get(key) else replace(verdict, input={**input, key: path})


def _judge_command(bounds: Bounds, input: Input) -> Verdict:
    line = input.get("command")
    if not isinstance(line, str):
        return Verdict("deny", "Bash needs a command.")
    if not bounds.sandboxed:
        return Verdict("ask", "This machine has no sandbox. If allowed, the command runs unconfined.")
    if bounds.may("git_push") and _is_our_push(bounds, line):
        return Verdict("allow")
    parts = commands.simple_commands(line)
    if pushes := [call for call in map(commands.git_call, parts) if call[:1] == ["push"]]:
        return _judge_push(bounds, input, parts, pushes)
    return _judge_confined(bounds, input, parts)


def _judge_confined(bounds: Bounds, input: Input, parts: list[Words]) -> Verdict:
    if input.get("dangerouslyDisableSandbox"):
        return Verdict("ask", "The command asks to run outside the sandbox.")
    if any(map(commands.writes_git, parts)) and not bounds.shell_commits:
        outside = {**input, "dangerouslyDisableSandbox": True}
        return Verdict("ask", f"This task may not stage or commit. {_OUTSIDE}", outside)
    if not bounds.may("run_shell") and not bounds.may("run_shell_readonly"):
        return Verdict("ask", "This task may not run shell commands.")
    if not bounds.may("read_files"):
        return Verdict("ask", "This task may not read files, and a shell command can.")
    if bounds.shell_writes and not bounds.may("delete_files") and any(map(commands.deletes, parts)):
        return Verdict("ask", "This task may not delete files.")
    return Verdict("allow")


def _judge_push(bounds: Bounds, input: Input, parts: list[Words], pushes: list[Words]) -> Verdict:
    branch = own_branch(bounds)
    outside = {**input, "dangerouslyDisableSandbox": True}
    if not branch or not all(pushes_only(call, branch) for call in pushes):
        what = "push only its own branch, to origin" if bounds.may("git_push") else "not push"
        return Verdict("ask", f"This task may {what}. {_OUTSIDE}", outside)
    moves = (["cd", str(bounds.root)], ["cd", str(bounds.cwd)])
    if [words for words in parts if words not in moves] == [["git", *pushes[0]]]:
        push = outside | {"command": push_command(bounds, branch)}
        if bounds.may("git_push"):
            return Verdict("allow", input=push)
        return Verdict("ask", f"This task may not push. If allowed, {branch} goes to origin.", push)
    if not bounds.may("git_push"):
        return Verdict("ask", f"This task may not push. {_OUTSIDE}", outside)
    # The rest of the line must stay in the sandbox, where a push needs the network and the user's keys.
    advice = f"Run the push as a command of its own: git push origin {branch}"
    if not bounds.may("net_full", "run_deploy_scripts"):
        return Verdict("deny", advice)
    verdict = _judge_confined(bounds, input, parts)
    if verdict.decision != "allow" or advice in input["command"]:
        return verdict
    hint = shlex.quote(f"If it was the push that failed: {advice}")
    return Verdict(
        "allow", input={**input, "command": f"{{ {input['command']}\n}} || {{ echo {hint}; false; }}"}
    )


def _is_our_push(bounds: Bounds, line: str) -> bool:
    """Claude Code may put a rewritten call to the gate a second time."""
    branch = own_branch(bounds) if line.startswith("/usr/bin/env PATH=") else None
    return branch is not None and line == push_command(bounds, branch)


def _judge_url(bounds: Bounds, url: str) -> Verdict:
    try:
        parts = urlsplit(url)
        port = parts.port or (443 if parts.scheme == "https" else 80)
    except ValueError:
        parts = None
    # Parsers disagree on where the host ends when a URL has a backslash or a user name.
    if (
        not parts
        or parts.scheme not in ("http", "https")
        or not parts.hostname
        or re.search(r"[\\@]", parts.netloc)
    ):
        return Verdict("deny", "WebFetch needs a plain http or https address.")
    return judge_host(bounds, parts.hostname, port)


def judge_host(bounds: Bounds, host: str, port: int | None) -> Verdict:
    if port in bounds.server_ports:
        return Verdict("deny", "Sparetime's own server is closed to agents.")
    if matches(own_files.denied_domains(bounds), host, port):
        return Verdict("deny", f"The user's Claude Code settings deny {host}.")
    if reaches(bounds, host, port):
        return Verdict("allow")
    return Verdict("ask", f"{host} is not among the hosts that this task may reach.")
