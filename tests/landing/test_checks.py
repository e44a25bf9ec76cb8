"""The check runs, confined, on the merged result before the base moves."""

import pytest

from sparetime.errors import Conflict
from sparetime.landing.checkouts import Index
from sparetime.model.review import MergeRequest
from tests.landing.kit import finish, follow_up, tracked
from tests.support.world import bash, git, script, until

CALLS = "for name in $(cat calls/*); do grep -qx $name defined || { echo no function $name; exit 1; }; done"


def land(core, *ids):
    return [
        each.problem and each.problem.kind for each in core.merges.land(dict.fromkeys(ids, MergeRequest()))
    ]


def test_two_tasks_that_pass_alone_and_fail_together_do_not_both_land(world, core):
    shop = world.repo(files={"defined": "total\n", "calls/cart": "total\n"})
    finish(core, shop, {"other": "1"}, check=CALLS)
    finish(core, shop, {"defined": "sum\n", "calls/cart": "sum\n"}, check=CALLS)
    finish(core, shop, {"calls/invoice": "total\n"}, check=CALLS)
    finish(core, shop, {"last": "1"}, check=CALLS)

    done = world.cli("merge", "--all", code=1)

    assert [line.split()[2] for line in done.stderr.splitlines()] == ["2", "3", "4"]  # the first is as it was
    assert "no function total" in done.stdout
    assert done.stdout.endswith("3 of 4 landed.\nNext: sparetime update 3\n")
    assert tracked(shop) == ["calls/cart", "defined", "last", "other"]
    assert "fails its check once merged" in world.cli("ls").stdout
    world.cli("merge", 3, "--no-check")


def test_the_check_is_confined_and_sees_only_the_result(world, core):
    shop = world.repo(files={".gitignore": "*.out\n"})
    check = f"test ! -e left.out && touch left.out && ! touch {shop}/escaped && test ! -e uncommitted"
    ids = [finish(core, shop, {name: "1"}, check=check) for name in "abc"]
    world.commit(shop, {"later": "1"})
    (shop / "uncommitted").touch()

    assert land(core, *ids) == [None] * 3
    assert git(shop, "status", "--porcelain", "--ignored") == "?? uncommitted"
    assert not list(world.data.glob("workspaces/*/work"))


def test_no_quick_check_passes_on_what_an_earlier_one_left(world, core):
    """The first changes a file in place, in the second of its making, and keeps its size."""
    shop = world.repo(files={"tested": "no", ".gitignore": "built\n"})
    check = "! test -e fails || test -e built || grep yo tested; printf yo > tested; touch built"
    ids = [finish(core, shop, {name: ""}, check=check) for name in ("one", "two", "fails")]
    world.commit(shop, {"later": ""})
    assert list(map(bool, land(core, *ids))) == [False, False, True]


def test_a_changed_file_is_not_older_than_the_last_build(world, core):
    """Tools like make and cargo would otherwise test what was built from other sources."""
    shop = world.repo(files={".gitignore": "vendor/\n", "ours": "1", "theirs": "1"})
    check = "test ! vendor/built -nt ours && test ! vendor/built -nt theirs"
    ids = [finish(core, shop, {name: "2"}, check=check) for name in ("ours", "other")]
    world.commit(shop, {"theirs": "2"})

    def build(task):
        if task.id == ids[0]:
            (shop / "vendor").mkdir()
            (shop / "vendor/built").touch()

    outcomes = core.merges.land(dict.fromkeys(ids, MergeRequest()), on_check=build)

    assert [outcome.problem for outcome in outcomes] == [None, None]


def test_the_check_has_the_users_packages_and_those_that_the_task_installed(world, core):
    shop = world.repo(files={".gitignore": "node_modules/\n"})
    (shop / "node_modules").mkdir()
    (shop / "node_modules/users").write_bytes(b"0" * 2_000_000)  # large enough to be layered
    check = "for name in $(cat needs-*); do test -e node_modules/$name || exit 1; done"
    first = finish(core, shop, {"needs-1": "users\n"}, check=check)
    world.commit(shop, {"later": "1"})
    install = script(bash("touch node_modules/new && echo new > needs-2"))
    second = int(world.do(shop, install, "--check", check)["id"])

    assert land(core, first, second) == [None, None]
    assert not (shop / "node_modules/new").exists()


