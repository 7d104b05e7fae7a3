-- +goose Up
-- The sessions that outside agents keep for threads. A row outlives its thread until the agent has been told.
CREATE TABLE agent_sessions (
    agent   TEXT NOT NULL,
    session TEXT NOT NULL,
    thread  TEXT REFERENCES threads (id) ON DELETE SET NULL,
    active  BOOLEAN NOT NULL, -- the one in which the thread goes on with this agent
    own     BOOLEAN NOT NULL,
    dir     TEXT NOT NULL,
    through TEXT NOT NULL,
    cost    DOUBLE PRECISION NOT NULL DEFAULT 0,
    PRIMARY KEY (agent, session)
);
CREATE INDEX agent_sessions_of_thread ON agent_sessions (thread, agent);
