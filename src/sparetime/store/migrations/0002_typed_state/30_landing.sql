-- Landing: where a task's base and repository were, undone merges, and the tasks in review.

ALTER TABLE workspaces ADD COLUMN main_repo TEXT;
ALTER TABLE workspaces ADD COLUMN base_commit TEXT;
ALTER TABLE workspaces ADD COLUMN pull_request TEXT;
ALTER TABLE workspaces ADD COLUMN finished_start TEXT;
ALTER TABLE workspaces ADD COLUMN finished_tip TEXT;
ALTER TABLE landings ADD COLUMN undone_at DOUBLE PRECISION;

UPDATE workspaces SET pull_request = (SELECT detail FROM tasks WHERE id = task_id) WHERE landing = 'pull_request';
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
