ALTER TABLE tasks ADD COLUMN finish_by DOUBLE PRECISION;
CREATE INDEX tasks_by_deadline ON tasks (finish_by) WHERE finish_by IS NOT NULL;
