-- +goose Up
-- Everyone sees the threads of a shared workspace. In any other, a person sees only their own.
ALTER TABLE workspaces ADD COLUMN shared BOOLEAN NOT NULL DEFAULT FALSE;
DROP INDEX threads_recent;
CREATE INDEX threads_owned ON threads (owner, workspace, archived, pinned, updated_at, id) WHERE purpose = '';

-- Who did it, under the name they had then. Both are empty for the owner of a private thread.
ALTER TABLE events ADD COLUMN person TEXT NOT NULL DEFAULT '';
ALTER TABLE events ADD COLUMN person_name TEXT NOT NULL DEFAULT '';

-- Only its uploader can use a file that no message carries yet.
ALTER TABLE blobs ADD COLUMN uploader TEXT NOT NULL DEFAULT 'owner';

ALTER TABLE push_subscriptions ADD COLUMN person TEXT NOT NULL DEFAULT 'owner';

-- The open pages of shared threads. A page renews its row, so those of a node that died run out.
CREATE TABLE watchers (
    page       TEXT PRIMARY KEY,
    thread     TEXT NOT NULL REFERENCES threads (id) ON DELETE CASCADE,
    person     TEXT NOT NULL,
    name       TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX watchers_of_thread ON watchers (thread);
