"""`queue_task` with a goal and its steps."""

from tests.agent_tasks.kit import in_process


def test_a_goal_becomes_ordered_tasks_with_the_projects_defaults_or_none(world):
    shop = world.repo(
        files={".agent/sparetime.toml": 'level = "deployer"\nmodel = "haiku"\nsecond_opinion = true'}
    )
    steps = [{"prompt": "Add the table"}, {"prompt": "Add the routes", "title": "Routes"}]
    with in_process(world.core, "research", cwd=shop) as tools:
        assert tools.queue_task(prompt="Coupons", tasks=[*steps, {"prompt": " "}])["ok"] is False
        assert world.store.tasks.find(1) is None
        told = tools.queue_task(prompt="Let buyers use coupons", tasks=steps)

    assert [(each["number"], each["status"]) for each in told["tasks"]] == [(1, "approved"), (2, "approved")]
    first, second = world.task(1), world.task(2)
    assert (first.title, second.title) == ("Add the table", "Routes")
    assert second.prompt.endswith("Let buyers use coupons")
    assert [parent.id for parent in world.store.dependencies.parents(2)] == [1]
    assert (second.level, second.model, second.second_opinion) == ("craftsman", "haiku", 1)
