"""A year of use on a moved clock: 5,000 tasks, a reading every quarter of an hour, chores and the tidy-up.

Every task is admitted and settled as a runner would, with a conversation written for it. To keep this short,
one task a day has a real branch, a cache and an ignored file, and the others work in place.

python -m benchmarks.year
"""

import os
import random
import time

from benchmarks.rig import Row, machine, medians_ms, process, show
from sparetime.capacity.windows import DAY, FIVE_HOURS, MINUTE, WEEK, five_hour, week
from sparetime.claude.endings import FINISHED
from sparetime.claude.session.live_run import LiveRun
from sparetime.runner.context import runner_context
from sparetime.runner.settle import settle
from sparetime.scheduling.admission import Offer
from sparetime.sizes import size_on_disk
from tests.landing.kit import add, running
from tests.support.world import SPARETIME, git

TASKS = 5000
DAYS = 365
READINGS_A_DAY = 96
TOOL_CALLS = 12
CACHE_BYTES = 500_000
FATES = {"merged": 60, "merged by hand": 20, "discarded": 12, "removed": 5, "unreviewed": 3}
COMMANDS = ("ls", "status", "digest", "usage")


class Year:
    def __init__(self, world):
        self.now = time.time() - DAYS * DAY
        self.queue = world.queue(lambda: self.now)
        self.shop = world.repo(files={".gitignore": "dist/\n", "app.py": ""})
        self.notes = world.folder()
        self.chance = random.Random(1)
        self.added = 0
        self.unreviewed = []
        self.queue.chores.add(str(self.shop), ["dead-code", "docs"])

    def live(self, days):
        for day in range(days):
            self._read_all_day()
            self._review(self._on_a_branch(add(self.queue, self.shop, f"Change {day}")))
            if chore := self.queue.chores.queue_next():
                self.queue.merges.merge(self._on_a_branch(chore.id))
            while self.added < TASKS * (day + 1) // DAYS:
                self._in_place()
            self.queue.capacity.readings().thin()
            if day % 7 == 6:
                self.queue.tidying.run()

    def _read_all_day(self):
        for _ in range(READINGS_A_DAY):
            self.now += DAY / READINGS_A_DAY
            session, days = self.now % FIVE_HOURS, self.now % WEEK
            windows = (
                five_hour(round(0.3 * session / FIVE_HOURS, 2), self.now - session + FIVE_HOURS + MINUTE),
                week(round(0.3 * days / WEEK, 2), self.now - days + WEEK + MINUTE),
            )
            self.queue.capacity.readings().record("usage", windows)

    def _on_a_branch(self, id):
        with running(self.queue, id) as agent:
            agent.write({f"changes/{id}.py": f"CHANGE = {id}\n", "dist/report.html": "<p>" * 5000})
            cache = self.queue.machine.home.workspace(id) / "scratch/home"
            cache.mkdir(parents=True)
            (cache / "packages").write_bytes(os.urandom(CACHE_BYTES))
            self._converse(id)
        return id

    def _in_place(self):
        id = add(self.queue, self.notes, f"Note {self.added}")
        run = self.queue.admission.admit(Offer("test", only=id, on_reserve=True))
        self._converse(id)
        settle(LiveRun(runner_context(self.queue, mark="test/", patient=False), run.id), FINISHED)

    def _converse(self, id):
        self.added += 1
        with self.queue.store.write():
            for call in range(TOOL_CALLS):
                output = "a line of output\n" * self.chance.choice((1, 5, 20, 200))
                say = self.queue.store.transcript.append
                say(id, "tool", id=str(call), name="Bash", input={"command": "pytest -q"})
                say(id, "tool_result", id=str(call), is_error=False, text=output)

    def _review(self, id):
        match self.chance.choices(list(FATES), list(FATES.values()))[0]:
            case "merged":
                self.queue.merges.merge(id)
            case "merged by hand":
                git(self.shop, "merge", "--no-edit", f"sparetime/{id}")
                self.queue.watch.catch_up()
            case "discarded":
                self.queue.review.discard(id)
            case "removed":
                self.queue.review.discard(id)
                self.queue.archive.remove(id)
            case "unreviewed":
                self.unreviewed.append(id)

    def check_that_nothing_unreviewed_went(self):
        for id in self.unreviewed:
            folder = self.queue.machine.home.workspace(id)
            assert git(self.shop, "show", f"sparetime/{id}:changes/{id}.py") == f"CHANGE = {id}"
            assert (folder / "kept/dist/report.html").exists()
            assert (folder / "scratch/home/packages").exists()


def rows():
    with machine() as old, machine() as young:
        year, first_weeks = Year(old), Year(young)
        year.live(DAYS)
        first_weeks.now += (DAYS - 14) * DAY
        first_weeks.live(14)
        year.check_that_nothing_unreviewed_went()
        yield from _space(year)
        for command in COMMANDS:
            words = [command, "--since", "yesterday 18:00"] if command == "digest" else [command]
            after, before = medians_ms([process([SPARETIME, *words], each.env) for each in (old, young)])
            yield Row(f"`{command}` after a year", after, before, "after two weeks", 1.5)


def _space(year):
    store, home = year.queue.store, year.queue.machine.home
    said = store.db.value("SELECT sum(length(data)) FROM entries")
    yield Row("The database", store.db.size() / 1e6, said / 1e6, "its conversations' text", 2, "MB")
    taken, kept = DAYS * READINGS_A_DAY, len(year.queue.capacity.readings().since(0))
    yield Row("Readings kept", kept, taken, "taken", 0.2, "rows")
    folders, made = size_on_disk(home.workspaces), DAYS * CACHE_BYTES
    yield Row("Tasks' folders", folders / 1e6, made / 1e6, "the caches that they made", 0.1, "MB")
    chores = store.db.value("SELECT count(*) FROM tasks WHERE chore IS NOT NULL")
    branches = len(git(year.shop, "for-each-ref", "refs/heads/sparetime").splitlines())
    measure = f"Branches left, with {len(year.unreviewed)} unreviewed"
    yield Row(measure, branches, DAYS + chores, f"made, {chores} by chores", 0.1, "branches")


if __name__ == "__main__":
    show(rows())
