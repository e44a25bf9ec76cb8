-- by_user and by_agents split the week's rise since the reading before, in shares from 0 to 1.
-- windows is JSON: for each, its name, length, model, used share and reset.
CREATE TABLE readings (
    id        SERIAL_KEY,
    login     TEXT NOT NULL,
    at        DOUBLE PRECISION NOT NULL,
    source    TEXT NOT NULL,
    by_user   DOUBLE PRECISION NOT NULL,
    by_agents DOUBLE PRECISION NOT NULL,
    windows   TEXT NOT NULL DEFAULT '[]'
);
CREATE INDEX readings_by_time ON readings (login, at);
