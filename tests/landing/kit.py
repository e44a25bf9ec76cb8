"""Tasks that finish at once, for tests of what comes next. The test itself writes the agent's files."""

from contextlib import contextmanager

from sparetime.claude.endings import FINISHED
from sparetime.claude.reserved import RESERVED
from sparetime.claude.session.live_run import LiveRun
from sparetime.queue.drafts import Draft
from sparetime.runner.context import runner_context
from sparetime.runner.settle import settle
from sparetime.scheduling.admission import Offer
from tests.support.world import bash, git, say
from tests.workspace.conftest import Folder


def add(queue, repo, title="Work", parents=(), check="", **settings):
    draft = Draft(str(repo), title, depends_on=list(map(str, parents)), check=check, **settings)
    return queue.intake.add(draft).task.id


@contextmanager
def running(queue, id, summary="Done."):
    """One run, in which the block does the agent's part in the folder that it is given."""
    run = queue.admission.admit(Offer("test", only=id, on_reserve=True))
    live = LiveRun(runner_context(queue, mark="test/", patient=False), run.id)
    workspace = queue.workspaces.open(queue.survey.before_run(live.task), RESERVED)
    for message in queue.store.messages.undelivered(id):
        queue.store.messages.delivered(message.id, "uuid")
    yield Folder(workspace.root)
    live.update(result=summary)
    live.task = queue.store.tasks.get(id)
    queue.workspaces.save(live.task)
    settle(live, FINISHED)


def finish(queue, repo, files, title="Work", summary="Done.", **settings):
    """Adds a task that writes these files; None deletes one. Returns its id."""
    id = add(queue, repo, title, **settings)
    with running(queue, id, summary) as agent:
        agent.write(files)
    return id


def follow_up(queue, id, files):
    queue.steering.send(id, "Go on")
    with running(queue, id) as agent:
        agent.write(files)


def shown(queue, id, since=None):
    """The paths in the task's diff."""
    return [change.path for change in queue.diffs.changes(queue.store.tasks.get(id), since)]


def tracked(repo, commit="main"):
    return git(repo, "ls-tree", "-r", "--name-only", commit).split()


def subjects(repo, since):
    return git(repo, "log", "--format=%s", "--first-parent", "--reverse", f"{since}..main").splitlines()


KEEP_BOTH_SIDES = r"git grep -lz '^<<<<<<< ' | xargs -0 sed -i -E '/^(<{7} .*|={7}|>{7} .*)$/d'"
ON_CONFLICT, ON_FAILING_CHECK = "Git could not settle", "exited with"


def teach(world, told, *commands):
    """What the scripted model does whenever Sparetime tells it these words."""
    world.model.scripts[told] = [*map(bash, commands), say(f"Saw to it: {commands}")]
