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
    pages      TEXT NOT NULL DEFAULT '[]',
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
-- removed task does not come back. summary is JSON, and NULL for our own runs.
CREATE TABLE transcripts (
    host       TEXT NOT NULL,
    session_id TEXT NOT NULL,
    path       TEXT NOT NULL,
    bytes_read BIGINT NOT NULL,
    task_id    BIGINT UNIQUE REFERENCES tasks (id) ON DELETE SET NULL,
    summary    TEXT,
    PRIMARY KEY (host, session_id)
);
