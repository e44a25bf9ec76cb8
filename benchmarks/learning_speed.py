"""How long a new runner takes to learn a user's habits from 1 GB of transcripts, and to decide with them."""

import json
import random
import time
import uuid
from datetime import UTC, datetime

from benchmarks.rig import Row, machine, median_ms
from sparetime.capacity.windows import DAY, HOUR, five_hour, week
from sparetime.queue.drafts import Draft
from sparetime.runner.activity import Activity

SESSIONS, SESSION_BYTES = 500, 2_000_000
CODE = 'def total(items):\n    return sum(item["price"] for item in items)  # "usage" below\n'


def write_transcripts(folder, now):
    """Replies of about 1 KB, each followed by a tool's result of about 5 KB."""
    rng = random.Random(1)
    for session in range(SESSIONS):
        path = folder / f"-home-project-{session % 20}" / f"{uuid.uuid4()}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        at = now - rng.uniform(1, 30) * DAY
        with path.open("w") as file:
            while file.tell() < SESSION_BYTES:
                at += rng.uniform(2, 30)
                usage = {"input_tokens": 5, "cache_read_input_tokens": 80_000, "output_tokens": 300}
                reply = {"id": uuid.uuid4().hex, "model": "claude-opus-5-6", "usage": usage}
                for kind, message, lines in (("assistant", reply, 8), ("user", {}, rng.randrange(110))):
                    content = {"content": [{"type": "text", "text": CODE * lines}]}
                    stamp = datetime.fromtimestamp(at, UTC).isoformat()
                    print(
                        json.dumps({"type": kind, "timestamp": stamp, "message": message | content}),
                        file=file,
                    )


def rows():
    with machine() as world:
        queue, now = world.core, time.time()
        write_transcripts(world.home / ".claude/projects", now)
        readings = queue.capacity.readings()
        activity, began = Activity(queue.store, queue.machine, readings), time.perf_counter()
        activity.look(every=0)
        readings.record("usage", [five_hour(0.1, now + HOUR), week(0.3, now + 4 * DAY)])
        assert not readings.known().habits.guess
        yield Row("Learn from 1 GB of transcripts", time.perf_counter() - began, 10, "a limit", 1, "s")
        yield Row(
            "Look again, with nothing new", median_ms(lambda: activity.look(every=0)), 100, "a limit", 1
        )

        for _ in range(200):
            queue.intake.add(Draft(str(world.folder()), "work"))
        site = queue.machine.site
        yield Row(
            "Decide, with 200 tasks waiting",
            median_ms(lambda: queue.capacity.outlook(site)),
            10,
            "a limit",
            1,
        )
        yield Row(
            "Say what tonight holds, with the same", median_ms(queue.capacity.tonight), 100, "a limit", 1
        )
