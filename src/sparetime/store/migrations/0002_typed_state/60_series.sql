-- The times of a series that were moved or skipped.
ALTER TABLE tasks ADD COLUMN skips TEXT NOT NULL DEFAULT '';
