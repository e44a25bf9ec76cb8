-- Runs and events have no foreign key, as a little of each outlives its task. See tables/leftovers.py.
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