def test_the_pre_commit_hook_sees_what_would_land_as_staged(world, core, shop):
    ids = [finish(core, shop, files) for files in ({"fine": "1\n"}, {"sloppy": "1 \n"})]
    world.commit(shop, {"sloppy-but-older": "1 \n"})
    hook = shop / ".git/hooks/pre-commit"
    hook.write_text(f"#!/bin/sh\ntouch {shop}/escaped\nexec git diff --cached --check\n")
    hook.chmod(0o755)

    assert land(core, *ids) == [None, "check"]
    assert "sloppy:1: trailing whitespace" in core.store.reviews.get(ids[1]).problem.output
    assert not (shop / "escaped").exists()


def test_a_commit_during_the_check_is_kept_and_checked_too(world, core, shop):
    finish(core, shop, {"a": "1"}, check="test ! -e breaks")
    world.commit(shop, {"later": "1"})
    checks = []

    def commit_meanwhile(task):
        checks.append(task.id)
        if len(checks) == 1:
            world.commit(shop, {"breaks": "1"})

    [outcome] = core.merges.land({1: MergeRequest()}, on_check=commit_meanwhile)

    assert (checks, outcome.problem.kind, tracked(shop)) == (
        [1, 1],
        "check",
        ["README.md", "breaks", "later"],
    )


def test_a_check_must_pass_in_every_part_and_in_time(world, core):
    shop = world.repo(files={".agent/sparetime.toml": "check_minutes = 0.01\n"})
    ids = [finish(core, shop, {"a": "1"}, check=check) for check in ("false | tail -5\ntrue", "sleep 600")]
    world.commit(shop, {"later": "1"})
    assert land(core, *ids) == ["check", "check"]
    assert "`sleep 600` was stopped after" in core.store.reviews.get(ids[1]).problem.text


def test_a_follow_up_that_ends_while_others_are_checked_does_not_land_unseen(world, core, shop):
    first, second = finish(core, shop, {"a": "1"}, check="true"), finish(core, shop, {"b": "1"})
    world.commit(shop, {"later": "1"})
    requests = dict.fromkeys((first, second), MergeRequest())

    _, outcome = core.merges.land(requests, on_check=lambda _: follow_up(core, second, {"unseen": "1"}))

    assert ("changed since" in outcome.problem.text, tracked(shop)) == (True, ["README.md", "a", "later"])


def test_a_task_that_another_merge_has_landed_meanwhile_is_said_to_be_merged(world, core, shop):
    id = finish(core, shop, {"a": "1"})
    world.commit(shop, {"later": "1"})
    listed = core.merges.ready()
    core.merges.merge(id)

    [outcome] = core.merges.land({id: MergeRequest()}, listed=listed)

    assert outcome.problem.text == "Cannot merge task 1: it is merged already."


def test_a_commit_in_the_moment_before_the_base_moves_is_kept(world, core, shop, monkeypatch):
    id, lock = finish(core, shop, {"a": "1"}), Index.lock

    def commit_first(index):
        monkeypatch.undo()
        world.commit(shop, {"late": "1"})
        lock(index)

    monkeypatch.setattr(Index, "lock", commit_first)

    assert land(core, id) == [None]
    assert (tracked(shop), git(shop, "status", "--short")) == (["README.md", "a", "late"], "")


def test_a_merge_that_is_killed_in_its_check_leaves_nothing_behind(world, core, shop):
    finish(core, shop, {"a": "1"}, check="test -e go || { touch started; sleep 600; }")
    world.commit(shop, {"later": "1"})
    merging = world.start("merge", 1)
    until(lambda: list(world.data.glob("workspaces/1/work/shop/started")))
    assert world.json("show", 1)["landing"]["step"] == "checking"
    with pytest.raises(Conflict, match="is being merged"):
        core.steering.send(1, "More")

    merging.kill()
    merging.wait()

    assert world.json("show", 1)["landing"]["step"] is None
    until(lambda: not world.agents() and not list(world.data.glob("workspaces/1/work/*")))
    world.commit(shop, {"go": "1"})
    assert land(core, 1) == [None]
