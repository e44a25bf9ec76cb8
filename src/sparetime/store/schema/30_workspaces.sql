CREATE TABLE workspaces (
    task_id       TASK_KEY REFERENCES tasks (id) ON DELETE CASCADE,
    landing       TEXT NOT NULL DEFAULT 'none'
        CHECK (landing IN ('none', 'merged', 'pull_request', 'discarded', 'undone')),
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
    main_repo     TEXT,
    base_commit   TEXT,
    pull_request  TEXT,
    finished_start TEXT,
    finished_tip  TEXT
);
CREATE INDEX workspaces_to_review ON workspaces (task_id) WHERE files_changed > 0 AND landing = 'none';
CREATE INDEX workspaces_with_pull_request ON workspaces (task_id) WHERE landing = 'pull_request';

-- What stands between a task in review and its base. outlook, problem and request are JSON.
CREATE TABLE reviews (
    task_id BIGINT PRIMARY KEY REFERENCES tasks (id) ON DELETE CASCADE,
    outlook TEXT,
    problem TEXT,
    step    TEXT CHECK (step IN ('queued', 'checking', 'updating')),
    request TEXT
);
CREATE INDEX reviews_requested ON reviews (task_id) WHERE request IS NOT NULL;

-- Each merge of a task's work. files and patch are copied from patches.
CREATE TABLE landings (
    id            SERIAL_KEY,
    task_id       BIGINT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    at            DOUBLE PRECISION NOT NULL,
    target        TEXT NOT NULL,
    landed_commit TEXT,
    start_commit  TEXT,
    tip           TEXT,
    files_changed INTEGER NOT NULL,
    lines_added   INTEGER NOT NULL,
    lines_removed INTEGER NOT NULL,
    files         TEXT,
    patch         TEXT,
    undone_at     DOUBLE PRECISION
);
CREATE INDEX landings_by_task ON landings (task_id, id);

-- Each task's last saved diff, as JSON. The patch is kept only for hosts that cannot see the branch.
CREATE TABLE patches (
    task_id BIGINT PRIMARY KEY REFERENCES tasks (id) ON DELETE CASCADE,
    files   TEXT NOT NULL,
    patch   TEXT NOT NULL
);
