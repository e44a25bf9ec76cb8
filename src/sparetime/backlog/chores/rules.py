"""When a chore may run again, and what it is told. Nothing here reads or writes."""

from collections.abc import Sequence

from sparetime.backlog.chores.files import Chore
from sparetime.context.document import one_line
from sparetime.model.chore import Attempt, Fate, Standing

MAX_UNREVIEWED = 5
MOST_DOUBLINGS = 4
REMEMBERED = 20

GROUND_RULES = """\
This is a chore. Nobody asked for this particular change, and the user's time for review is what is scarce.

- Make one small change or none. It should take five minutes to review: about a hundred lines at most, apart \
from lock files. Leave everything else as it is, and put other things that you notice under `attention`.
- Change something only if you are sure that the project's maintainers would want it merged. Finding nothing \
is a good result: change no file, report `done`, and say where you looked.
- Follow the project's conventions, and run its tests. Ask no questions.
- Begin your summary with one line that names the change and its place. Then give the reason and \
the evidence."""


def rest_after(chore: Chore, attempts: Sequence[Attempt]) -> float:
    """Each result that was discarded since the last merged one doubles the rest."""
    discarded = 0
    for attempt in attempts:
        if attempt.fate == Fate.MERGED:
            break
        discarded += attempt.fate == Fate.DISCARDED
    return float(chore.rest * 2 ** min(discarded, MOST_DOUBLINGS))


def rests_until(chore: Chore, standing: Standing, attempts: Sequence[Attempt]) -> float:
    """Zero for a chore that has never run."""
    last = max([standing.queued_at or 0, *(attempt.at for attempt in attempts[:1])])
    return last and last + rest_after(chore, attempts)


def unsettled(attempts: Sequence[Attempt]) -> Attempt | None:
    """The task that has to end, or be reviewed, before the chore runs again."""
    return next((each for each in attempts if each.fate in (Fate.UNDER_WAY, Fate.IN_REVIEW)), None)


def prompt_of(chore: Chore, attempts: Sequence[Attempt], request: str = "") -> str:
    """`request` is what the user adds in their own words."""
    past = [f"- {each.fate.capitalize()}: {one_line(each.result, 500)}" for each in attempts if each.result]
    memory = (
        "This chore has run here before. These are its own reports, the latest first. The user did not want"
        " what was discarded: propose neither that nor anything like it again. Look somewhere new."
    )
    parts = [chore.prompt, request.strip(), GROUND_RULES, *([memory, "\n".join(past)] if past else [])]
    return "\n\n".join(filter(None, parts))
