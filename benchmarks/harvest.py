"""The capacity policy in the simulator: `python -m benchmarks.harvest --help`."""

from __future__ import annotations

import argparse
import json
import time
from statistics import mean

from benchmarks.personas import HELD_OUT, TUNING
from benchmarks.simulator import STEP, PingAndBurn, RunUntilLimit, View, live, score
from sparetime.capacity.last_hour import LastHour
from sparetime.capacity.policy import Forecasting, Policy
from sparetime.capacity.windows import Reading, Window


class Simulated:
    """A production policy behind the simulator's interface."""

    def __init__(self, production: Policy) -> None:
        self.production = production

    def slots(self, view: View) -> int:
        five_hour = Window(view.five_hour, view.five_hour_reset)
        reading = Reading(view.now, five_hour, Window(view.seven_day, view.seven_day_reset))
        self.production.observe(reading, agent_seconds=view.agents_ran * STEP, user_active=view.user_active)
        return self.production.decide(view.now, view.max_slots, running=view.agents_ran).slots


def policy() -> Simulated:
    return Simulated(Forecasting())


def last_hour() -> Simulated:
    return Simulated(LastHour())


POLICIES = {
    "until-limit": RunUntilLimit,
    "ping-and-burn": PingAndBurn,
    "last-hour": last_hour,
    "forecast": policy,
}


def print_scores(name: str, seeds: range) -> None:
    for group, personas in (("tuning", TUNING), ("held-out", HELD_OUT)):
        scores = []
        for who, persona in personas.items():
            scores.append(score(POLICIES[name], persona, seeds))
            print_row(name, who, *scores[-1])
        print_row(name, f"MEAN {group}", *map(mean, zip(*scores, strict=True)))


def print_row(name: str, who: str, harvest: float, harm: float, early: float) -> None:
    print(f"{name:15}{who:15}{harvest:7.1%}{harm:8.2%}{early:7.0%}", flush=True)


def print_costs() -> None:
    views: list[View] = []

    class Recorded(Simulated):
        def slots(self, view: View) -> int:
            views.append(view)
            return super().slots(view)

    live(Recorded(Forecasting()), TUNING["office"], seed=0)
    replay, started = policy(), time.process_time()
    for view in views:
        replay.slots(view)
    print(f"\nobserve and decide  {(time.process_time() - started) / len(views) * 1000:.3f} ms")

    stored, repeats, started = json.dumps(replay.production.state()), 500, time.process_time()
    for _ in range(repeats):
        restored = Forecasting()
        restored.restore(json.loads(stored))
        restored.decide(views[-1].now, 2)
    print(f"restore and decide  {(time.process_time() - started) / repeats * 1000:.3f} ms")
    print(f"stored state        {len(stored)} bytes")


def main() -> None:
    parser = argparse.ArgumentParser(description="Print harvest, harm and early for each simulated user.")
    parser.add_argument("--policy", action="append", choices=POLICIES, help="default: all of them")
    parser.add_argument("--seeds", type=int, default=8, help="users of each persona")
    parser.add_argument("--first-seed", type=int, default=5000, help="seeds under 5000 were used for tuning")
    options = parser.parse_args()
    print(f"{'policy':15}{'persona':15}harvest    harm  early")
    for name in options.policy or POLICIES:
        print_scores(name, range(options.first_seed, options.first_seed + options.seeds))
    print_costs()


if __name__ == "__main__":
    main()
