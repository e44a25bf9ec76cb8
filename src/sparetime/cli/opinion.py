"""A second opinion, as the command line shows it."""

from sparetime.model.opinion import Opinion
from sparetime.model.task import Task


def opinion_lines(task: Task, opinion: Opinion | None) -> list[str]:
    """The verdict, and then each finding that stands."""
    if not opinion:
        return []
    outdated = " The work has changed since." * opinion.is_outdated(task)
    findings = [f"  {each.place} {' '.join(each.text.split())}" for each in opinion.open_findings]
    return [f"Second opinion: {opinion.headline} {opinion.summary}{outdated}", *findings]
