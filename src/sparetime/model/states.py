"""Four facts about a task: where it is, why it stopped, its approval, and whether its work has landed."""

from enum import StrEnum


class State(StrEnum):
    """Where a task is. Lists show the states in this order."""

    PROPOSED = "proposed"  # it waits for the operator's approval
    PENDING = "pending"  # it waits in line, for its first run or to resume
    RUNNING = "running"  # a runner has it, or someone has claimed it
    DONE = "done"  # the agent finished and the check passed, or its work was merged
    UNFINISHED = "unfinished"  # it has stopped, and needs the operator
    FAILED = "failed"  # it has stopped, and has no tries left
    CANCELLED = "cancelled"  # someone called it off, or discarded or undid its work


FINISHED = frozenset({State.DONE, State.FAILED, State.CANCELLED})
OPEN = frozenset(State) - FINISHED
AT_REST = FINISHED | {State.UNFINISHED}
"""Nothing more happens to such a task until someone acts on it."""


class StopReason(StrEnum):
    """Why a task, or one of its runs, stopped before it was done."""

    # The task is `unfinished`, and needs the operator.
    PERMISSION = "permission"  # a tool call waits for a yes or a no
    CHECKPOINT = "checkpoint"  # a question waits for an answer
    PLAN = "plan"  # a plan waits for approval
    CHECK_FAILED = "check_failed"  # the check still fails after the agent's tries to mend it
    CHECK_BROKEN = "check_broken"  # the check cannot start, so no agent was started
    REFUSED = "refused"  # a tool call was refused, and no check shows that the work is whole
    UNCERTAIN = "uncertain"  # the agent did only a part, or a hook stopped it
    TIMEOUT = "timeout"  # it used up its minutes
    BUDGET = "budget"  # it used up its dollars; or, in a pause, its share of the day's
    CONFLICT = "conflict"  # its workspace cannot be made, as when its parents' results conflict
    SETUP_FAILED = "setup_failed"  # the project's setup command failed
    CREDITS = "credits"  # its model needs paid credits
    UNSAVED = "unsaved"  # its work could not be saved, and is still in its workspace
    DRY_RUN_COMPLETE = "dry_run_complete"  # a dry run has finished, and its diff is ready
    MANUAL = "manual"  # someone parked it
    IMPORTED = "imported"  # another system stopped it, for the reason in `Task.imported_reason`

    # The task is paused. It is `pending` again, and resumes by itself.
    CAPACITY = "capacity"  # spare capacity ran out
    LIMIT = "limit"  # a window of the plan is spent
    OVERAGE = "overage"  # further requests would be paid extra usage
    LOGIN = "login"  # Claude Code is not logged in
    BILLING = "billing"  # Claude Code would bill something other than what the user chose
    BINARY = "binary"  # Claude Code cannot be started
    DISK = "disk"  # the disk is full; or, for an `unfinished` task, it was this task that filled it
    OFFLINE = "offline"  # the model cannot be reached
    BACKOFF = "backoff"  # other runs have been failing, so this host waits
    OPERATOR = "operator"  # the operator paused the queue
    QUARANTINE = "quarantine"  # the operator quarantined the task
    SHUTDOWN = "shutdown"  # its runner was stopped
    INTERRUPTED = "interrupted"  # its runner died, or it was imported while under way
    MESSAGE = "message"  # a follow-up arrived as the run ended
    ANSWERED = "answered"  # the answer to its ask arrived as the run ended

    # The run failed. The task is tried again while it has tries left, and is `failed` after that.
    CRASH = "crash"  # Claude Code exited with no result
    SILENT = "silent"  # Claude Code did not start, or printed nothing for too long
    SERVER_ERROR = "server_error"  # the model's server failed
    API_ERROR = "api_error"  # the model's server refused the request
    LOST = "lost"  # Claude Code no longer has the conversation
    FOLDER_MISSING = "folder_missing"  # the project's folder is gone
    REPORTED = "reported"  # the agent said that it failed
    ERROR = "error"  # anything else went wrong

    # Only a run ends for these reasons. Its task gets one of the above, or none.
    ASK = "ask"  # it opened an ask
    ABANDONED = "abandoned"  # it was stopped while its runner was dead
    MOVED = "moved"  # its task was given to another host


FAILURES = frozenset(
    {
        *(StopReason.CRASH, StopReason.SILENT, StopReason.SERVER_ERROR, StopReason.API_ERROR),
        *(StopReason.LOST, StopReason.FOLDER_MISSING, StopReason.REPORTED, StopReason.ERROR),
    }
)


class Approval(StrEnum):
    """Whether a task may run. Cancelling or parking a task does not change it."""

    GIVEN = "given"  # the operator added or approved it, or the rules let it through
    AWAITED = "awaited"  # only the operator can let it run
    SUBMITTED = "submitted"  # the same, for a task file that no rules had judged yet
    ROUTING_FAILED = "routing-failed"  # the same, for a task file for which no agent was found


class Landing(StrEnum):
    """What has become of the latest work in a task's workspace."""

    NONE = "none"  # there is no work yet, or it awaits review
    MERGED = "merged"  # all of it is on the base; the `landings` table has the commit
    PULL_REQUEST = "pull_request"  # it was pushed, and is reviewed there
    DISCARDED = "discarded"  # it was thrown away, and nothing of the task has landed
    UNDONE = "undone"  # it was merged and then reverted, and is back on the task's branch
