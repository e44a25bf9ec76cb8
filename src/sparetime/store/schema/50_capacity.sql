-- Shares are 0 to 1. by_user and by_agents split the week's rise since the reading before.
CREATE TABLE readings (
    id              SERIAL_KEY,
    login           TEXT NOT NULL,
    at              DOUBLE PRECISION NOT NULL,
    source          TEXT NOT NULL,
    five_hour       DOUBLE PRECISION,
    five_hour_reset DOUBLE PRECISION,
    seven_day       DOUBLE PRECISION,
    seven_day_reset DOUBLE PRECISION,
    by_user         DOUBLE PRECISION NOT NULL,
    by_agents       DOUBLE PRECISION NOT NULL,
    models          TEXT
);
CREATE INDEX readings_by_time ON readings (login, at);
