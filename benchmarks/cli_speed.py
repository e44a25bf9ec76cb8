"""The command line and the runner beside their peers, with 10,000 stored tasks; and as the queue grows.

python -m benchmarks cli
"""

import statistics
import time
from contextlib import ExitStack

from benchmarks.fill import fill
from benchmarks.peers import claude_code_queue, pueue
from benchmarks.rig import Row, machine, medians_ms, process
from sparetime.queue.drafts import Draft
from tests.support.world import SPARETIME, until

STORED = 10_000
HANDOVERS = 12


def ours(world, *words):
    return process([SPARETIME, *map(str, words)], world.env)


def filled(stack, count):
    world = stack.enter_context(machine())
    fill(world.core, count)
    world.add(world.folder(), "The task that `next` finds")
    return world


def commands():
    with ExitStack() as stack:
        world = filled(stack, STORED)
        rust, python = stack.enter_context(pueue(world, STORED)), claude_code_queue(world, STORED)
        adds = (
            ours(world, "add", world.repo(), "work"),
            ours(world, "add", world.folder(), "work"),
            python("add", "work"),
        )
        in_git, in_folder, peer = medians_ms(adds, 25)
        yield Row("`add` in a git repository", in_git, peer, "claude-code-queue", 1)
        yield Row("`add` in a plain folder", in_folder, peer, "claude-code-queue", 1)
        looks = {"ls": 1 / 3, "next": 1 / 3, "show 5": 1 / 3, "ls --all --json": 0.5}
        *taken, peer = medians_ms([*(ours(world, *words.split()) for words in looks), rust("status")], 25)
        for (words, most), ms in zip(looks.items(), taken, strict=True):
            yield Row(f"`{words}`", ms, peer, "pueue `status`", most)


def growth():
    with ExitStack() as stack:
        worlds = [filled(stack, count) for count in (100_000, 100)]
        for words in ("add . work", "ls", "next", "show 5"):
            actions = [process([SPARETIME, *words.split()], world.env, world.folder()) for world in worlds]
            yield Row(f"`{words}` at 100,000 tasks", *medians_ms(actions, 25), "at 100", 1.5)


def starts():
    """Both sides run a shell script that notes when it starts and ends. Ours goes on to be the stub."""
    with ExitStack() as stack:
        world = filled(stack, STORED)
        world.configure("slots = 1")
        world.cli("cancel", STORED + 1)
        marks, stub, notes = world.root / "marks", world.env["SPARETIME_CLAUDE"], world.folder()
        body = f'date +%s.%N >> {marks}; [ "$1" = -p ] || {stub} "$@"; date +%s.%N >> {marks}'
        world.env["SPARETIME_CLAUDE"] = str(world.program("claude", body))
        rust = stack.enter_context(pueue(world, STORED))
        world.runner()

        def noted(count):
            until(lambda: marks.exists() and len(marks.read_text().split()) >= count, timeout=120)
            times = [float(word) * 1000 for word in marks.read_text().split()]
            marks.unlink()
            return times

        def to_start(add):
            time.sleep(0.5)  # the last task settles
            began = time.time() * 1000
            add()
            return noted(2)[0] - began

        def handover(pause, add, resume):
            pause()
            for _ in range(HANDOVERS):
                add()
            resume()
            times = noted(2 * HANDOVERS)
            return statistics.median(
                start - end for end, start in zip(times[1::2], times[2::2], strict=False)
            )

        theirs = rust("add", "--", "claude", "-p", "x")
        adds = ours(world, "add", notes, "work", "--now"), theirs
        taken = [statistics.median(to_start(add) for _ in range(11)) for add in adds]
        yield Row("`add --now` to agent process started", *taken, "pueue", 1)
        queue = world.core
        mine = handover(
            queue.pausing.pause,
            lambda: queue.intake.add(Draft(str(notes), "work", start="now")),
            queue.pausing.resume,
        )
        yield Row(
            "One agent's exit to the next one's start",
            mine,
            handover(rust("pause"), theirs, rust("start")),
            "pueue",
            0.1,
        )


def rows():
    yield from commands()
    yield from growth()
    yield from starts()
