-- `reason` and `resuming` each held several facts. Every fact gets a column.

DROP INDEX tasks_ready;
DROP INDEX tasks_in_line;
DROP INDEX tasks_to_review;
DROP INDEX tasks_by_age;
DROP INDEX tasks_by_status;

ALTER TABLE tasks RENAME COLUMN resuming TO goes_first;
ALTER TABLE tasks ADD COLUMN stop_reason TEXT;
ALTER TABLE tasks ADD COLUMN imported_reason TEXT;
ALTER TABLE tasks ADD COLUMN approval TEXT;
ALTER TABLE tasks ADD COLUMN agent_status TEXT;
ALTER TABLE tasks ADD COLUMN host_silent INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tasks ADD COLUMN paused INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tasks ADD COLUMN locked_for TEXT;
ALTER TABLE tasks ADD COLUMN locked_on TEXT;

UPDATE tasks SET
    stop_reason = CASE
        WHEN reason IN (
            'permission', 'checkpoint', 'plan', 'check_failed', 'refused', 'uncertain', 'timeout', 'budget',
            'conflict', 'setup_failed', 'unsaved', 'dry_run_complete', 'manual', 'capacity', 'limit',
            'overage', 'login', 'billing', 'binary', 'disk', 'offline', 'backoff', 'operator', 'quarantine',
            'shutdown', 'interrupted', 'message', 'answered', 'crash', 'silent', 'server_error', 'api_error',
            'lost', 'folder_missing', 'reported', 'error', 'ask', 'abandoned', 'moved'
        ) THEN reason
        WHEN state = 'unfinished' THEN 'imported' END,
    host_silent = CASE WHEN state = 'running' AND reason = 'host_silent' THEN 1 ELSE 0 END,
    -- A task that was cancelled, declined or parked as a proposal has never been approved.
    approval = CASE
        WHEN state = 'proposed' AND reason IN ('submitted', 'routing-failed') THEN reason
        WHEN state = 'proposed' THEN 'awaited'
        WHEN state IN ('pending', 'running') THEN 'given'
        WHEN 'proposed' = coalesce(
            (SELECT e.state FROM events e WHERE e.task_id = tasks.id
                AND e.state IN ('proposed', 'pending', 'running') ORDER BY e.id DESC LIMIT 1),
            (SELECT 'proposed' FROM handoffs h WHERE h.task_id = tasks.id
                AND h.approval IS NOT NULL AND tasks.started_at IS NULL)
        ) THEN 'awaited'
        ELSE 'given' END,
    -- `reorder` overwrote `resuming`, so only the history knows which tasks are paused.
    paused = CASE WHEN state = 'pending' AND started_at IS NOT NULL AND (
        SELECT kind FROM events e WHERE e.task_id = tasks.id AND e.state IS NOT NULL
            AND kind NOT IN ('park', 'unpark', 'attach', 'detach') ORDER BY e.id DESC LIMIT 1
    ) IN ('pause', 'answer') THEN 1 ELSE 0 END;

UPDATE tasks SET
    imported_reason = CASE WHEN stop_reason = 'imported' THEN reason END,
    agent_status = CASE
        WHEN state = 'proposed' AND approval = 'awaited' THEN 'pending-approval'
        WHEN state = 'proposed' THEN approval
        WHEN state = 'pending' AND paused = 0 THEN 'approved'
        WHEN state = 'unfinished' AND stop_reason = 'manual' THEN 'parked'
        WHEN state = 'done' THEN 'completed'
        WHEN state IN ('failed', 'cancelled') THEN state
        ELSE 'in-progress' END;
