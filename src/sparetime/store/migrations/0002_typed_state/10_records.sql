-- The conversation, the workspace and each landing get tables of their own.

CREATE TABLE conversations (
    task_id       TASK_KEY REFERENCES tasks (id) ON DELETE CASCADE,
    session_id    TEXT,
    resumable     INTEGER NOT NULL DEFAULT 0,
    briefed       INTEGER NOT NULL DEFAULT 0,
    mid_turn      INTEGER NOT NULL DEFAULT 0,
    plan_approved INTEGER NOT NULL DEFAULT 0,
    session_usd   DOUBLE PRECISION NOT NULL DEFAULT 0,
    refusal       TEXT,
    report        TEXT
);
CREATE INDEX conversations_by_session ON conversations (session_id) WHERE session_id IS NOT NULL;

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
    lines_removed INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX workspaces_to_review ON workspaces (task_id) WHERE files_changed > 0 AND landing = 'none';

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
    patch         TEXT
);
CREATE INDEX landings_by_task ON landings (task_id, id);

INSERT INTO conversations
SELECT id, session_id, resumable, briefed, mid_turn, plan_approved, session_usd, refusal, report FROM tasks;

INSERT INTO workspaces
SELECT id,
    CASE WHEN state IN ('done', 'cancelled') AND reason IN ('merged', 'pull_request', 'discarded')
        THEN reason ELSE 'none' END,
    repo, base, branch, remote, mirrored, start_commit, tip, set_up, files_changed, lines_added, lines_removed
FROM tasks;

-- Format 1 kept no commit, and a follow-up erased all of a merge but its event, "Merged into main."
INSERT INTO landings (task_id, at, target, files_changed, lines_added, lines_removed)
SELECT task_id, at, CASE WHEN note = '' THEN 'its base' ELSE substr(note, 13, length(note) - 13) END, 0, 0, 0
FROM events
WHERE id IN (SELECT max(id) FROM events WHERE kind = 'merge' GROUP BY task_id) AND task_id IN (SELECT id FROM tasks)
ORDER BY id;

UPDATE landings SET (start_commit, tip, files_changed, lines_added, lines_removed, files, patch) = (
    SELECT start_commit, tip, files_changed, lines_added, lines_removed, files, patch
    FROM workspaces w LEFT JOIN patches p ON p.task_id = w.task_id WHERE w.task_id = landings.task_id
) WHERE task_id IN (SELECT task_id FROM workspaces WHERE landing = 'merged');
