"""Whatever happens to the repository, the queue or the process, no work is lost."""

import os
import shutil

import pytest

from sparetime.claude.reserved import RESERVED
from sparetime.errors import Conflict, Invalid
from tests.landing.kit import add, finish, follow_up, running, shown, tracked
from tests.support.world import git, until

MANY = {f"src/{number}.py": "old\n" for number in range(500)}


def killed(world, *command, at, then=""):
    """Kills a command when it calls git with the words `at`. The shell runs `then` first."""
    script = f'case "$*" in *"{at}"*) {then or ":"}; kill -9 $PPID; exit;; esac; exec GIT "$@"'
    world.program("git", script.replace("GIT", shutil.which("git")))
    world.cli(*command, code=-9)
    (world.bin / "git").unlink()


@pytest.mark.parametrize(
    ("at", "then", "lands"),
    [
        ("checkout-index --force", 'head -z -n 90 | GIT "$@"; : > src/7.py', False),
        ("update-ref -m sparetime: merge", "", False),
        ("update-ref -m sparetime: merge", 'GIT "$@"', True),
    ],
)
def test_a_killed_merge_is_finished_or_rolled_back_by_the_next_command(world, core, at, then, lands):
    shop = world.repo(files=MANY | {"mine": "committed\n"})
    finish(core, shop, {name.replace("src/1", "lib/1"): "new\n" for name in MANY} | {"src/10.py": None})
    (shop / "mine").write_text("edited\n")
    killed(world, "merge", 1, at=at, then=then)
    assert (shop / ".git/index.lock").exists()

    world.cli("status")

    assert (git(shop, "status", "--porcelain"), world.task(1).merged) == ("M mine", lands)
    assert not (shop / ".git/index.lock").exists()
    if not lands:
        world.cli("merge", 1)
    assert (shop / "src/7.py").read_text() == (shop / "lib/1.py").read_text() == "new\n"
    assert git(shop, "for-each-ref", "--format=%(refname)") == "refs/heads/main"
    until(lambda: not list(world.data.glob("run/landing-*")))


@pytest.mark.parametrize(("then", "reason"), [("", "merged"), ('GIT "$@"', "undone")])
def test_a_killed_undo_is_finished_or_rolled_back(world, core, shop, then, reason):
    core.merges.merge(finish(core, shop, {"a": "1"}))
    killed(world, "undo", 1, at="update-ref -m sparetime: undo", then=then)
    assert (world.json("show", 1)["reason"], git(shop, "status", "--porcelain")) == (reason, "")
    assert ((shop / "a").exists(), shown(core, 1)) == (reason == "merged", ["a"])


@pytest.mark.parametrize("dry_run", [False, True])
def test_a_base_that_is_amended_and_pruned_in_mid_run_costs_nothing(world, core, shop, dry_run):
    world.commit(shop, {"typo": "teh\n"})
    id, removed = add(core, shop, dry_run=dry_run), add(core, shop, dry_run=dry_run)
    with running(core, id) as agent, running(core, removed) as other:
        agent.write({"a": "1"})
        other.write({"other": "1"})
        (shop / "typo").write_text("the\n")
        git(shop, "commit", "--all", "--amend", "--no-edit")
        git(shop, "reflog", "expire", "--expire=now", "--all")
        git(shop, "gc", "--prune=now")
        assert shown(core, id) == ["a"]
    follow_up(core, id, {"b": "1"})
    core.merges.merge(id)
    assert (tracked(shop), (shop / "typo").read_text()) == (["README.md", "a", "b", "typo"], "the\n")
    world.cli("remove", id, "--force")
    world.cli("remove", removed, "--force")
    kept = ["refs/heads/main", *["refs/heads/sparetime/2"] * (not dry_run)]
    assert git(shop, "for-each-ref", "--format=%(refname)").split() == kept


def test_two_queues_on_one_repository_keep_their_branches_apart(world, core, shop):
    world.env["SPARETIME_HOME"] = str(world.folder("second"))
    second = world.queue()
    with running(core, add(core, shop)) as one, running(second, add(second, shop)) as other:
        one.write({"first": "1"})
        other.write({"second": "1"})

    second.review.discard(1)

    core.merges.merge(1)
    assert tracked(shop) == ["README.md", "first"]


