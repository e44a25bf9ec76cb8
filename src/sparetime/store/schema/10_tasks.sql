-- model/task.py says what each column means.
CREATE TABLE tasks (
    id              SERIAL_KEY,
    uuid            TEXT NOT NULL UNIQUE,
    state           TEXT NOT NULL CHECK (state IN
                        ('proposed', 'pending', 'running', 'unfinished', 'done', 'failed', 'cancelled')),
    stop_reason     TEXT,
    imported_reason TEXT,
    approval        TEXT NOT NULL,
    agent_status    TEXT NOT NULL,
    detail          TEXT,
    title           TEXT NOT NULL,
    dir             TEXT NOT NULL,
    host            TEXT NOT NULL,
    host_silent     INTEGER NOT NULL DEFAULT 0,
    tags            TEXT NOT NULL DEFAULT '',
    source          TEXT,
    agent           TEXT,
    type            TEXT,
    archived        INTEGER NOT NULL DEFAULT 0,
    quarantined     INTEGER NOT NULL DEFAULT 0,
    origin          TEXT,
    issue           TEXT,
    chore           TEXT,
    terminal        INTEGER NOT NULL DEFAULT 0,

    start           TEXT NOT NULL CHECK (start IN ('spare', 'now', 'manual')),
    priority        INTEGER NOT NULL CHECK (priority BETWEEN 1 AND 5),
    goes_first      INTEGER NOT NULL DEFAULT 0,
    line_rank       INTEGER GENERATED ALWAYS AS
                        (CASE start WHEN 'now' THEN 0 ELSE 100 END + 10 * priority - goes_first) STORED,
    position        DOUBLE PRECISION NOT NULL,
    paused          INTEGER NOT NULL DEFAULT 0,
    due_at          DOUBLE PRECISION,
    finish_by       DOUBLE PRECISION,
    every           TEXT,
    zone            TEXT,
    series          BIGINT,
    skips           TEXT NOT NULL DEFAULT '',
    not_before      DOUBLE PRECISION,
    blockers        INTEGER NOT NULL DEFAULT 0 CHECK (blockers >= 0),
    folder          TEXT,
    claimed_by      TEXT,
    locked_for      TEXT,
    locked_on       TEXT,

    level           TEXT NOT NULL,
    add_caps        TEXT NOT NULL DEFAULT '',
    remove_caps     TEXT NOT NULL DEFAULT '',
    mode            TEXT NOT NULL CHECK (mode IN ('auto', 'ask', 'plan')),
    may_ask         INTEGER NOT NULL DEFAULT 1,
    model           TEXT,
    effort          TEXT,
    check_command   TEXT,
    check_proposed  INTEGER NOT NULL DEFAULT 0,
    second_opinion  INTEGER NOT NULL DEFAULT 0,
    dry_run         INTEGER NOT NULL DEFAULT 0,
    max_minutes     INTEGER NOT NULL,
    max_usd         DOUBLE PRECISION,
    retries         INTEGER,

    attempts        INTEGER NOT NULL DEFAULT 0,
    failed_checks   INTEGER NOT NULL DEFAULT 0,
    seconds_used    DOUBLE PRECISION NOT NULL DEFAULT 0,
    tokens          BIGINT NOT NULL DEFAULT 0,
    cost_usd        DOUBLE PRECISION NOT NULL DEFAULT 0,

    created_at      DOUBLE PRECISION NOT NULL,
    updated_at      DOUBLE PRECISION NOT NULL,
    started_at      DOUBLE PRECISION,
    finished_at     DOUBLE PRECISION,

    -- Long texts come last, so that SQLite reads a row without them.
    result          TEXT,
    prompt          TEXT NOT NULL,

    CHECK ((finished_at IS NOT NULL) = (state IN ('done', 'failed', 'cancelled'))),
    CHECK (claimed_by IS NULL OR state = 'running'),
    CHECK (state <> 'unfinished' OR stop_reason IS NOT NULL),
    CHECK (approval IN ('given', 'awaited', 'submitted', 'routing-failed')),
    CHECK (state <> 'proposed' OR approval <> 'given'),
    CHECK (state NOT IN ('pending', 'running') OR approval = 'given' OR claimed_by IS NOT NULL)
);

-- Holds only what could start, in the order it would, so that a blocked backlog costs nothing.
CREATE INDEX tasks_ready ON tasks (line_rank, position, id, host, folder, model)
    WHERE state = 'pending' AND quarantined = 0 AND blockers = 0 AND start <> 'manual' AND not_before IS NULL
    AND locked_for IS NULL;
CREATE INDEX tasks_in_line ON tasks (state, terminal, archived, line_rank, position, id) WHERE state = 'pending';
CREATE INDEX tasks_locked ON tasks (locked_on) WHERE locked_on IS NOT NULL;
-- Agents list by age, which an import sets apart from the id. It holds every column that they filter on.
CREATE INDEX tasks_by_age ON tasks (created_at, id, archived, quarantined, agent_status, agent, source, type)
    WHERE terminal = 0;
CREATE INDEX tasks_by_status ON tasks (agent_status, archived, agent) WHERE terminal = 0;
CREATE INDEX tasks_later ON tasks (not_before) WHERE not_before IS NOT NULL;
CREATE INDEX tasks_by_state ON tasks (state, terminal, archived, id, started_at, finished_at);
CREATE INDEX tasks_listed ON tasks (terminal, archived, id);
CREATE INDEX tasks_by_dir ON tasks (dir, state, terminal, archived, id, started_at, finished_at);
CREATE INDEX tasks_by_agent ON tasks (agent, state, terminal, archived, id) WHERE agent IS NOT NULL;
CREATE INDEX tasks_by_type ON tasks (type, state, terminal, archived, id) WHERE type IS NOT NULL;
CREATE INDEX tasks_by_due ON tasks (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX tasks_by_deadline ON tasks (finish_by) WHERE finish_by IS NOT NULL;
CREATE INDEX tasks_repeating ON tasks (due_at) WHERE every IS NOT NULL;
CREATE INDEX tasks_quarantined ON tasks (id) WHERE quarantined = 1;
CREATE INDEX tasks_by_source ON tasks (source, archived) WHERE source IS NOT NULL;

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
