"""The official client over standard input and output."""

from sparetime.queue.drafts import Draft
from sparetime.scheduling.admission import Offer
from tests.agent_tasks.kit import over_stdio

CONTRACT = {
    "submit_task": "source_agent target_agent task_type summary description risk_level requires_approval"
    " priority context_refs ttl_days workflow_mode originating_task_id",
    "list_tasks": "target_agent source_agent status task_type include_archived limit",
    "get_task": "task_id",
    "update_task": "task_id status actor note output",
    "set_task_status": "task_id status actor note allow_override",
    "cancel_task": "task_id actor note",
    "quarantine_task": "task_id actor note",
    "restore_task": "task_id actor note",
    "park_task": "task_id",
    "unpark_task": "task_id status",
    "amend_task": "task_id amendment actor reason",
}


def test_over_stdio_the_launch_says_who_calls(world):
    with over_stdio(world, "--agent", "research") as research:
        listed = research.listed()
        for name, parameters in CONTRACT.items():
            assert set(parameters.split()) <= listed[name].input_schema["properties"].keys()
        id = research.submit(source_agent="sysadmin", requires_approval=True)
        assert research.get_task(task_id=id)["source_agent"] == "research"
        assert not research.set_task_status(task_id=id, status="approved", actor="operator")["ok"]
    with over_stdio(world, "--operator") as operator:
        assert operator.set_task_status(task_id=id, status="approved")["ok"]
    assert world.task(id).state == "pending"
    assert "cannot name an agent" in world.cli("mcp", "--agent", "operator", code=2).stderr


def test_a_stdio_server_inside_a_run_is_that_run_whatever_its_options(world):
    queue = world.core
    task = queue.intake.add(Draft(str(world.folder()), "Look", level="observer")).task
    queue.admission.admit(Offer("runner", on_reserve=True))
    with over_stdio(world, "--operator", env={"SPARETIME_TASK": str(task.id)}) as tools:
        id = tools.submit("developer")
        assert "Ask the operator" in tools.set_task_status(task_id=id, status="approved")["error"]
    assert (world.task(id).state, world.task(id).source) == ("proposed", "task-1")
