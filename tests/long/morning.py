"""The soak's second half: the night's tasks are landed while merges and updates are killed at random."""

import time
from collections import Counter

from tests.landing.kit import KEEP_BOTH_SIDES, ON_CONFLICT, teach
from tests.support.world import git, until


def land_all(world, repo, tasks, kills, rng):
    """Each task has written `steps-ID`. The user commits a file of that name for every fifth, to conflict."""
    queue, killed = world.core, Counter()
    work = {id: git(repo, "show", f"sparetime/{id}:steps-{id}").split() for id in range(1, tasks + 1)}
    world.commit(repo, {f"steps-{id}": "mine\n" for id in work if id % 5 == 1})
    edits = git(repo, "status", "--porcelain")
    for told in (ON_CONFLICT, "Conflict markers are still in"):
        teach(world, told, KEEP_BOTH_SIDES)

    def kill(name, process, is_at_work, seconds):
        until(lambda: is_at_work() or process.poll() is not None, timeout=300)
        if killed[name] < kills:
            time.sleep(rng.uniform(0, seconds))  # the random moment
            killed[name] += process.poll() is None
            process.kill()
        process.wait()

    for _ in range(4 * kills + 10):
        if not (ready := [task.id for task in queue.merges.ready()]):
            break
        style, some = rng.choice(("--merge", "--squash", "--rebase")), ready[: max(4, tasks // kills)]
        merging = world.start("merge", *(some if killed["merges"] < kills else ready), style)
        journal = repo / ".git/sparetime/landing.json"
        if rng.random() < 0.5:
            kill("merges", merging, lambda: queue.store.tasks.locked_on("laptop"), 0.3)
        else:
            kill("merges", merging, lambda m=merging, j=journal: _appears(j, m), 0.03)
        world.cli("ls", "--review")
        assert git(repo, "status", "--porcelain") == edits
        if stuck := [id for id, review in queue.store.reviews.troubled().items() if review.needs_update]:
            world.cli("update", *stuck[: max(1, len(some) // 4) if killed["updates"] < kills else None])
            kill("updates", world.start("run", "--once"), queue.store.runs.live, 1.5)
            world.start("run", "--once").wait()

    for id, steps in work.items():
        assert len(queue.store.landings.standing(id)) == 1, world.cli("show", id).stdout
        landed, wanted = (repo / f"steps-{id}").read_text().split(), steps + ["mine"] * (id % 5 == 1)
        assert sorted(landed) == wanted, f"{landed}, not {wanted}\n{world.cli('logs', id).stdout}"
    assert "<<<<<<<" not in git(repo, "log", "--patch", "--format=", "-m", "main")
    assert git(repo, "for-each-ref", "--format=%(refname)") == "refs/heads/main"
    git(repo, "fsck", "--no-dangling")
    until(lambda: not world.agents(), timeout=2)
    return {"landed": tasks, **{f"{name} killed": count for name, count in killed.items()}}


def _appears(file, process):
    """The journal lasts only for the moment in which the checkout is written, too short for `until`."""
    while process.poll() is None and not file.exists():
        time.sleep(0.001)
    return True
