import json
import os
import time
import uuid
from datetime import UTC, datetime

import pytest

from sparetime.capacity.windows import DAY, HOUR, five_hour, week
from sparetime.model.actor import RUNNER
from sparetime.model.transitions import Transition
from sparetime.queue.drafts import Draft
from sparetime.runner.activity import Activity
from sparetime.scheduling.admission import Offer

MONDAY_EVENING = datetime(2027, 1, 18, 22, tzinfo=UTC).timestamp()


class Account:
    """A queue in this process, with a clock to move, readings to feed it and transcripts to find."""

    def __init__(self, world, clock):
        self.world, self.clock, self.queue = world, clock, world.queue(clock)
        self.readings = self.queue.capacity.readings()
        self.reset = clock.now + 6 * DAY

    def read(self, used, short=None, source="usage", more=(), usd=0.0):
        windows = [week(used, self.reset), *more]
        if short is not None:
            windows.append(five_hour(short, self.clock.now // HOUR * HOUR + 4 * HOUR))
        return self.readings.record(source, windows, agents_usd=usd)

    def add(self, count=1, folder="notes", **settings):
        draft = Draft(str(self.world.folder(folder)), "work", in_place=True, **settings)
        self.queue.store.line.set_one_per_folder(False)
        return [self.queue.intake.add(draft).task.id for _ in range(count)][-1]

    def admit(self):
        return self.queue.admission.admit(Offer("test"))

    def end(self, run, usd=5.0, seconds=1200, transition=Transition.FINISH):
        store = self.queue.store
        with store.write():
            store.runs.end(run.id, transition, None)
            store.tasks.transition(run.task_id, transition, RUNNER, cost_usd=usd, seconds_used=seconds)

    def status(self):
        return self.queue.overview.status()

    def waiting_for(self, id):
        return self.queue.listing.waiting_for(self.queue.store.tasks.get(id), assume_runner=True)

    def holds(self):
        return {(hold.kind, hold.model) for hold in self.queue.store.holds.on(self.queue.machine.site)}

    def transcript(self, replies, project="-home-shop", session=None):
        """`replies` are times and dollars."""
        path = self.world.home / ".claude/projects" / project / f"{session or uuid.uuid4()}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a") as file:
            for at, usd in replies:
                usage = {"input_tokens": int(usd * 500_000)}
                message = {"id": str(uuid.uuid4()), "model": "claude-sonnet-5-6", "usage": usage}
                stamp = datetime.fromtimestamp(at, UTC).isoformat()
                print(json.dumps({"type": "assistant", "timestamp": stamp, "message": message}), file=file)
        os.utime(path, (at, at))
        return path

    def office_hours(self, days=28, usd=4.0):
        hours = (self.clock.now - hour * HOUR + 60 for hour in range(days * 24, 0, -1))
        moments = ((at, time.gmtime(at)) for at in hours)
        return self.transcript([(at, usd) for at, on in moments if on.tm_wday < 5 and 9 <= on.tm_hour < 17])

    def learn(self):
        """As a runner that has just started."""
        Activity(self.queue.store, self.queue.machine, self.readings).look(every=0)


@pytest.fixture
def in_utc(clock):
    clock.now = MONDAY_EVENING
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "UTC")
        time.tzset()
        yield
    time.tzset()


@pytest.fixture
def account(world, clock, in_utc):
    return Account(world, clock)


@pytest.fixture
def any_account(any_world, clock, in_utc):
    return Account(any_world, clock)
