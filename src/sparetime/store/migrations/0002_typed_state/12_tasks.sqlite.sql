-- SQLite cannot change a constraint in place, so the table is rebuilt.

CREATE TABLE new_tasks (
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
    terminal        INTEGER NOT NULL DEFAULT 0,

    start           TEXT NOT NULL CHECK (start IN ('spare', 'now', 'manual')),
    priority        INTEGER NOT NULL CHECK (priority BETWEEN 1 AND 5),
    goes_first      INTEGER NOT NULL DEFAULT 0,
    line_rank       INTEGER GENERATED ALWAYS AS
                        (CASE start WHEN 'now' THEN 0 ELSE 100 END + 10 * priority - goes_first) STORED,
    position        DOUBLE PRECISION NOT NULL,
    paused          INTEGER NOT NULL DEFAULT 0,
    due_at          DOUBLE PRECISION,
    every           TEXT,
    zone            TEXT,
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

INSERT INTO new_tasks (
    id, uuid, state, stop_reason, imported_reason, approval, agent_status, detail, title, dir, host,
    host_silent, tags, source, agent, type, archived, quarantined, terminal, start, priority, goes_first,
    position, paused, due_at, every, zone, not_before, blockers, folder, claimed_by, locked_for, locked_on,
    level, add_caps, remove_caps, mode, may_ask, model, effort, check_command, dry_run, max_minutes, max_usd,
    retries, attempts, failed_checks, seconds_used, tokens, cost_usd, created_at, updated_at, started_at,
    finished_at, result, prompt
) SELECT
    id, uuid, state, stop_reason, imported_reason, approval, agent_status, detail, title, dir, host,
    host_silent, tags, source, agent, type, archived, quarantined, terminal, start, priority, goes_first,
    position, paused, due_at, every, zone, not_before, blockers, folder, claimed_by, locked_for, locked_on,
    level, add_caps, remove_caps, mode, may_ask, model, effort, check_command, dry_run, max_minutes, max_usd,
    retries, attempts, failed_checks, seconds_used, tokens, cost_usd, created_at, updated_at, started_at,
    finished_at, result, prompt
FROM tasks;

DROP TABLE tasks;
ALTER TABLE new_tasks RENAME TO tasks;

CREATE INDEX tasks_later ON tasks (not_before) WHERE not_before IS NOT NULL;
CREATE INDEX tasks_by_state ON tasks (state, terminal, archived, id, started_at, finished_at);
CREATE INDEX tasks_listed ON tasks (terminal, archived, id);
CREATE INDEX tasks_by_dir ON tasks (dir, state, terminal, archived, id, started_at, finished_at);
CREATE INDEX tasks_by_agent ON tasks (agent, state, terminal, archived, id) WHERE agent IS NOT NULL;
CREATE INDEX tasks_by_type ON tasks (type, state, terminal, archived, id) WHERE type IS NOT NULL;
CREATE INDEX tasks_by_due ON tasks (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX tasks_repeating ON tasks (due_at) WHERE every IS NOT NULL;
CREATE INDEX tasks_quarantined ON tasks (id) WHERE quarantined = 1;
CREATE INDEX tasks_by_source ON tasks (source, archived) WHERE source IS NOT NULL;
