ALTER TABLE tasks ADD COLUMN second_opinion INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tasks ADD COLUMN origin TEXT;
ALTER TABLE tasks ADD COLUMN issue TEXT;
ALTER TABLE tasks ADD COLUMN chore TEXT;
ALTER TABLE tasks ADD COLUMN series BIGINT;

CREATE TABLE opinions (
    task_id     BIGINT PRIMARY KEY REFERENCES tasks (id) ON DELETE CASCADE,
    verdict     TEXT NOT NULL CHECK (verdict IN ('passed', 'mending', 'mended', 'open', 'none')),
    summary     TEXT NOT NULL,
    findings    TEXT NOT NULL,
    tip         TEXT,
    fingerprint TEXT NOT NULL,
    cost_usd    DOUBLE PRECISION NOT NULL
);

CREATE TABLE chores (
    id        SERIAL_KEY,
    host      TEXT NOT NULL,
    dir       TEXT NOT NULL,
    name      TEXT NOT NULL,
    added_at  DOUBLE PRECISION NOT NULL,
    queued_at DOUBLE PRECISION,
    UNIQUE (host, dir, name)
);

CREATE INDEX tasks_of_chores ON tasks (chore, dir, id) WHERE chore IS NOT NULL;
CREATE INDEX tasks_of_series ON tasks (series, id) WHERE series IS NOT NULL;
