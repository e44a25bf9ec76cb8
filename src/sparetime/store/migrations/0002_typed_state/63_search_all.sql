INSERT INTO task_words (rowid, words)
SELECT id, CAST(id AS TEXT) || ' ' || title || ' ' || tags || ' ' || prompt || ' ' || coalesce(result, '') || '  '
FROM tasks;
