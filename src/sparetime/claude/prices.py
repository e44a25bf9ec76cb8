"""What a reply would cost at API prices. The plan's limits move roughly in step with that."""

from collections.abc import Mapping
from functools import cache
from typing import Any

# Dollars for a million input tokens, and for a million read from the cache, as Claude Code 2.1.358 counts
# them. The first name that a model's id contains wins, so an unknown version is priced as the newest.
PRICES = {
    "fable-5-1": (10.0, 0.25),
    "fable-5-2": (8.0, 0.2),
    "fable-5": (10.0, 1.0),
    "fable": (8.0, 0.2),
    "opus-5-5": (4.0, 0.2),
    "opus-5-6": (4.0, 0.2),
    "opus-5": (5.0, 0.5),
    "opus-4": (5.0, 0.5),
    "opus": (4.0, 0.2),
    "sonnet-4": (3.0, 0.3),
    "haiku-4": (1.0, 0.1),
    "haiku": (0.1, 0.01),
    "": (2.0, 0.1),
}
# Multiples of the input price.
OUTPUT, CACHE_WRITE, HOUR_LONG_CACHE_WRITE = 5.0, 1.25, 2.0


def dollars(model: str, usage: Mapping[str, Any]) -> float:
    """`usage` is the Messages API's count of a reply's tokens."""
    written, by_lifetime = _count(usage, "cache_creation_input_tokens"), usage.get("cache_creation")
    for_an_hour = _count(by_lifetime, "ephemeral_1h_input_tokens") if isinstance(by_lifetime, dict) else 0
    as_input = (
        _count(usage, "input_tokens")
        + OUTPUT * _count(usage, "output_tokens")
        + CACHE_WRITE * max(0, written - for_an_hour)
        + HOUR_LONG_CACHE_WRITE * for_an_hour
    )
    input_price, cached_price = _prices(model)
    return (input_price * as_input + cached_price * _count(usage, "cache_read_input_tokens")) / 1e6


@cache
def _prices(model: str) -> tuple[float, float]:
    return next(prices for name, prices in PRICES.items() if name in model)


def _count(usage: Mapping[str, Any], name: str) -> int:
    tokens = usage.get(name)
    return tokens if isinstance(tokens, int) and 0 < tokens < 1e9 else 0
