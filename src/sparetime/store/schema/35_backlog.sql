-- Each task's latest second opinion. model/opinion.py says what the columns mean; findings is JSON.
CREATE TABLE opinions (
    task_id     BIGINT PRIMARY KEY REFERENCES tasks (id) ON DELETE CASCADE,
    verdict     TEXT NOT NULL CHECK (verdict IN ('passed', 'mending', 'mended', 'open', 'none')),
    summary     TEXT NOT NULL,
    findings    TEXT NOT NULL,
    tip         TEXT,
    fingerprint TEXT NOT NULL,
    cost_usd    DOUBLE PRECISION NOT NULL
);

-- The chores that the user has added to each project.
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
