-- The text that a task's agent is writing at this moment. Once it is whole, it is an entry.
CREATE TABLE partial_replies (
    task_id BIGINT PRIMARY KEY REFERENCES tasks (id) ON DELETE CASCADE,
    run_id  BIGINT NOT NULL,
    text    TEXT NOT NULL
);
