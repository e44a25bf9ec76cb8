-- Apart from `tasks`, or every change of state would index the prompt again.
CREATE TABLE task_words (
    rowid BIGINT PRIMARY KEY REFERENCES tasks (id) ON DELETE CASCADE,
    words TEXT NOT NULL
);

-- A server that lacks pg_trgm, or a role that may not add it, finds the same tasks by reading them all.
DO $$
BEGIN
    CREATE EXTENSION IF NOT EXISTS pg_trgm;
    CREATE INDEX task_words_by_trigram ON task_words USING gin (words gin_trgm_ops)
        WITH (gin_pending_list_limit = 64);
EXCEPTION WHEN insufficient_privilege OR undefined_file OR feature_not_supported OR undefined_object THEN
    NULL;
END $$;
