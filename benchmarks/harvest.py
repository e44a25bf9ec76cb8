"""The capacity policy in the simulator: `python -m benchmarks.harvest --help`."""

import argparse
from pathlib import Path
from statistics import mean

from benchmarks.personas import HELD_OUT, TUNED_ON, recorded
from benchmarks.simulator import ENDLESS, HOUR, LOADS, PLANS, STEP, AtOnce, Score, Thresholds, everyone, score
from sparetime.capacity.estimates import FIRST_GUESS
from sparetime.capacity.last_hour import LastHour
from sparetime.capacity.meter import Meter
from sparetime.capacity.policy import Forecasting, Work
from sparetime.capacity.reserves import NIGHT
from sparetime.capacity.windows import Reading, five_hour, week


class Simulated:
    """The production meter and a production policy, behind the simulator's interface.

    The simulator does not say what each task has cost, so every task gets the first guess. While nothing
    moves, usage is read every 15 minutes, as a runner reads it.
    """

    def __init__(self, decide, history):
        self.meter, self._decide = Meter(), decide
        self.meter.user_spent(history)
        self._spent, self._hours = FIRST_GUESS.usd, FIRST_GUESS.seconds / HOUR
        self._waiting, self._begun, self._last_ran_at = 0, False, 0.0
        self._sight, self._next_reading = None, 0.0
        self._added_at, self._added = 0.0, 0

    def slots(self, view):
        sight = view.five_hour, view.five_hour_reset, view.seven_day, view.seven_day_reset, view.waiting
        if sight == self._sight and not (view.user_usd or view.agents_ran) and view.now < self._next_reading:
            return 0
        self._sight, self._next_reading = sight, view.now + (HOUR / 4 if view.waiting else HOUR)
        if view.waiting > self._waiting:
            self._added_at, self._added = view.now, view.waiting - self._waiting
        running = max(0, view.agents_ran - self._finished(view))
        self._begun = bool(running) if view.agents_ran else self._begun
        self._observe(view)
        if not view.waiting:
            return 0
        each, speed = FIRST_GUESS.usd, self._spent / self._hours
        work = Work(view.waiting * each, each, speed, view.max_slots, running, self._begun, self._last_ran_at)
        if view.now < self._added_at + NIGHT:
            work = work._replace(recent_usd=min(self._added, view.waiting) * each)
        return self._decide(self.meter.knowledge(view.now), work, view.now).slots

    def _finished(self, view):
        """The tasks that ended in the last step. An endless backlog does not shrink, so it is guessed."""
        before, self._waiting = self._waiting, view.waiting
        if view.waiting < ENDLESS:
            return max(0, before - view.waiting)
        return int((self._spent + view.agent_usd) // FIRST_GUESS.usd - self._spent // FIRST_GUESS.usd)

    def _observe(self, view):
        midway = view.now - STEP / 2
        if view.user_usd:
            self.meter.user_spent([(midway, view.user_usd)])
        if view.agents_ran:
            self.meter.agents_spent(midway, view.agent_usd)
            self._spent += view.agent_usd
            self._hours += view.agents_ran * STEP / HOUR
            self._last_ran_at = midway
        short = () if view.five_hour is None else (five_hour(view.five_hour, view.five_hour_reset),)
        reading = Reading(view.now, (*short, week(view.seven_day, view.seven_day_reset)))
        self.meter.record(reading, agents_busy=view.agents_ran > 0)


def policy(history):
    return Simulated(Forecasting(), history)


def without_transcripts(history):
    return policy([])


def last_hour(history):
    return Simulated(LastHour(), history)


POLICIES = {
    "forecast": policy,
    "no-transcripts": without_transcripts,
    "last-hour": last_hour,
    "thresholds": Thresholds,
    "at-once": AtOnce,
}


def print_table(factory, people, seeds):
    print("| Plan | Load | By morning | First night | Harm, evenings | Harvest | Harm, endless |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    by_load = {load: [] for load in LOADS}
    for title, plan in PLANS.items():
        for load, scores in by_load.items():
            scores.append(score(factory, everyone(people, plan, load, seeds)))
            print_row(title, f"{load:.0%}", scores[-1:])
    for load, scores in by_load.items():
        print_row("Mean", f"{load:.0%}", scores)
    print_row("Mean", "all", [each for scores in by_load.values() for each in scores])


def print_row(plan, load, scores):
    morning, first, evening_harm, harvest, endless_harm = Score(*map(mean, zip(*scores, strict=True)))
    cells = f"{morning:.0%}", f"{first:.0%}", f"{evening_harm:.2%}", f"{harvest:.0%}", f"{endless_harm:.2%}"
    print(f"| {plan} | {load} | {' | '.join(cells)} |", flush=True)


def main():
    personas = TUNED_ON | HELD_OUT
    parser = argparse.ArgumentParser(description="Score a capacity policy on each plan and load.")
    parser.add_argument("--policy", choices=POLICIES, default="forecast")
    parser.add_argument(
        "--persona", action="append", choices=personas, default=[], help="default: the held-out"
    )
    parser.add_argument(
        "--trace", action="append", type=Path, default=[], help="replay a CSV file of start,end,amount rows"
    )
    parser.add_argument("--seeds", type=int, default=4, help="users of each persona, plan and load")
    parser.add_argument("--first-seed", type=int, default=200, help="lower seeds were used for tuning")
    options = parser.parse_args()
    try:
        people = [*(personas[name] for name in options.persona), *map(recorded, options.trace)]
    except (OSError, LookupError, ValueError) as error:
        parser.error(f"a trace needs the columns start, end (ISO times) and amount, and some rows: {error!r}")
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    print_table(POLICIES[options.policy], people or list(HELD_OUT.values()), seeds)


if __name__ == "__main__":
    main()
