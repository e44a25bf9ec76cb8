"""`spend`: a share of the week that the user gives to spare work, whatever the reserve."""

from typing import NamedTuple

from sparetime.capacity.knowledge import Knowledge
from sparetime.errors import Invalid
from sparetime.machine import Machine
from sparetime.model.actor import OPERATOR, Actor, operator_only
from sparetime.scheduling.learned import learned
from sparetime.scheduling.zones import next_morning
from sparetime.store.store import Store
from sparetime.times import describe


class Allowance(NamedTuple):
    share: float
    left: float
    until: float


def allowance_of(store: Store, login: str, known: Knowledge) -> Allowance | None:
    share, until, used_before = store.memos.get(f"allowance:{login}", (0, 0, 0))
    if not share or store.now() >= until:
        return None
    return Allowance(share, max(0.0, round(share - (known.agents_total - used_before), 6)), until)


def allow(
    store: Store,
    machine: Machine,
    percent: float,
    until: float | None = None,
    actor: Actor = OPERATOR,
    zone: str | None = None,
) -> None:
    """Replaces any earlier allowance, so 0 takes one back."""
    operator_only(actor, "spend the reserve")
    if machine.config.billing == "api":
        raise Invalid("With API billing there is no week to spend. Raise daily_budget_usd instead.")
    if not (percent == 0 or 1 <= percent <= 100):
        raise Invalid(f"Give a percent of the week from 1 to 100, or 0 to take it back, not {percent:g}.")
    now, login = store.now(), machine.config.login
    until = next_morning(now, zone) if until is None else until
    if until <= now:
        raise Invalid(f"That is {describe(until, now)}. Give a time that is still to come.")
    with store.write():
        known = learned(store, login)
        store.memos.set(f"allowance:{login}", (percent / 100, until, known.agents_total))
        note = f"Spare work may take {percent:g}% more of the week until {describe(until, now)}."
        store.history.record(None, actor, "spend", note if percent else "The reserve applies again.")
