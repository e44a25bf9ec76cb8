"""Landing many tasks: their order, the styles, signatures, and undo."""

import subprocess

import pytest

from sparetime.errors import Conflict
from sparetime.model.merge_style import MergeStyle
from sparetime.model.review import MergeRequest
from tests.landing.kit import add, finish, follow_up, running, shown, subjects, tracked
from tests.support.world import git, snapshot


def test_merge_all_lands_what_it_can_and_says_why_it_left_the_rest(world, core, shop):
    for name in ("clean", "README.md", "edited", "marked", "last"):
        finish(core, shop, {name: "<<<<<<< ours\n" if name == "marked" else "task\n"}, f"Write {name}")
    finish(core, shop, {"child": "1"}, parents=[2])
    world.commit(shop, {"README.md": "main\n"})
    (shop / "edited").write_text("mine\n")
    before = git(shop, "rev-parse", "sparetime/2", "sparetime/3", "sparetime/4", "sparetime/6")

    said = world.cli("merge", "--all", code=1).stdout

    assert tracked(shop) == ["README.md", "clean", "last"]
    for reason in ("conflicts with main in README.md", "your changes to edited", "markers in marked"):
        assert reason in said
    assert "Task 6 builds on task 2" in said
    assert said.endswith("2 of 6 landed.\nNext: sparetime update 2 4\n")
    assert git(shop, "rev-parse", "sparetime/2", "sparetime/3", "sparetime/4", "sparetime/6") == before
    assert sorted(row["id"] for row in world.json("ls", "--review")) == ["2", "3", "4", "6"]
    assert "your changes to edited" in world.cli("show", 3).stdout


def test_on_a_terminal_merge_all_lists_the_tasks_and_asks(world, core, shop):
    finish(core, shop, {"a": "1"}, "Add a")
    before = snapshot(shop)
    asked = world.terminal("merge", "--all", typed="n\n")
    assert ("Add a" in asked, snapshot(shop)) == (True, before)
    assert "1 of 1 landed" in world.terminal("merge", "--all", typed="y\n")
    assert world.cli("merge", "--all").stdout == "No finished task is ready to merge.\n"


def test_a_yes_covers_the_users_own_commits_but_no_follow_up_that_ends_meanwhile(world, core, shop):
    mended, followed = (finish(core, shop, {name: "1"}) for name in ("a", "b"))
    git(shop, "switch", f"sparetime/{mended}")
    world.commit(shop, {"mine": "1"})
    git(shop, "switch", "main")
    said = world.terminal(
        "merge", "--all", typed="y\n", meanwhile=lambda: follow_up(core, followed, {"unseen": "1"})
    )
    assert f"Task {followed} has changed since you looked at it" in said
    assert tracked(shop) == ["README.md", "a", "mine"]


def test_a_task_that_may_add_a_credential_lands_only_when_named(world, core, shop):
    finish(core, shop, {"settings.py": f'TOKEN = "ghp_{"aB3dE6gH9" * 4}"\n'})
    finish(core, shop, {"a": "1"})
    assert "Task 1 is left out. " in world.cli("merge", "--all", "--yes").stderr
    assert tracked(shop) == ["README.md", "a"]
    core.merges.merge(1)


def two_commits_and_a_moved_base(world, shop):
    id = add(world.core, shop, "Round the totals", add_caps=["git_stage_commit"])
    with running(world.core, id, "Totals are now rounded to cents.") as agent:
        agent.commit({"a": "1"}, "First")
        agent.commit({"b": "1", "README.md": None}, "Second")
    world.commit(shop, {"later": "1"})
    return id, git(shop, "rev-parse", "main")


