"""Commands that move a task along."""

from sparetime.cli.command import ID, JSON, WAIT, Argument, argument, command, flag
from sparetime.cli.concluding import conclude
from sparetime.cli.opening import open_queue
from sparetime.cli.outcome import outcome
from sparetime.cli.output import print_json, report, say, table
from sparetime.cli.several import SEVERAL, Chosen
from sparetime.cli.stdin import given
from sparetime.cli.worker_errors import in_folder_words
from sparetime.core import Queue
from sparetime.errors import Invalid
from sparetime.model.actor import OPERATOR
from sparetime.model.ask import AskKind
from sparetime.model.run import STOP_WAIT_SECONDS
from sparetime.model.states import AT_REST, OPEN, Landing, State
from sparetime.model.task import Task


def _decision(name: str, help: str) -> Argument:
    return argument(f"--{name}", help, dest="decisions", action="append_const", const=name, default=[])


NOW = flag("--now", "go on at once, without waiting for spare capacity; --wait implies it")


def _hurried(queue: Queue, task: Task, now: bool) -> Task:
    return queue.steering.hurry(task.id) if now else task


def _moved(queue: Queue, task: Task, text: str, wait: bool, as_json: bool) -> int:
    if not as_json:
        say(text)
    return conclude(queue, task, wait, as_json)


@command(*SEVERAL, WAIT, JSON)
def start(ids: list[str], tag: str | None, wait: bool, as_json: bool) -> int:
    """Run pending tasks now, without waiting for spare capacity or their due time."""
    queue = open_queue()
    chosen = Chosen(queue, ids, tag, lambda task: task.state == State.PENDING)
    started = chosen.each(lambda task: queue.steering.start(task.id))
    return chosen.report(started, lambda task: f"Task {task.id} starts as soon as it can", wait, as_json)


@command(ID, WAIT, JSON)
def approve(id: str, wait: bool, as_json: bool) -> int:
    """Approve a task that an agent proposed."""
    queue = open_queue()
    task = queue.steering.approve(id)
    return _moved(queue, task, f"Approved {task.id}", wait, as_json)


@command(ID, argument("text", "the message, or - to read it from standard input"), NOW, WAIT, JSON)
def send(id: str, text: str, now: bool, wait: bool, as_json: bool) -> int:
    """Send a follow-up to a running agent, or resume a finished conversation with it."""
    queue = open_queue()
    task = _hurried(queue, queue.steering.send(id, given(text, "message")), now or wait)
    parked = (
        "; it is delivered once you have answered the open ask" if queue.store.asks.waiting(task.id) else ""
    )
    return _moved(queue, task, f"Sent to task {task.id}{parked}", wait, as_json)


@command(
    ID,
    argument("text", "the answer to a question, or a note for the agent", nargs="?"),
    _decision("allow", "allow this call once, or approve the plan"),
    _decision("always", "allow it in this project from now on; see `sparetime rules`"),
    _decision("deny", "refuse; a note alone does that too"),
    NOW,
    WAIT,
    JSON,
)
def answer(id: str, text: str | None, decisions: list[str], now: bool, wait: bool, as_json: bool) -> int:
    """Answer a task's open permission, question or plan. The same conversation goes on.

    With no ask open, --allow gives the task what it went without and resumes it. --deny dismisses that.
    """
    if len(set(decisions)) > 1:
        raise Invalid("Give only one of --allow, --always and --deny.")
    queue = open_queue()
    missed = queue.store.asks.gone_without(queue.store.tasks.get(id).id)
    ask = queue.steering.answer(id, next(iter(decisions), None), text and given(text, "answer"))
    said = "Answered" if ask.kind == AskKind.QUESTION else "Allowed" if ask.allowed else "Denied"
    task = _hurried(queue, queue.store.tasks.get(id), now or wait)
    lines = (f"{said}: {each.summary}" for each in (missed if ask.went_without else [ask]))
    return _moved(queue, task, "\n".join(lines), wait, as_json)


@command(
    ID,
    argument("--timeout", "give up after this long, with exit code 124", type=float, metavar="SECONDS"),
    JSON,
)
def wait(id: str, timeout: float | None, as_json: bool) -> int:
    """Show a task's progress until it is finished or needs you. Exit code 0 means done."""
    from sparetime.cli.progress import see_through

    queue = open_queue()
    task = see_through(queue, queue.store.tasks.get(id), timeout, run=False)
    code = outcome(queue, task, as_json)
    return 124 if task.state in (State.PROPOSED, State.PENDING, State.RUNNING) else code


@command(*SEVERAL, argument("--note", "why, for the history", default=""), JSON)
def cancel(ids: list[str], tag: str | None, note: str, as_json: bool) -> int:
    """Cancel tasks. Their agents are stopped, and what they have done so far is kept."""

    def said(task: Task) -> str:
        return f"Task {task.id} is being stopped" if task.state == State.RUNNING else f"Cancelled {task.id}"

    queue = open_queue()
    chosen = Chosen(queue, ids, tag, lambda task: task.state in OPEN)
    chosen.tasks.sort(key=lambda task: task.state == State.RUNNING)  # or a freed slot would start another
    stopping = chosen.each(lambda task: queue.steering.cancel(task.id, note=note))
    stopped = [queue.steering.wait(task.id, STOP_WAIT_SECONDS) for task in stopping]
    return chosen.report(stopped, said, False, as_json)


@command(*SEVERAL, NOW, WAIT, JSON)
def retry(ids: list[str], tag: str | None, now: bool, wait: bool, as_json: bool) -> int:
    """Queue unfinished, failed or cancelled tasks again. Each keeps its conversation and its work.

    A tag or a range leaves out the tasks that wait for your answer, and those whose work you threw away.
    """

    def has_stopped(task: Task) -> bool:
        unwanted = task.workspace.landing in (Landing.DISCARDED, Landing.UNDONE)
        return task.state in AT_REST and not (
            task.ran_through or unwanted or queue.store.asks.waiting(task.id)
        )

    def requeue(task: Task) -> Task:
        with in_folder_words():
            return _hurried(queue, queue.steering.retry(task.id), now or wait)

    def said(task: Task) -> str:
        answered = any(ask.kind == AskKind.QUESTION for ask in queue.store.asks.unused(task.id))
        return f"Moved {task.id} -> pending/" + "\n  (checkpoint_answer preserved)" * answered

    queue = open_queue()
    chosen = Chosen(queue, ids, tag, has_stopped)
    return chosen.report(chosen.each(requeue), said, wait, as_json)


@command(ID)
def attach(id: str) -> int:
    """Open the task's conversation in an interactive Claude Code, in its workspace.

    Your own permissions apply there, not the task's level. What you change is saved to its branch.
    """
    from sparetime.runner.attach import attach

    return attach(open_queue(), id)


@command(argument("--revoke", "delete this rule", type=int, metavar="RULE"), JSON)
def rules(revoke: int | None, as_json: bool) -> None:
    """List or revoke what you allowed with `answer --always`."""
    queue = open_queue()
    if revoke is not None:
        queue.store.rules.revoke(revoke, OPERATOR)
        report({"revoked": str(revoke)}, f"Revoked rule {revoke}", as_json)
    elif as_json:
        print_json([rule._asdict() | {"id": str(rule.id)} for rule in queue.store.rules.all()])
    elif found := queue.store.rules.all():
        table(
            ["RULE", "PROJECT", "TOOL", "ALLOWED"],
            [[str(r.id), r.project, r.tool, r.signature] for r in found],
        )
    else:
        say("There are no rules.")
