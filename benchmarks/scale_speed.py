"""Every other command as the queue grows, and on the shapes of data that are hardest for it.

python -m benchmarks scale
"""

import subprocess
import time
from contextlib import ExitStack

from benchmarks.cli_speed import ours
from benchmarks.fill import fill
from benchmarks.rig import SIZES, Row, machine, medians_ms
from sparetime.scheduling.admission import Offer
from tests.support.world import git

# Each group leaves its task as it found it, so that it can be repeated. N is that task.
COMMANDS = (
    *("status", "usage", "digest", "statusline", "logs --task N", "context N", "rules", "ls --tag api"),
    *("ls --status failed", "ls --search invoices", "edit N --priority 2", "send N more", "pause; resume"),
    *("begin N; fail N; retry N", "cancel N; retry N", "archive N; unarchive N; retry N", "start N"),
    *("quarantine N; restore N", "begin N; done N; wait N; send N more", "move N there; move N back"),
    *("begin N; stall N --reason checkpoint; answer N yes", "ls --search zebra", "ls --sessions"),
)
FILES = 50_000


def group(world, words, task):
    actions = [ours(world, *each.replace("N", str(task)).split()) for each in words.split("; ")]
    return lambda: [action() for action in actions]


def every_command():
    with ExitStack() as stack:
        worlds = [stack.enter_context(machine()) for _ in SIZES]
        for world, size in zip(worlds, SIZES, strict=True):
            fill(world.core, size)
            world.add(world.folder(), "The task to act on")
        for words in COMMANDS:
            small, *larger = medians_ms(
                [group(w, words, size + 1) for w, size in zip(worlds, SIZES, strict=True)], 7
            )
            for size, ms in zip(SIZES[1:], larger, strict=True):
                yield Row(f"`{words}` at {size:,} tasks", ms, small, "at 100", 1.5)


def chain(world, count):
    """Each task depends on the one before, and the first has failed."""
    fill(world.core, 1, state="failed")
    fill(world.core, count - 1, state="pending", start="now", blockers=1)
    with world.store.write():
        world.store.db.rows("INSERT INTO dependencies SELECT id, id - 1, 0, NULL FROM tasks WHERE id > 1")


def due_later(world, count):
    later = time.time() + 86400
    fill(world.core, count, state="pending", start="now", due_at=later, not_before=later)


def one_busy_folder(world, count):
    fill(world.core, count, state="pending", start="now", folder="/busy")
    assert world.core.admission.admit(Offer("elsewhere"))
    assert not world.core.admission.peek()


def blocked_backlogs():
    for name, block in {
        "one chain": chain,
        "all due later": due_later,
        "all behind one folder": one_busy_folder,
    }.items():
        with machine() as large, machine() as small:
            for world, count in ((large, 100_000), (small, 100)):
                block(world, count)
                world.add(world.folder(), "The one task that can start", "--priority", 5)
            for words in ("next", "ls", "show 50", *["edit 2 --depends-on 1"] * (block is chain)):
                taken = medians_ms([ours(world, *words.split()) for world in (large, small)], 7)
                yield Row(
                    f"`{words}`, 100,000 tasks in {name}".replace("in all", "all"), *taken, "at 100", 1.5
                )


def long_transcript():
    with machine() as world:
        long, short = (int(world.add(world.folder(), "work")) for _ in range(2))
        with world.store.write():
            for number in range(5000):
                world.store.transcript.append(long, "text", text=f"Step {number}. " + "Some words. " * 100)
        for words, most in (("show", 1.5), ("logs", 5)):
            taken = medians_ms([ours(world, words, id) for id in (long, short)], 7)
            yield Row(f"`{words}`, 5,000 messages", *taken, "with none", most)


def big_repository():
    """Against what git itself needs for the same files."""
    with machine() as world:
        shop = world.repo()
        for number in range(FILES):
            (shop / f"part-{number // 250}").mkdir(exist_ok=True)
            (shop / f"part-{number // 250}/file-{number}.txt").write_text(f"{number}\n")
        git(shop, "add", "--all")
        git(shop, "-c", "gc.auto=0", "commit", "--quiet", "--message", "Many files")
        git(shop, "gc", "--quiet")
        taken = medians_ms(
            [ours(world, "add", shop, "work", "--manual"), lambda: git(shop, "status", "--short")], 7
        )
        yield Row(f"`add`, {FILES:,} files", *taken, "`git status`", 2)

        world.stub("[open(f'part-{n}/file-{n * 250}.txt', 'a').write('more') for n in range(10)]; succeed()")
        world.runner()
        clone = ["git", "clone", "--quiet", "--shared", shop]
        copies = iter(range(99))
        actions = [
            lambda: world.do(shop, "work"),
            lambda: subprocess.run([*clone, world.root / f"copy-{next(copies)}"], check=True),
        ]
        task, cloning = medians_ms(actions, 3)
        yield Row(f"A whole task that edits 10 of {FILES:,} files", task, cloning, "`git clone`", 2)
        done = world.json("ls", "--status", "done")[-1]["id"]
        yield Row(
            f"`diff`, {FILES:,} files",
            *medians_ms([ours(world, "diff", done), ours(world, "show", done)], 7),
            "`show`",
            3,
        )


def rows():
    for part in (every_command, blocked_backlogs, long_transcript, big_repository):
        yield from part()
