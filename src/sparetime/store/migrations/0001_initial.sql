-- Times are Unix seconds. Flags are 0 or 1. Lists of names are joined with commas.

CREATE TABLE migrations (
    version    INTEGER PRIMARY KEY,
    applied_at DOUBLE PRECISION NOT NULL
);

CREATE TABLE memos (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

-- tasks/records.py says what each column means.
CREATE TABLE tasks (
    id            SERIAL_KEY,
    uuid          TEXT NOT NULL UNIQUE,
    state         TEXT NOT NULL CHECK (state IN
                      ('proposed', 'pending', 'running', 'unfinished', 'done', 'failed', 'cancelled')),
    reason        TEXT,
    detail        TEXT,
    title         TEXT NOT NULL,
    dir           TEXT NOT NULL,
    host          TEXT NOT NULL,
    priority      INTEGER NOT NULL CHECK (priority BETWEEN 1 AND 5),
    start         TEXT NOT NULL CHECK (start IN ('spare', 'now', 'manual')),
    due_at        DOUBLE PRECISION,
    every         TEXT,
    zone          TEXT,
    tags          TEXT NOT NULL DEFAULT '',
    source        TEXT,
    agent         TEXT,
    type          TEXT,
    archived      INTEGER NOT NULL DEFAULT 0,
    quarantined   INTEGER NOT NULL DEFAULT 0,
    terminal      INTEGER NOT NULL DEFAULT 0,

    position      DOUBLE PRECISION NOT NULL,
    resuming      INTEGER NOT NULL DEFAULT 0,
    not_before    DOUBLE PRECISION,
    blockers      INTEGER NOT NULL DEFAULT 0 CHECK (blockers >= 0),
    folder        TEXT,
    claimed_by    TEXT,

    level         TEXT NOT NULL,
    add_caps      TEXT NOT NULL DEFAULT '',
    remove_caps   TEXT NOT NULL DEFAULT '',
    mode          TEXT NOT NULL CHECK (mode IN ('auto', 'ask', 'plan')),
    may_ask       INTEGER NOT NULL DEFAULT 1,
    plan_approved INTEGER NOT NULL DEFAULT 0,
    model         TEXT,
    effort        TEXT,
    check_command TEXT,
    dry_run       INTEGER NOT NULL DEFAULT 0,
    max_minutes   INTEGER NOT NULL,
    max_usd       DOUBLE PRECISION,
    retries       INTEGER,

    repo          TEXT,
    base          TEXT,
    branch        TEXT,
    remote        TEXT,
    mirrored      INTEGER NOT NULL DEFAULT 0,
    start_commit  TEXT,
    tip           TEXT,
    set_up        INTEGER NOT NULL DEFAULT 0,
    files_changed INTEGER NOT NULL DEFAULT 0,
    lines_added   INTEGER NOT NULL DEFAULT 0,
    lines_removed INTEGER NOT NULL DEFAULT 0,

    session_id    TEXT,
    resumable     INTEGER NOT NULL DEFAULT 0,
    briefed       INTEGER NOT NULL DEFAULT 0,
    mid_turn      INTEGER NOT NULL DEFAULT 0,
    attempts      INTEGER NOT NULL DEFAULT 0,
    failed_checks INTEGER NOT NULL DEFAULT 0,
    refusal       TEXT,
    seconds_used  DOUBLE PRECISION NOT NULL DEFAULT 0,
    tokens        BIGINT NOT NULL DEFAULT 0,
    cost_usd      DOUBLE PRECISION NOT NULL DEFAULT 0,
    session_usd   DOUBLE PRECISION NOT NULL DEFAULT 0,

    created_at    DOUBLE PRECISION NOT NULL,
    updated_at    DOUBLE PRECISION NOT NULL,
    started_at    DOUBLE PRECISION,
    finished_at   DOUBLE PRECISION,

    -- Long texts come last, so that SQLite reads a row without them.
    report        TEXT,
    result        TEXT,
    prompt        TEXT NOT NULL,

    CHECK ((finished_at IS NOT NULL) = (state IN ('done', 'failed', 'cancelled'))),
    CHECK (state <> 'unfinished' OR reason IS NOT NULL),
    CHECK (claimed_by IS NULL OR state = 'running')
);

-- Holds only what could start, in the order it would, so that a blocked backlog costs nothing.
CREATE INDEX tasks_ready ON tasks (start, priority, resuming DESC, position, host, folder, session_id, model)
    WHERE state = 'pending' AND quarantined = 0 AND blockers = 0 AND not_before IS NULL;
CREATE INDEX tasks_in_line ON tasks (state, terminal, archived, priority, position, id) WHERE state = 'pending';
CREATE INDEX tasks_later ON tasks (not_before) WHERE not_before IS NOT NULL;
CREATE INDEX tasks_by_state ON tasks (state, terminal, archived, id, started_at, finished_at);
CREATE INDEX tasks_listed ON tasks (terminal, archived, id);
CREATE INDEX tasks_by_dir ON tasks (dir, state, terminal, archived, id, started_at, finished_at);
CREATE INDEX tasks_by_agent ON tasks (agent, state, terminal, archived, id) WHERE agent IS NOT NULL;
CREATE INDEX tasks_by_type ON tasks (type, state, terminal, archived, id) WHERE type IS NOT NULL;
CREATE INDEX tasks_to_review ON tasks (id)
    WHERE files_changed > 0 AND coalesce(reason, '') NOT IN ('merged', 'pull_request');
CREATE INDEX tasks_by_due ON tasks (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX tasks_repeating ON tasks (due_at) WHERE every IS NOT NULL;
CREATE INDEX tasks_quarantined ON tasks (id) WHERE quarantined = 1;

-- How many tasks there are of each kind, so that counting them takes no longer as they grow.
CREATE TABLE tallies (
    dir      TEXT NOT NULL,
    state    TEXT NOT NULL,
    terminal INTEGER NOT NULL,
    archived INTEGER NOT NULL,
    tasks    BIGINT NOT NULL,
    PRIMARY KEY (dir, state, terminal, archived)
);

-- Every other name that a task has had: session ids, imported ids, idempotency keys.
CREATE TABLE task_keys (
    key     TEXT PRIMARY KEY,
    task_id BIGINT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE
);
CREATE INDEX task_keys_by_task ON task_keys (task_id);

CREATE TABLE tags (
    task_id BIGINT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    tag     TEXT NOT NULL,
    PRIMARY KEY (task_id, tag)
);
CREATE INDEX tags_by_name ON tags (tag, task_id);

-- A row outlives its parent, so that a removed parent can still be named.
CREATE TABLE dependencies (
    task_id   BIGINT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    parent_id BIGINT NOT NULL CHECK (parent_id <> task_id),
    met       INTEGER NOT NULL,
    tip       TEXT,
    PRIMARY KEY (task_id, parent_id)
);
CREATE INDEX dependencies_by_parent ON dependencies (parent_id);
CREATE INDEX dependencies_on_newer ON dependencies (parent_id) WHERE parent_id > task_id;

-- Each task's last saved diff, as JSON. The patch is kept only for hosts that cannot see the branch.
CREATE TABLE patches (
    task_id BIGINT PRIMARY KEY REFERENCES tasks (id) ON DELETE CASCADE,
    files   TEXT NOT NULL,
    patch   TEXT NOT NULL
);

-- Runs and events outlive their task: they are the record of what was spent and done.
CREATE TABLE runs (
    id         SERIAL_KEY,
    task_id    BIGINT NOT NULL,
    runner     TEXT NOT NULL,
    host       TEXT NOT NULL,
    login      TEXT NOT NULL,
    folder     TEXT,
    spare      INTEGER NOT NULL,
    stop       TEXT,
    started_at DOUBLE PRECISION NOT NULL,
    ended_at   DOUBLE PRECISION,
    outcome    TEXT,
    reason     TEXT,
    tokens     BIGINT NOT NULL DEFAULT 0,
    cost_usd   DOUBLE PRECISION NOT NULL DEFAULT 0,
    CHECK ((ended_at IS NULL) = (outcome IS NULL))
);
CREATE UNIQUE INDEX one_run_per_task ON runs (task_id) WHERE ended_at IS NULL;
CREATE UNIQUE INDEX one_run_per_folder ON runs (host, folder) WHERE ended_at IS NULL;
CREATE INDEX runs_by_task ON runs (task_id, id);
CREATE INDEX runs_by_end ON runs (ended_at);

CREATE TABLE events (
    id      SERIAL_KEY,
    task_id BIGINT,
    at      DOUBLE PRECISION NOT NULL,
    actor   TEXT NOT NULL,
    kind    TEXT NOT NULL,
    state   TEXT,
    note    TEXT NOT NULL,
    data    TEXT
);
CREATE INDEX events_by_task ON events (task_id, id);
CREATE INDEX events_by_time ON events (at);

CREATE TABLE messages (
    id           SERIAL_KEY,
    task_id      BIGINT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    uuid         TEXT,
    kind         TEXT NOT NULL CHECK (kind IN ('follow-up', 'check', 'answer')),
    author       TEXT NOT NULL,
    created_at   DOUBLE PRECISION NOT NULL,
    delivered_at DOUBLE PRECISION,
    withdrawn    INTEGER NOT NULL DEFAULT 0,
    text         TEXT NOT NULL
);
CREATE INDEX messages_by_task ON messages (task_id, id);

CREATE TABLE entries (
    id      SERIAL_KEY,
    task_id BIGINT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    at      DOUBLE PRECISION NOT NULL,
    kind    TEXT NOT NULL,
    data    TEXT NOT NULL
);
CREATE INDEX entries_by_task ON entries (task_id, id);
CREATE INDEX entries_by_time ON entries (at);

CREATE TABLE asks (
    id          SERIAL_KEY,
    task_id     BIGINT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    kind        TEXT NOT NULL CHECK (kind IN ('permission', 'question', 'plan')),
    tool        TEXT,
    call_id     TEXT,
    signature   TEXT,
    reason      TEXT NOT NULL,
    deferred    INTEGER NOT NULL DEFAULT 0,
    created_at  DOUBLE PRECISION NOT NULL,
    decision    TEXT CHECK (decision IN ('allow', 'always', 'deny', 'withdrawn')),
    answered_at DOUBLE PRECISION,
    used_at     DOUBLE PRECISION,
    answer      TEXT,
    text        TEXT NOT NULL,
    input       TEXT NOT NULL,
    CHECK ((decision IS NULL) = (answered_at IS NULL))
);
CREATE UNIQUE INDEX one_open_ask_per_task ON asks (task_id) WHERE decision IS NULL;
CREATE INDEX asks_by_task ON asks (task_id, id);

CREATE TABLE rules (
    id         SERIAL_KEY,
    project    TEXT NOT NULL,
    tool       TEXT NOT NULL,
    signature  TEXT NOT NULL,
    created_at DOUBLE PRECISION NOT NULL
);
CREATE INDEX rules_by_project ON rules (project, tool);

-- scope is '' for everyone, or names a host or a login. model is '' for every model.
CREATE TABLE holds (
    kind   TEXT NOT NULL,
    scope  TEXT NOT NULL,
    model  TEXT NOT NULL,
    detail TEXT NOT NULL,
    since  DOUBLE PRECISION NOT NULL,
    until  DOUBLE PRECISION,
    PRIMARY KEY (kind, scope, model)
);

CREATE TABLE runners (
    name    TEXT PRIMARY KEY,
    host    TEXT NOT NULL,
    login   TEXT NOT NULL,
    slots   INTEGER NOT NULL,
    serving INTEGER NOT NULL,
    seen_at DOUBLE PRECISION NOT NULL
);

-- Shares are 0 to 1. by_user and by_agents split the week's rise since the reading before.
CREATE TABLE readings (
    id              SERIAL_KEY,
    login           TEXT NOT NULL,
    at              DOUBLE PRECISION NOT NULL,
    source          TEXT NOT NULL,
    five_hour       DOUBLE PRECISION,
    five_hour_reset DOUBLE PRECISION,
    seven_day       DOUBLE PRECISION,
    seven_day_reset DOUBLE PRECISION,
    by_user         DOUBLE PRECISION NOT NULL,
    by_agents       DOUBLE PRECISION NOT NULL,
    models          TEXT
);
CREATE INDEX readings_by_time ON readings (login, at);

-- tasks/handoffs.py says what each column means. A task that the operator added has no row.
CREATE TABLE handoffs (
    task_id   BIGINT PRIMARY KEY REFERENCES tasks (id) ON DELETE CASCADE,
    parent_id BIGINT,
    depth     INTEGER NOT NULL CHECK (depth >= 0),
    ttl_days  INTEGER CHECK (ttl_days >= 1),
    approval  TEXT,
    document  TEXT NOT NULL
);
CREATE INDEX handoffs_by_parent ON handoffs (parent_id) WHERE parent_id IS NOT NULL;

-- Agents list by age, which an import sets apart from the id. It holds every column that they filter on.
CREATE INDEX tasks_by_age ON tasks
    (created_at, id, archived, quarantined, state, reason, agent, source, type, resuming, attempts, started_at)
    WHERE terminal = 0;

-- The expression is STATUS_SQL of handoff/selection.py, and a test keeps the two alike.
CREATE INDEX tasks_by_status ON tasks ((CASE
    WHEN state = 'proposed' AND reason = 'submitted' THEN 'submitted'
    WHEN state = 'proposed' AND reason = 'routing-failed' THEN 'routing-failed'
    WHEN state = 'unfinished' AND reason = 'manual' THEN 'parked'
    WHEN state = 'pending' AND started_at IS NOT NULL AND resuming + attempts > 0 THEN 'in-progress'
    WHEN state = 'proposed' THEN 'pending-approval'
    WHEN state = 'pending' THEN 'approved'
    WHEN state = 'running' THEN 'in-progress'
    WHEN state = 'unfinished' THEN 'in-progress'
    WHEN state = 'done' THEN 'completed'
    WHEN state = 'failed' THEN 'failed'
    WHEN state = 'cancelled' THEN 'cancelled' END), archived, agent) WHERE terminal = 0;
CREATE INDEX tasks_by_source ON tasks (source, archived) WHERE source IS NOT NULL;

-- The files of a watched folder. A row outlives its task, so that a removed task does not come back.
CREATE TABLE task_files (
    folder  TEXT NOT NULL,
    task_id BIGINT NOT NULL,
    path    TEXT NOT NULL,
    stamp   TEXT NOT NULL,
    PRIMARY KEY (folder, task_id)
);
CREATE INDEX task_files_by_path ON task_files (folder, path);

-- A folder of pages. Its script knows page_key, and only the person's browser knows person_key.
CREATE TABLE apps (
    id         SERIAL_KEY,
    host       TEXT NOT NULL,
    folder     TEXT NOT NULL,
    everything INTEGER NOT NULL,
    page_key   TEXT NOT NULL UNIQUE,
    person_key TEXT NOT NULL UNIQUE,
    page_port  INTEGER NOT NULL DEFAULT 0,
    frame_port INTEGER NOT NULL DEFAULT 0,
    UNIQUE (host, folder)
);

-- The tasks that pages made. mode is the one given then, above which no page's follow-up runs.
CREATE TABLE page_tasks (
    task_id BIGINT PRIMARY KEY REFERENCES tasks (id) ON DELETE CASCADE,
    target  TEXT NOT NULL,
    entry   TEXT NOT NULL,
    mode    TEXT NOT NULL
);

-- seen is a number in hexadecimal, whose bit n says that prompt n + 1 is read.
CREATE TABLE marks (
    task_id BIGINT PRIMARY KEY REFERENCES tasks (id) ON DELETE CASCADE,
    seen    TEXT NOT NULL DEFAULT '0',
    deleted INTEGER NOT NULL DEFAULT 0
);

-- Claude Code's transcript files, and how far each is read. A row outlives its task, so that a
-- removed task does not come back. summary is JSON (sessions/summary.py), and NULL for our own runs.
CREATE TABLE transcripts (
    host       TEXT NOT NULL,
    session_id TEXT NOT NULL,
    path       TEXT NOT NULL,
    bytes_read BIGINT NOT NULL,
    task_id    BIGINT UNIQUE REFERENCES tasks (id) ON DELETE SET NULL,
    summary    TEXT,
    PRIMARY KEY (host, session_id)
);
