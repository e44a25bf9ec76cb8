"""A spent window holds the models that it limits, for as long as the readings show it spent."""

from collections.abc import Iterable, Sequence

from sparetime.capacity.windows import Window
from sparetime.model.hold import HoldKind, Site
from sparetime.store.store import Store

# The server's clock and ours differ, and a request right at the reset is often still refused.
RESET_MARGIN_SECONDS = 5


def follow_windows(
    store: Store,
    site: Site,
    before: Sequence[Window],
    after: Sequence[Window],
    seen: Sequence[Window],
    asked: Sequence[Window],
) -> None:
    """`seen` are the reading's own windows, and `asked` too if it was taken only to learn of them."""
    freed = _spent(before) - _spent(after)
    with_room = {window.model for window in asked} - _spent(after)
    holds = store.holds.on(site)
    # A model's alias is held with it, and to the same time.
    ends = {hold.until for hold in holds if hold.model and hold.model in freed}
    for hold in holds:
        is_over = hold.model in freed or bool(
            hold.model and hold.until in ends and not _limits(after, hold.model)
        )
        if (hold.kind == HoldKind.OVERAGE and is_over) or (
            hold.kind == HoldKind.LIMIT and (is_over or hold.model in with_room)
        ):
            store.holds.lift(hold.kind, site, model=hold.model)
    for window in seen:
        if window.used >= 1 and window.resets_at:
            until = window.resets_at + RESET_MARGIN_SECONDS
            store.holds.place(
                HoldKind.LIMIT, site, f"The {window.title} limit is spent.", until, window.model
            )


def _spent(windows: Iterable[Window]) -> set[str]:
    """The families of models, with the empty text for all."""
    return {window.model for window in windows if window.used >= 1}


def _limits(windows: Iterable[Window], model: str) -> bool:
    return any(window.model == model for window in windows)
