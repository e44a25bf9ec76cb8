"""The diff is what would land on the base as it is now, and nothing else lands."""

import subprocess

import pytest

from sparetime.errors import Conflict
from sparetime.model.merge_style import MergeStyle
from sparetime.model.review import MergeRequest
from tests.landing.kit import finish, follow_up, running, shown, tracked
from tests.support.world import git


@pytest.mark.parametrize("style", MergeStyle)
def test_a_commit_that_was_dropped_from_the_base_does_not_come_back(world, core, shop, style):
    world.commit(shop, {"prod.env": "KEY=1\n"})
    id = finish(core, shop, {"a": "1"})
    git(shop, "reset", "--hard", "HEAD~1")

    assert shown(core, id) == ["a"]
    core.merges.merge(id, MergeRequest(style))

    assert tracked(shop) == ["README.md", "a"]
    assert "prod.env" not in git(shop, "log", "--name-only", "main")


def test_a_discarded_parent_stays_out_and_an_unmerged_one_is_named(world, core, shop):
    dropped, waiting = finish(core, shop, {"dropped": "1"}), finish(core, shop, {"waiting": "1"})
    child = finish(core, shop, {"child": "1"}, parents=[dropped, waiting])
    core.review.discard(dropped)

    diff = world.json("diff", child)
    assert ([file["path"] for file in diff["files"]], diff["waits_for"]) == (["child"], [str(waiting)])
    assert f"builds on task {waiting}" in world.cli("merge", child, code=1).stderr
    assert tracked(shop) == ["README.md"]

    assert [task["id"] for task in world.json("merge", child, waiting)] == [str(waiting), str(child)]
    assert tracked(shop) == ["README.md", "child", "waiting"]


def test_what_was_merged_from_the_base_is_not_the_tasks_own(world, core, shop):
    by_agent, by_user = finish(core, shop, {"a": "1"}), finish(core, shop, {"b": "1"})
    core.merges.merge(finish(core, shop, {"other": "1"}))
    core.steering.send(by_agent, "Merge main")
    with running(core, by_agent) as agent:
        assert "Already up to date" not in agent.git("merge", "main")
    git(shop, "switch", f"sparetime/{by_user}")
    git(shop, "merge", "main")
    git(shop, "switch", "main")

    assert (shown(core, by_agent), shown(core, by_user)) == (["a"], ["b"])
    assert [row["files_changed"] for row in map(core.views.task, core.merges.in_review())] == [1, 1]


@pytest.mark.parametrize(
    ("attributes", "setting", "theirs"),
    [
        ("NEWS merge=union", (), "main\none\n2\n3\n4\n"),
        ("NEWS merge=ours", ("merge.ours.driver", "true"), "main\none\n2\n3\n4\n"),
        ("NEWS -merge", (), "one\n2\n3\n4\nmain\n"),
        ("NEWS binary", (), "one\n2\n3\n4\nmain\n"),
        ("[attr]log merge=union\ndocs/* log", (), "main\none\n2\n3\n4\n"),
    ],
)
def test_attributes_give_the_result_that_git_gives(world, core, attributes, setting, theirs):
    name = "docs/NEWS"
    shop = world.repo(files={".gitattributes": attributes + "\n", name: "one\n2\n3\n4\n"})
    git(shop, "config", *setting or ("user.name", "Test"))
    id = finish(core, shop, {name: "task\none\n2\n3\n4\n"})
    world.commit(shop, {name: theirs})
    git(shop, "switch", "--detach")
    try:
        git(shop, "merge", f"sparetime/{id}")
    except AssertionError:
        git(shop, "merge", "--abort")
        with pytest.raises(Conflict, match="conflicts with main in docs/NEWS"):
            core.merges.merge(id)
    else:
        core.merges.merge(id)
        assert git(shop, "rev-parse", "main^{tree}") == git(shop, "rev-parse", "HEAD^{tree}")


def test_since_shows_only_what_the_task_changed_after_a_review(world, core, shop):
    id = finish(core, shop, {"a": "1\n", "b": "1\n"})
    reviewed = world.task(id).workspace.tip
    world.commit(shop, {"elsewhere": "1"})
    core.steering.send(id, "Merge main, and change b")
    with running(core, id) as agent:
        agent.git("merge", "main")
        agent.write({"b": "2\n"})

    assert (shown(core, id), shown(core, id, since=reviewed)) == (["a", "b"], ["b"])
    assert core.diffs.patch(world.task(id), since=reviewed).text.endswith("-1\n+2\n")


def test_work_that_changed_since_it_was_reviewed_does_not_land(world, core, shop):
    id = finish(core, shop, {"a": "1"})
    reviewed = world.json("diff", id)["tip"]
    follow_up(core, id, {"b": "1"})
    with pytest.raises(Conflict, match="changed since you looked"):
        core.merges.merge(id, MergeRequest(tip=reviewed))


def test_a_piped_diff_applies_byte_for_byte(world, core, shop):
    latin = "café\r\n".encode("latin-1")
    finish(core, shop, {"menu.txt": latin})
    pipeline = "sparetime diff 1 | git apply --whitespace=nowarn"
    subprocess.run(pipeline, shell=True, cwd=shop, env=world.env, check=True)
    assert (shop / "menu.txt").read_bytes() == latin
