"""The tools as an MCP server, for any transport."""

import json
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from sparetime import __version__
from sparetime.agent_tasks.actions import TaskActions
from sparetime.agent_tasks.callers import Caller
from sparetime.agent_tasks.mcp_tools import TOOLS, GetTask, ListTasks, QueueTask, Report, SubmitTask, Tool
from sparetime.agent_tasks.projection import as_json
from sparetime.agent_tasks.rules import roster
from sparetime.agent_tasks.shape import Malformed
from sparetime.core import Queue
from sparetime.errors import Invalid, SparetimeError, Unavailable
from sparetime.machine import Machine

NAME = "task-queue"
PURPOSE = "A task queue: queue work for later, hand tasks to other agents, and report on your own."
Context = ServerRequestContext[Any, Any]


def build(
    queue: Queue,
    identify: Callable[[Context], Caller],
    tools: Mapping[str, type[Tool]] = TOOLS,
    name: str = NAME,
) -> Server[Any]:
    async def list_tools(context: Context, _: object) -> types.ListToolsResult:
        who = f"You are {identify(context).name}. {roster(queue.machine)}".strip()
        return types.ListToolsResult(tools=[_introducing(who, *each) for each in tools.items()])

    async def call_tool(context: Context, call: types.CallToolRequestParams) -> types.CallToolResult:
        actions = TaskActions(queue, identify(context))
        if not (tool := tools.get(call.name)):
            unknown = f"There is no tool {call.name[:40]!r}. The tools are: {', '.join(tools)}."
            raise MCPError(types.INVALID_PARAMS, unknown)
        return await anyio.to_thread.run_sync(_answer, actions, tool, call.arguments or {})

    return Server(
        name, version=__version__, instructions=PURPOSE, on_list_tools=list_tools, on_call_tool=call_tool
    )


def serve_stdio(queue: Queue, caller: Caller) -> None:
    server = build(queue, lambda _: caller)

    async def serve() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(serve)


def _answer(actions: TaskActions, tool: type[Tool], arguments: Mapping[str, Any]) -> types.CallToolResult:
    failed = False
    try:
        if actions.caller.task_id:
            actions.queue.store.runs.own(actions.caller.run_id)
        else:
            _reload_config(actions.queue.machine, tool)
        result = tool.read(arguments).call(actions)
    except SparetimeError as error:
        result, failed = {"ok": False, "error": str(error)}, _is_tool_error(tool, error)
    text = as_json(result)
    return types.CallToolResult(
        content=[types.TextContent(type="text", text=text)],
        structured_content={"result": json.loads(text)} if isinstance(result, list) else json.loads(text),
        is_error=failed,
    )


def _is_tool_error(tool: type[Tool], error: SparetimeError) -> bool:
    """MCP marks every failure. But task-queue-mcp's clients expect its refusals as ordinary results."""
    return tool in (QueueTask, Report) or isinstance(error, Malformed | Unavailable)


def _reload_config(machine: Machine, tool: type[Tool]) -> None:
    """A server may outlive many edits of the config. A mistake in it stops only the tools that add work."""
    try:
        machine.reload_config()
    except Invalid:
        if tool in (SubmitTask, QueueTask):
            raise


def _introducing(who: str, name: str, tool: type[Tool]) -> types.Tool:
    """A model cannot address a task, or find its own, without the names."""
    described = _described(name, tool)
    if tool not in (SubmitTask, ListTasks):
        return described
    return described.model_copy(update={"description": f"{described.description} {who}"})


@cache
def _described(name: str, tool: type[Tool]) -> types.Tool:
    schema = tool.model_json_schema()
    for part in (schema, *schema["properties"].values()):
        del part["title"]
    return types.Tool(
        name=name,
        description=schema.pop("description"),
        input_schema=schema,
        annotations=types.ToolAnnotations(read_only_hint=tool in (GetTask, ListTasks)),
    )
