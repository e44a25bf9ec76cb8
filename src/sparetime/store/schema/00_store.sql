-- The present format, as a new store gets it. A test keeps it equal to what the migrations make.
-- Times are Unix seconds. Flags are 0 or 1. Lists of names are joined with commas.

CREATE TABLE migrations (
    version    INTEGER PRIMARY KEY,
    applied_at DOUBLE PRECISION NOT NULL
);

CREATE TABLE memos (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
);
