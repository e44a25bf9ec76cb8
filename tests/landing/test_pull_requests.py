"""`pr`, with the real gh and a stand-in for GitHub."""

import pytest

from tests.landing.kit import finish, follow_up, tracked
from tests.support.github import GitHub
from tests.support.world import git, until


@pytest.fixture
def github(world):
    with GitHub(world) as server:
        yield server


def test_a_pull_request_from_a_fork_names_its_owner_and_is_opened_once(world, core, shop, github):
    upstream, fork = github.host(shop, "acme/shop", "upstream"), github.host(shop, "me/shop")
    finish(core, shop, {"a": "1"}, "Add a; $(false)", "Added `a`.")

    address = world.cli("pr", 1).stdout.strip()
    follow_up(core, 1, {"b": "2"})
    assert world.task(1).awaits_review
    assert world.cli("pr", 1).stdout.strip() == address

    [pull] = github.pulls
    assert (pull["url"], pull["repositoryId"], pull["isCrossRepository"]) == (address, "acme/shop", True)
    assert (pull["title"], pull["body"], pull["baseRefName"]) == ("Add a; $(false)", "Added `a`.", "main")
    assert tracked(fork, "sparetime/1") == ["README.md", "a", "b"]
    assert git(upstream, "branch", "--list", "sparetime/*") == ""
    assert (world.task(1).reason, world.json("ls", "--review")) == ("pull_request", [])


def test_a_merged_pull_request_reads_as_merged_before_any_fetch(world, core, shop, github):
    remote = github.host(shop, "acme/shop")
    finish(core, shop, {"a": "1"})
    world.cli("pr", 1)
    commit = git(remote, "rev-parse", "sparetime/1")
    github.pulls[0] |= {"state": "MERGED", "mergeCommit": {"oid": commit}}

    world.runner()

    until(lambda: world.task(1).merged)
    assert world.json("show", 1)["landing"]["commit"] == commit


def test_a_commit_that_the_base_dropped_is_not_published(world, core, shop, github):
    remote = github.host(shop, "acme/shop")
    world.commit(shop, {"prod.env": "KEY=1\n"})
    finish(core, shop, {"a": "1"})
    git(shop, "reset", "--hard", "HEAD~1")

    world.cli("pr", 1)

    assert "prod.env" not in git(remote, "log", "--all", "--name-only")
    assert tracked(remote, "sparetime/1") == ["README.md", "a"]
