"""Many tasks from one file, as a whole process, into a repository and a queue that holds the earlier rounds.

python -m benchmarks backlog
"""

from itertools import count

from benchmarks.rig import Row, machine, median_ms, process
from tests.support.world import SPARETIME

TASKS = 1000
LIMIT_MS = 1000
FORMATS = {
    "md": ("# Backlog\n", "- [ ] Fix the invoice total of case {name}\n  It rounds twice. Add a test.\n"),
    "csv": ("prompt,priority,tags\n", '"Fix the invoice total, case {name}",{priority},"bug,invoices"\n'),
    "yaml": ("", "- prompt: Fix the invoice total of case {name}\n  priority: {priority}\n  tags: [bug]\n"),
}
ROUNDS = 7


def adding(world, suffix, *options):
    """Each call adds a list that is new."""
    shop, (head, item), commands = world.repo(), FORMATS[suffix], []
    for number in range(ROUNDS + 1):
        path = world.root / f"list-{number}.{suffix}"
        path.write_text(
            head + "".join(item.format(name=f"{number}-{n}", priority=n % 5 + 1) for n in range(TASKS))
        )
        commands.append(process([SPARETIME, "add", shop, "--from", path, *options], world.env))
    turn = count()
    return lambda: commands[next(turn)]()


def rows():
    for suffix, *options in (("md",), ("csv",), ("yaml",), ("md", "--json")):
        with machine() as world:
            ms = median_ms(adding(world, suffix, *options), ROUNDS)
            assert world.store.tasks.find((ROUNDS + 1) * TASKS), "Not every task was added."
        yield Row(
            f"`{' '.join(['add --from', f'list.{suffix}', *options])}`, {TASKS:,} tasks",
            ms,
            LIMIT_MS,
            "limit",
            1,
        )