def test_a_new_queue_leaves_the_workspace_and_branch_of_a_deleted_one_alone(world, shop):
    first = world.queue()
    with running(first, add(first, shop)) as agent:
        agent.write({"saved": "1"})
    first.steering.send(1, "More")
    (first.workspaces.open(first.store.tasks.get(1), RESERVED).root / "unsaved").touch()
    first.store.db.close()
    for file in world.data.glob("sparetime.db*"):
        file.unlink()

    second = world.queue()
    assert shown(second, finish(second, shop, {"new": "1"})) == ["new"]
    second.review.discard(1)

    assert tracked(shop, "sparetime/1") == ["README.md", "saved"]
    assert len(list(world.data.glob("workspaces/1-earlier-*/work/shop/unsaved"))) == 1


def test_work_outlives_the_linked_worktree_that_it_was_added_in(world, core, shop):
    git(shop, "worktree", "add", "-b", "topic", linked := world.root / "linked")
    id = add(core, linked)
    with running(core, id) as agent:
        agent.write({"a": "1"})
        git(shop, "worktree", "remove", linked)
    follow_up(core, id, {"b": "1"})
    assert core.merges.merge(id).into == "topic"
    assert tracked(shop, "topic") == ["README.md", "a", "b"]


def test_the_advice_for_a_repository_that_moved_in_mid_run_loses_nothing(world, core, shop):
    moved = world.root / "moved"
    world.stub(f"""
        if START == 1:
            open("a", "w").close()
            os.rename({str(shop)!r}, {str(moved)!r})
        succeed()
    """)
    task = world.do(shop, "Work")
    assert (task["state"], "--dir NEW" in task["detail"]) == ("unfinished", True)
    assert "stays, because its work" in world.cli("remove", 1, "--force", code=1).stderr
    with pytest.raises(Invalid, match="not the repository"):
        core.intake.edit(1, {"dir": str(world.repo("other", {"else": "1"}))})

    world.cli("edit", 1, "--dir", moved)
    world.cli("retry", 1, "--wait")
    world.cli("merge", 1)

    assert tracked(moved) == ["README.md", "a"]


@pytest.mark.parametrize("command", ["--move sparetime/1 mine", "-D sparetime/1"])
def test_a_branch_that_was_renamed_or_deleted_keeps_its_work(world, core, shop, command):
    id = finish(core, shop, {"a": "1"})
    git(shop, "branch", *command.split())
    git(shop, "gc", "--prune=now")
    assert shown(core, id) == ["a"]
    follow_up(core, id, {"b": "1"})
    assert tracked(shop, world.task(id).workspace.branch) == ["README.md", "a", "b"]
    assert world.task(id).workspace.branch == ("mine" if "mine" in command else "sparetime/1")


@pytest.mark.parametrize("how", ["--ff", "--squash"])
def test_a_base_that_was_merged_and_deleted_is_followed(world, core, shop, how):
    git(shop, "switch", "--create", "feature")
    world.commit(shop, {"feature": "1"})
    done, waiting = finish(core, shop, {"a": "1"}), add(core, shop)
    git(shop, "switch", "main")
    git(shop, "merge", how, "feature")
    git(shop, "commit", "--allow-empty", "--message", "The feature")
    git(shop, "branch", "-D", "feature")

    with running(core, waiting) as agent:
        agent.write({"b": agent.read("feature")})

    assert shown(core, done) == ["a"]
    assert [core.merges.merge(id).into for id in (done, waiting)] == ["main", "main"]
    assert tracked(shop) == ["README.md", "a", "b", "feature"]


def test_a_base_that_was_deleted_unmerged_says_how_to_go_on(world, core, shop):
    git(shop, "switch", "--create", "feature")
    world.commit(shop, {"feature": "1"})
    id = finish(core, shop, {"a": "1"})
    git(shop, "switch", "main")
    git(shop, "branch", "-D", "feature")
    with pytest.raises(Conflict, match="--base BRANCH"):
        core.merges.merge(id)
    core.intake.edit(id, {"base": "main"})
    core.merges.merge(id)
    assert tracked(shop) == ["README.md", "a"]


def test_finished_work_stays_in_review_when_its_follow_up_is_cancelled(world, core, shop):
    id = finish(core, shop, {"a": "1"})
    core.steering.send(id, "Never started")
    assert core.steering.cancel(id).awaits_review

    world.stub('prompt(); init(); open("half", "w").close(); reply(); hang()')
    core.steering.send(id, "Cut short")
    world.start("run", "--once")
    until(lambda: os.path.exists(core.workspaces.own(world.task(id)).root / "half"))
    core.steering.cancel(id)

    assert (world.reaches(id, "done", "cancelled").awaits_review, shown(core, id)) == (True, ["a"])
    [kept] = git(shop, "branch", "--list", "*-cancelled-*").split()
    assert "half" in tracked(shop, kept)
    core.merges.merge(id)
    assert tracked(shop) == ["README.md", "a"]
