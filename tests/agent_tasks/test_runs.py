"""The tools of our own runs: bound to their task, and unable to feed themselves or to outgrow their level."""

import json

import pytest

from sparetime.agent_tasks.rules import MAX_CHILDREN, MAX_DEPTH
from sparetime.model.actor import RUNNER
from sparetime.model.transitions import Transition
from sparetime.queue.drafts import Draft
from sparetime.runner.context import runner_context
from sparetime.scheduling.admission import Offer
from tests.agent_tasks.kit import connected, one_database


def running(queue, key):
    """Admits the task as a runner would, and returns the tools that its agent gets."""
    run = queue.admission.admit(Offer("runner", queue.store.tasks.get(key).id, on_reserve=True))
    tools = runner_context(queue, mark="test", patient=False).tools
    return connected(tools(queue.store.tasks.get(key), run.id))


def finish(queue, key):
    with queue.store.write():
        queue.store.runs.end(queue.store.runs.current(queue.store.tasks.get(key).id).id, "finish", None)
        queue.store.tasks.transition(key, Transition.FINISH, RUNNER)


def test_runs_stop_at_the_limits_of_depth_and_fan_out(queue, world):
    key = queue.intake.add(Draft(str(world.folder()), "Breed")).task.id
    for _ in range(MAX_DEPTH):
        with running(queue, key) as tools:
            children = [tools.queue_task(prompt="Breed")["task_id"] for _ in range(MAX_CHILDREN - 1)]
            tools.cancel_task(task_id=tools.submit("auto"))
            assert f"may queue {MAX_CHILDREN} others" in tools.queue_task(prompt="Breed")["error"]
            assert (
                tools.get_task(task_id=children[0])["payload"]["originating_task_id"]
                == queue.store.tasks.get(key).uuid
            )
        finish(queue, key)
        key = children[0]
    with running(queue, key) as tools:
        assert f"{MAX_DEPTH} deep" in tools.queue_task(prompt="Breed")["error"]


@pytest.mark.parametrize(
    ("settings", "arguments", "why"),
    [
        ({"dry_run": True}, {}, "a dry run"),
        ({"mode": "plan"}, {}, "a plan that is not approved"),
        ({"level": "observer"}, {"level": "craftsman"}, "write_files"),
        ({}, {"now": True}, "would run now"),
        ({}, {"dir": "../developer"}, "outside the folder"),
        ({}, {"target_agent": "developer"}, "outside the folder"),
        ({"remove_caps": ["delete_files"]}, {"target_agent": "developer"}, "delete_files"),
    ],
)
def test_a_run_cannot_get_more_done_through_a_child(world, settings, arguments, why):
    queue = world.core
    with running(queue, queue.intake.add(Draft(str(world.folder()), "Try", **settings)).task.id) as tools:
        if "target_agent" in arguments:
            tools.submit(arguments["target_agent"], workflow_mode="auto")
        else:
            tools.queue_task(prompt="Do it for me", **arguments)
    assert world.task(2).state == "proposed"
    assert why in world.task(2).detail


def test_a_child_keeps_its_parents_limits(world):
    queue = world.core
    limits = {"level": "observer", "remove_caps": ["git_read"], "mode": "ask", "max_usd": 2.0}
    with running(
        queue, queue.intake.add(Draft(str(world.folder()), "Look", **limits), may_ask=False).task.id
    ) as tools:
        child = queue.store.tasks.get(tools.queue_task(prompt="Look again")["task_id"])
    assert (child.state, child.level, child.remove_caps) == ("pending", "observer", "git_read")
    assert (child.mode, child.max_usd, child.may_ask) == ("ask", 2, False)


@one_database
def test_a_run_touches_no_other_task_and_nothing_once_it_is_over(queue, world):
    mine, other = (queue.intake.add(Draft(str(world.folder()), text)).task for text in ("Mine", "Other"))
    with running(queue, mine.id) as tools:
        assert not {"set_task_status", "quarantine_task", "restore_task"} & tools.listed().keys()
        for status in ("in-progress", "failed"):
            assert "may not take on another" in tools.update_task(task_id=other.uuid, status=status)["error"]
        assert not tools.cancel_task(task_id=other.uuid)["ok"]
        assert not tools.park_task(task_id=other.uuid)["ok"]
        assert tools.update_task(task_id=mine.uuid, status="failed", note="No luck")["ok"]
        assert queue.store.tasks.get(mine.id).state == "running"
        assert json.loads(queue.store.tasks.get(mine.id).conversation.report)["outcome"] == "failed"
        finish(queue, mine.id)
        assert "no longer has task" in tools.queue_task(prompt="One more")["error"]
