-- +goose Up
-- The devices that asked for notifications, as their browsers' push services know them.
CREATE TABLE push_subscriptions (
    endpoint   TEXT PRIMARY KEY,
    public_key TEXT NOT NULL,
    auth       TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
