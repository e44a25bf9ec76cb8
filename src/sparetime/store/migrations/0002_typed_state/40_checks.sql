ALTER TABLE tasks ADD COLUMN check_proposed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE asks ADD COLUMN optional INTEGER NOT NULL DEFAULT 0;
ALTER TABLE asks ADD COLUMN went_without INTEGER NOT NULL DEFAULT 0;
CREATE INDEX asks_gone_without ON asks (task_id) WHERE went_without = 1;

CREATE TABLE checks (
    task_id     TASK_KEY REFERENCES tasks (id) ON DELETE CASCADE,
    tried       TEXT,
    base        TEXT,
    base_passed INTEGER,
    base_cause  TEXT,
    passed      INTEGER,
    command     TEXT,
    tip         TEXT,
    cause       TEXT,
    kept_in     TEXT,
    running     TEXT,
    warnings    TEXT,
    rewritten   TEXT,
    kept_files  TEXT
);
CREATE INDEX checks_by_base ON checks (base) WHERE base_passed = 1;
