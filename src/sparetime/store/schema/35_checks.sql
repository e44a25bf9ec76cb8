-- model/check.py says what each column means.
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
