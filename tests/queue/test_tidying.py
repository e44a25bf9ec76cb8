"""The weekly tidy-up: what it takes, when, and what it never takes."""

import os
import time

from tests.landing.kit import finish, shown
from tests.support.world import git, until

DAY = 86400


def branches(repo):
    return git(repo, "for-each-ref", "--format=%(refname:short)", "refs/heads/sparetime").split()


def with_cache(queue, id):
    cache = queue.machine.home.workspace(id) / "scratch/installed"
    cache.mkdir(parents=True, exist_ok=True)
    (cache / "package").write_bytes(os.urandom(2_000_000))
    return cache


def test_reviewed_work_is_cleared_after_30_days_and_unreviewed_work_never(any_world, queue, clock):
    shop = any_world.repo(files={".gitignore": "dist/\n"})
    merged, by_hand, ahead, unreviewed, undone = (
        finish(queue, shop, {f"{name}.txt": name, f"dist/{name}.html": name}) for name in "abcde"
    )
    only_a_report = finish(queue, shop, {"dist/f.html": "f"})
    caches = {id: with_cache(queue, id) for id in (by_hand, unreviewed)}
    queue.merges.merge(merged)
    queue.merges.merge(undone)
    queue.review.undo(undone)
    git(shop, "merge", "--no-edit", f"sparetime/{by_hand}", f"sparetime/{ahead}")
    queue.watch.catch_up()
    more = git(shop, "commit-tree", "-p", f"sparetime/{ahead}", "-m", "Mine", "main^{tree}")
    git(shop, "update-ref", f"refs/heads/sparetime/{ahead}", more)

    def kept():
        return sorted(path.stem for path in queue.machine.home.workspaces.glob("*/kept/dist/*"))

    before = branches(shop)
    clock.now += 29 * DAY
    assert queue.tidying.run() == {"caches": 1, "kept_files": 0, "branches": 0, "copies": 0, "rows": 0}
    assert (kept(), branches(shop), caches[by_hand].exists()) == (list("abcdef"), before, False)

    clock.now += 365 * DAY
    queue.tidying.run()
    assert kept() == list("def")
    assert branches(shop) == [f"sparetime/{id}" for id in (ahead, unreviewed, undone)]
    assert queue.machine.home.task_folders() == [unreviewed, undone, only_a_report]
    assert caches[unreviewed].exists()
    assert [shown(queue, id) for id in (merged, by_hand, unreviewed)] == [["a.txt"], ["b.txt"], ["d.txt"]]


def test_a_merged_branch_stays_if_the_base_has_lost_its_work(world, clock):
    queue, shop = world.queue(clock), world.repo()
    id = finish(queue, shop, {"a.txt": "a"})
    git(shop, "merge", f"sparetime/{id}")
    queue.watch.catch_up()
    assert world.task(id).merged
    git(shop, "reset", "--hard", "HEAD~1")
    clock.now += 31 * DAY

    queue.tidying.run()

    assert branches(shop) == [f"sparetime/{id}"]


def test_what_a_removed_task_left_goes_and_the_stream_goes_on(queue, any_world, clock):
    id = finish(queue, any_world.repo(), {"a.txt": "a"})
    queue.store.runs.update(queue.store.runs.of_task(id)[0].id, cost_usd=1)
    queue.archive.remove(id)
    clock.now += 3 * DAY
    cursor = queue.store.history.cursor()

    queue.tidying.run()
    assert (queue.store.runs.since(0), queue.store.history.cursor()) == ([], cursor)

    queue.pausing.pause()
    queue.tidying.run()
    assert [event.kind for event in queue.store.history.since(0)] == ["hold"]


def test_a_runner_tidies_by_itself_and_doctor_shows_what_takes_space(world):
    id = finish(world.core, world.repo(), {"a.txt": "a"})
    with_cache(world.core, id)
    stray = world.folder("sparetime/workspaces/77/kept")
    old, log = world.data / "sparetime.db.format-1", world.data / "service.log"
    old.write_text("old")
    os.utime(old, (time.time() - 31 * DAY,) * 2)
    log.write_text("".join(f"line {number:15}\n" for number in range(500_000)))

    told = world.cli("doctor", code=None).stdout
    assert "The service's log: 10 MB" in told
    assert f"The largest: task {id} (2 MB)" in told
    assert str(stray.parent) in told

    world.runner()
    until(lambda: log.stat().st_size < 1_000_000 and not old.exists())
    until(lambda: log.read_text().startswith("line ") and log.read_text().endswith(" 499999\n"))
    assert world.cli("tidy").stdout.startswith("There was nothing to clear away.")
    assert stray.exists()
