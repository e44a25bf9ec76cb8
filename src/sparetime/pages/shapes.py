"""What a page is told of a task and a prompt. kit/fused.d.ts says what each field means."""

from msgspec import Struct


class PageMessage(Struct, kw_only=True, gc=False):
    message_id: str
    body: str
    anchor: str
    kind: str
    at: float
    ran_at: float
    turn_at: float
    queue_at: float
    state: str
    turn: str
    unread: bool
    limited: bool
    immediate: bool
    entry_id: str
    template_id: str = ""


class PageTask(Struct, kw_only=True, gc=False):
    id: str
    key: str
    session_id: str
    entry_id: str
    task_id: str
    title: str
    title_source: str
    project: str
    target: str
    entry: str
    status: str
    outcome: str
    detail: str
    result: str
    cost_usd: float
    priority: int
    live: bool
    failed: bool
    blocked_reason: str
    resumes_at: float
    attention: dict[str, str] | None
    model: str
    effort: str
    entrypoint: str | None
    messages: list[PageMessage]
    message_count: int
    unread: int
    last_message: dict[str, object] | None
    last_reply: str
    started: float
    last_active: float
    happened_at: float
    next_run_repeats: bool
    queue_key: str

    # For a task that waits.
    next_run: float = 0
    next_run_entry: str = ""
    queue_position: int = 0
    queue_priority: bool = False
    queue_waiting: int = 0
    queue_ahead: str = ""
    queue_ahead_title: str = ""
    queue_ahead_key: str = ""
    queue_ahead_session: str = ""
    queue_ahead_target: str = ""

    # Pages may read these, which have no counterpart here.
    backend: str = "claude"
    description: str = ""
    prs: tuple[()] = ()
    repo: str = ""
    bot: str = ""
    entry_origin: str = ""
    bound_draft: str = ""
    canvas: None = None
    draft: None = None
    background_jobs: None = None
    queue_blocking: bool = False
    folder_missing: bool = False