@pytest.mark.parametrize(
    ("style", "commits"),
    [
        ("merge", ["Merge task 1: Round the totals"]),
        ("squash", ["Round the totals"]),
        ("rebase", ["First", "Second"]),
    ],
)
def test_each_style_lands_signed_and_can_be_undone_and_merged_again(world, core, shop, style, commits):
    key = world.home / "key"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    (world.home / "signers").write_text(f"* {key.with_suffix('.pub').read_text()}")
    id, base = two_commits_and_a_moved_base(world, shop)
    signing = {"commit.gpgsign": "true", "gpg.format": "ssh", "user.signingkey": key}
    for name, value in (signing | {"gpg.ssh.allowedSignersFile": world.home / "signers"}).items():
        git(shop, "config", name, value)

    world.cli("merge", id, f"--{style}")
    assert (subjects(shop, base), tracked(shop)) == (commits, ["a", "b", "later"])
    assert ("rounded to cents" in git(shop, "log", "-1")) == (style != "rebase")

    world.commit(shop, {"afterwards": "1"})
    undone = world.json("undo", id)
    assert (undone["reason"], undone["landing"]["state"]) == ("undone", "undone")
    assert (tracked(shop), git(shop, "status", "--porcelain")) == (["README.md", "afterwards", "later"], "")

    assert shown(core, id) == ["README.md", "a", "b"]
    world.cli("merge", id, f"--{style}")
    assert tracked(shop) == ["a", "afterwards", "b", "later"]
    assert set(git(shop, "log", "--format=%G?", f"{base}..main").split()) == {"G"}


def test_a_key_that_cannot_sign_lands_nothing(core, shop):
    id = finish(core, shop, {"a": "1"})
    for name, value in {"commit.gpgsign": "true", "gpg.format": "ssh", "user.signingkey": "/none"}.items():
        git(shop, "config", name, value)
    with pytest.raises(Conflict, match="git could not sign"):
        core.merges.merge(id)
    assert tracked(shop) == ["README.md"]


def test_a_project_sets_its_own_style_and_branch_names(world, core):
    shop = world.repo()
    world.commit(shop, {".agent/sparetime.toml": 'merge = "squash"\nbranch = "ai/{id}-{slug}"\n'})
    id, base = two_commits_and_a_moved_base(world, shop)
    assert git(shop, "branch", "--list", "ai/*").strip() == "ai/1-round-the-totals"
    core.merges.merge(id)
    assert subjects(shop, base) == ["Round the totals"]
    assert git(shop, "for-each-ref", "--format=%(refname)") == "refs/heads/main"


def test_undo_takes_back_every_landing_unless_later_commits_build_on_it(world, core, shop):
    id = finish(core, shop, {"a": "1\n"})
    core.merges.merge(id, MergeRequest(MergeStyle.SQUASH))
    follow_up(core, id, {"b": "1\n"})
    with pytest.raises(Conflict, match="Merge or discard its follow-up first"):
        core.review.undo(id)
    core.merges.merge(id)
    world.commit(shop, {"a": "2\n"})
    before = snapshot(shop)

    assert "change the same lines as task 1, in a" in world.cli("undo", id, code=1).stderr
    assert (snapshot(shop), world.task(id).merged) == (before, True)

    git(shop, "reset", "--hard", "HEAD~1")
    core.review.undo(id)
    assert tracked(shop) == ["README.md"]


@pytest.mark.parametrize("command", ["reset --hard HEAD~1", "revert --no-edit HEAD"])
def test_undo_gives_back_work_that_was_taken_off_by_hand(core, shop, command):
    core.merges.merge(id := finish(core, shop, {"README.md": "task\n"}))
    git(shop, *command.split())
    before = snapshot(shop)
    assert core.review.undo(id).detail == "main no longer had its work."
    assert (snapshot(shop), git(shop, "show", "sparetime/1:README.md")) == (before, "task")


def test_merges_at_the_same_time_all_land(world, core, shop):
    ids = [finish(core, shop, {name: "1"}, check="true") for name in "abc"]
    assert [process.wait() for process in [world.start("merge", id) for id in ids]] == [0, 0, 0]
    assert (tracked(shop), git(shop, "status", "--porcelain")) == (["README.md", "a", "b", "c"], "")


def test_a_dry_run_in_a_plain_folder_is_applied_and_undone(world, core):
    notes = world.folder()
    (notes / "old").write_text("1")
    id = finish(core, notes, {"old": None, "new": "2"}, dry_run=True)
    core.merges.merge(id)
    assert [file.name for file in notes.iterdir()] == ["new"]
    core.review.undo(id)
    assert [file.name for file in notes.iterdir()] == ["old"]
