"""What was spent in each hour of the last eight weeks, and how far each window rose.

An hour is a whole number, counted from the Unix epoch. Entries may arrive in any order.
"""

from typing import Any

from sparetime.capacity.windows import HOUR

WEEK_HOURS = 168
HOURS_KEPT = 8 * WEEK_HOURS

Hourly = dict[int, float]


def hour_of(time: float) -> int:
    return int(time // HOUR)


def add(series: Hourly, hour: int, amount: float) -> None:
    series[hour] = series.get(hour, 0.0) + amount


class Ledger:
    def __init__(self) -> None:
        self.user: Hourly = {}
        """Dollars at API prices, from the user's own transcripts."""
        self.agents: Hourly = {}
        """Dollars at API prices, from the agents' replies."""
        self.rises: dict[str, Hourly] = {}
        """Shares, by window. An hour that no reading covers is absent."""
        self._gaps: list[tuple[str, int, int, float]] = []

    def rose(self, name: str, since: float, until: float, share: float) -> None:
        """Records that a window rose by `share` between two readings."""
        if until - since <= HOUR:
            add(self.rises.setdefault(name, {}), hour_of((since + until) / 2), share)
        else:
            self._gaps.append((name, hour_of(since), hour_of(until), share))

    def rises_of(self, name: str, dearest: float) -> Hourly:
        """A window's rises, with those over long gaps dated by the dollars that were spent meanwhile.

        A dollar explains a share of `dearest` at most. The rest is spread evenly over its gap.
        """
        rises = dict(self.rises.get(name, {}))
        for window, first, last, share in self._gaps:
            if window != name:
                continue
            spent = {h: self.user.get(h, 0.0) + self.agents.get(h, 0.0) for h in range(first, last + 1)}
            total = sum(spent.values())
            rate = min(dearest, share / total) if total else 0.0
            for hour, dollars in spent.items():
                add(rises, hour, dollars * rate + (share - total * rate) / len(spent))
        return rises

    def forget_old(self, now: float) -> None:
        oldest = hour_of(now) - HOURS_KEPT
        for series in (self.user, self.agents, *self.rises.values()):
            for hour in [hour for hour in series if hour < oldest]:
                del series[hour]
        self._gaps = [gap for gap in self._gaps if gap[2] >= oldest]

    def state(self) -> dict[str, Any]:
        rises = {name: _packed(series) for name, series in self.rises.items()}
        return {
            "user": _packed(self.user),
            "agents": _packed(self.agents),
            "rises": rises,
            "gaps": self._gaps,
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.user, self.agents = _unpacked(state["user"]), _unpacked(state["agents"])
        self.rises = {name: _unpacked(series) for name, series in state["rises"].items()}
        self._gaps = [tuple(gap) for gap in state["gaps"]]


def _packed(series: Hourly) -> list[Any]:
    return [list(series), [round(amount, 6) for amount in series.values()]]


def _unpacked(packed: list[Any]) -> Hourly:
    return dict(zip(*packed, strict=True))
