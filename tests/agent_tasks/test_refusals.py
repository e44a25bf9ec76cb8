"""How the MCP server says no."""

import uuid

import pytest
from mcp import MCPError, types

from sparetime.agent_tasks.mcp_tools import TOOLS
from sparetime.model.input_limits import LONGER, MAX_CHARACTERS


def test_only_the_refusals_that_older_clients_expect_as_results_are_not_marked_as_errors(research):
    def marked(tool, **arguments):
        assert getattr(research, tool)(**arguments)["ok"] is False
        return research.marked_as_error

    assert not marked("get_task", task_id=str(uuid.uuid4()))
    assert not marked("update_task", task_id="1", status="sleeping")
    assert marked("get_task")
    assert marked("list_tasks", limit="many")
    assert marked("queue_task", prompt=" ")

    with pytest.raises(MCPError, match="The tools are: queue_task") as unknown:
        research.delete_everything()
    assert unknown.value.code == types.INVALID_PARAMS


def test_every_argument_has_a_limit_and_takes_no_nul(research):
    for tool_name, tool in TOOLS.items():
        for name in tool.model_fields:
            call = getattr(research, tool_name)
            assert f"{name!r} holds a NUL" in call(**{name: "a\0"})["error"]
            if name not in LONGER:
                assert "the limit is 10,000" in call(**{name: "x" * (MAX_CHARACTERS + 1)})["error"]
