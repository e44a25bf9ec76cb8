"""What lists say of a task in review: its conflicts, or that it was merged by hand."""

import pytest

from sparetime.landing.watch import FEW
from tests.landing.kit import finish, follow_up, shown, tracked
from tests.support.world import git, until


def outlook(core, id):
    core.watch.catch_up()
    return core.store.reviews.get(id).outlook.in_words("main")


def test_conflicts_with_the_base_and_between_tasks_are_told_beforehand(world, core):
    lines = "".join(f"{number}\n" for number in range(20))
    shop = world.repo(files={"README.md": "# Shop\n", "list": lines})
    for files in ({"README.md": "task\n"}, {"list": f"a\n{lines}"}, {"list": f"b\n{lines}"}):
        finish(core, shop, files)
    finish(core, shop, {"list": f"{lines}far from the others\n"})
    world.commit(shop, {"README.md": "main\n"})

    rows = {line.split()[0]: line for line in world.cli("ls").stdout.splitlines()}
    assert "conflicts with its base in README.md" in rows["1"]
    assert ("with task 3" in rows["2"], "with task 2" in rows["3"], "conflicts" in rows["4"]) == (1, 1, 0)
    assert "Next: sparetime update 1" in world.cli("show", 1).stdout
    assert "conflicts with main in README.md" in world.cli("digest").stdout

    core.steering.send(1, "Sent by mistake")
    core.steering.cancel(1)
    assert outlook(core, 1) == "conflicts with main in README.md"
    git(shop, "reset", "--hard", "HEAD~1")
    core.merges.merge(2)
    assert [outlook(core, id) for id in (1, 3, 4)] == ["", "conflicts with main in list", ""]


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"src/new": "1"}, ("mv", "src", "lib")),
        ({"notes/today": "1"}, ("mv", "README.md", "notes")),
        ({"README.md": "2"}, ("rm", "README.md")),
    ],
)
def test_a_conflict_over_a_name_is_told_too(world, core, files, command):
    shop = world.repo(files={"README.md": "1", "src/old": "old"})
    id = finish(core, shop, files)
    git(shop, *command)
    git(shop, "commit", "--message", "Tidy")
    assert outlook(core, id).startswith("conflicts with main in ")


def test_a_list_does_not_wait_for_the_marks_of_many_tasks(world, core, shop):
    for number in range(FEW + 1):
        finish(core, shop, {str(number): "task\n"})
    world.commit(shop, {"0": "main\n"})

    assert "being worked out" in world.cli("ls").stderr

    assert until(lambda: core.store.reviews.get(1).outlook.conflicts) == ["0"]
    until(lambda: not world.cli("ls").stderr)


@pytest.mark.parametrize(
    "commands",
    [
        ["merge --no-edit sparetime/1"],
        ["merge --no-edit sparetime/1", "branch --delete sparetime/1"],
        ["merge --squash sparetime/1", "commit --message Squashed"],
        ["cherry-pick main..sparetime/1"],
    ],
)
def test_work_that_was_merged_by_hand_reads_as_merged_and_can_be_undone(world, core, shop, commands):
    finish(core, shop, {"a": "1\n"})
    follow_up(core, 1, {"b": "1\n"})
    other = finish(core, shop, {"c": "1\n"})
    world.commit(shop, {"later": "1"})
    for command in commands:
        git(shop, *command.split())

    assert [row["id"] for row in world.json("ls", "--review")] == [str(other)]
    assert (world.task(1).reason, shown(core, 1)) == ("merged", ["a", "b"])
    core.review.undo(1)
    assert tracked(shop) == ["README.md", "later"]


def test_a_task_does_not_wait_for_a_parent_that_was_just_merged_by_hand(world, core, shop):
    child = finish(core, shop, {"b": "1\n"}, parents=[finish(core, shop, {"a": "1\n"})])
    git(shop, "merge", "--squash", "sparetime/1")
    git(shop, "commit", "--message", "Squashed")
    core.merges.merge(child)
    assert (world.task(1).merged, tracked(shop)) == (True, ["README.md", "a", "b"])


def test_a_squash_on_the_remote_reads_as_merged_after_a_fetch(world, core):
    upstream = world.repo("upstream")
    git(world.root, "clone", upstream, "shop")
    id = finish(core, world.root / "shop", {"a": "1\n"})
    world.commit(upstream, {"a": "1\n"})
    world.commit(upstream, {"a": "changed since\n"})
    git(world.root / "shop", "fetch")
    assert world.json("show", id)["landing"]["commit"] == git(upstream, "rev-parse", "HEAD~1")


def test_the_digest_says_of_a_finished_task_that_there_is_nothing_to_land(world, core, shop):
    finish(core, shop, {}, "Look into it")
    assert "Look into it  (no change; " in world.cli("digest").stdout
