-- +goose Up
-- A token is found by its hash. The sealed copy, which lets the owner see the link again, needs the key in the data folder.
CREATE TABLE shares (
    id           TEXT PRIMARY KEY,
    token_hash   TEXT NOT NULL UNIQUE,
    sealed_token BLOB NOT NULL,
    password     TEXT NOT NULL, -- an argon2id hash, or empty
    thread       TEXT NOT NULL REFERENCES threads (id) ON DELETE CASCADE,
    -- The branch, the seq and the title as they were when the share was made.
    leaf         TEXT NOT NULL,
    seq          BIGINT NOT NULL,
    title        TEXT NOT NULL,
    title_source TEXT NOT NULL,
    live         BOOLEAN NOT NULL,
    steps        BOOLEAN NOT NULL,
    created_at   BIGINT NOT NULL,
    expires_at   BIGINT NOT NULL -- zero for never
);
CREATE INDEX shares_of_thread ON shares (thread);
