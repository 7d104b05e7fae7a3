-- +goose Up
-- What servers that share a PostgreSQL database know of each other. On SQLite the first three tables stay empty.

-- expires_at is by the database's clock.
CREATE TABLE nodes (
    id         TEXT PRIMARY KEY,
    expires_at BIGINT NOT NULL,
    link_hash  TEXT NOT NULL -- of the code in its sign-in link
);

-- A lease that has no node is abandoned. token is the fencing token, which no node uses twice.
CREATE TABLE leases (
    name   TEXT PRIMARY KEY,
    thread TEXT REFERENCES threads (id) ON DELETE CASCADE, -- set for the lease of a run
    node   TEXT REFERENCES nodes (id) ON DELETE SET NULL,
    token  BIGINT NOT NULL,
    stop   BOOLEAN NOT NULL DEFAULT FALSE
);
CREATE INDEX leases_of_thread ON leases (thread);

-- The number of each writer's last commit, which settles one whose answer was lost.
CREATE TABLE receipts (
    writer TEXT PRIMARY KEY,
    serial BIGINT NOT NULL,
    at     BIGINT NOT NULL
);

-- Small values that every node must see alike.
CREATE TABLE shared_values (
    name  TEXT PRIMARY KEY,
    value BLOB NOT NULL
);
