"""`update`: the base is merged in, and the task's own conversation settles what git cannot."""

import subprocess
import sys

from tests.landing.kit import KEEP_BOTH_SIDES, ON_CONFLICT, finish, shown, teach, tracked
from tests.support.world import bash, git, say, script, until


def in_conflict(world, shop, *options):
    world.do(shop, script(bash("echo task >> README.md"), say("Added a line.")), *options)
    world.commit(shop, {"README.md": "# Shop\nmain\n"})


def test_a_clean_update_needs_no_agent_and_leaves_out_what_the_base_dropped(world, core, shop):
    world.commit(shop, {"prod.env": "KEY=1\n"})
    world.do(shop, script(bash("touch a"), say("Added a.")), "--check", "true")
    git(shop, "reset", "--hard", "HEAD~1")
    world.commit(shop, {"later": "1"})
    requests = len(world.model.requests)

    task = world.json("update", 1, "--wait")

    assert (task["awaits_review"], task["result"], len(world.model.requests)) == (True, "Added a.", requests)
    assert (tracked(shop, "sparetime/1"), shown(core, 1)) == (["README.md", "a", "later"], ["a"])
    assert "prod.env" not in git(shop, "log", "--name-only", "sparetime/1")


def test_markers_that_the_agent_leaves_never_reach_the_branch(world, shop):
    in_conflict(world, shop)
    tip = git(shop, "rev-parse", "sparetime/1")
    teach(world, ON_CONFLICT, "sed -i '/^[<>]/d' README.md && git commit -qam 'All but the middle marker'")

    task = world.json("update", 1, "--wait", code=1)

    assert (task["reason"], "markers are still in README.md" in task["detail"]) == ("conflict", True)
    assert git(shop, "rev-parse", "sparetime/1") == tip
    assert "conflicts with main" in world.cli("merge", 1, code=1).stderr

    teach(world, ON_CONFLICT, "sed -i /^=/d README.md")
    users = git(shop, "rev-parse", "main")
    world.cli("update", 1, "--wait")
    world.cli("merge", 1)
    assert sorted((shop / "README.md").read_text().splitlines()) == ["# Shop", "main", "task"]
    assert "<<<<<<<" not in git(shop, "log", "--patch", "-m", "--all")
    assert git(shop, "log", "-1", "--format=%b") == "Added a line."
    assert git(shop, "rev-parse", "main^1") == users  # the base keeps its own line of first parents


def test_a_check_that_the_update_could_not_mend_still_guards_the_base(world, shop):
    world.stub("open('a', 'w').close(); succeed()")
    world.do(shop, "Work", "--check", "test ! -e later")
    world.commit(shop, {"later": "1"})
    assert world.json("update", 1, "--wait", code=1)["reason"] == "check_failed"
    assert "the check `test ! -e later` fails" in world.cli("merge", 1, code=1).stderr


def test_an_update_that_is_cancelled_leaves_the_task_as_it_was(world, core, shop):
    in_conflict(world, shop)
    tip = git(shop, "rev-parse", "sparetime/1")
    teach(world, ON_CONFLICT, "touch half && sleep 600")
    world.cli("update", 1)
    world.start("run", "--once")
    until(lambda: list(world.data.glob("workspaces/1/work/shop/half")))

    world.cli("cancel", 1)

    assert world.reaches(1, "done", "cancelled").awaits_review
    assert (git(shop, "rev-parse", "sparetime/1"), shown(core, 1)) == (tip, ["README.md"])
    assert "<<<<<<<" not in world.cli("diff", 1).stdout


def test_a_follow_up_in_mid_run_sees_the_users_newest_commit(world, core, shop):
    id = world.add(shop, script(bash("touch a; until [ -e go ]; do sleep 0.1; done; rm go")), "--now")
    world.start("run", "--once")
    [root] = until(lambda: [file.parent for file in world.data.glob("workspaces/1/work/shop/a")])
    world.commit(shop, {"later": "new"})

    world.cli("send", id, script(bash("git merge main && cp later copy")))
    (root / "go").touch()

    world.reaches(id, "done")
    assert (git(shop, "show", "sparetime/1:copy"), shown(core, id)) == ("new", ["a", "copy"])


def test_an_update_that_is_killed_as_it_writes_the_files_does_not_take_them_for_work(world, core, shop):
    id = finish(core, shop, {"README.md": "task\n"})
    world.commit(shop, {"README.md": "main\n"})
    teach(world, ON_CONFLICT, KEEP_BOTH_SIDES)
    world.cli("update", id)
    dying = """
import os, sys, sparetime.cli
from sparetime.workspace.branch.worktree import Worktree
install = Worktree.install_git
def die(self, *args, **options):
    if "<<<<<<<" in (self.root / "README.md").read_text():
        os.kill(os.getpid(), 9)
    install(self, *args, **options)
Worktree.install_git = die
sparetime.cli.main(["run", "--once"])"""
    assert subprocess.run([sys.executable, "-c", dying], env=world.env).returncode == -9
    world.cli("run", "--once")
    world.cli("merge", id)
    assert (shop / "README.md").read_text() == "main\ntask\n"
    assert "<<<<<<<" not in git(shop, "log", "--patch", "main")
