-- +goose Up
-- Times are Unix milliseconds.
CREATE TABLE workspaces (
    id         TEXT PRIMARY KEY,
    name       TEXT NOT NULL UNIQUE,
    dir        TEXT NOT NULL DEFAULT '',
    preset     TEXT NOT NULL DEFAULT '',
    created_at BIGINT NOT NULL
);

CREATE TABLE threads (
    id           TEXT PRIMARY KEY,
    workspace    TEXT NOT NULL REFERENCES workspaces (id) ON DELETE CASCADE,
    title        TEXT NOT NULL,
    title_source TEXT NOT NULL,
    preset       TEXT NOT NULL,
    model        TEXT NOT NULL,
    agent        TEXT NOT NULL,
    pinned       BOOLEAN NOT NULL DEFAULT FALSE,
    archived     BOOLEAN NOT NULL DEFAULT FALSE,
    created_at   BIGINT NOT NULL,
    -- The rest is projected from the log.
    updated_at    BIGINT NOT NULL,
    seq           BIGINT NOT NULL DEFAULT 0,
    status        TEXT NOT NULL DEFAULT 'idle',
    leaf          TEXT NOT NULL DEFAULT '',
    board_seq     BIGINT NOT NULL DEFAULT 0,
    -- The runs under way: the thread's own, and a delegated one.
    own_message       TEXT NOT NULL DEFAULT '',
    own_agent         TEXT NOT NULL DEFAULT '',
    own_waiting       BOOLEAN NOT NULL DEFAULT FALSE,
    delegated_message TEXT NOT NULL DEFAULT '',
    delegated_agent   TEXT NOT NULL DEFAULT '',
    delegated_waiting BOOLEAN NOT NULL DEFAULT FALSE,
    input_tokens  BIGINT NOT NULL DEFAULT 0,
    output_tokens BIGINT NOT NULL DEFAULT 0,
    cost          DOUBLE PRECISION NOT NULL DEFAULT 0,
    priced        BIGINT NOT NULL DEFAULT 0,
    unpriced      BIGINT NOT NULL DEFAULT 0,
    context_used  BIGINT NOT NULL DEFAULT 0,
    context_size  BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX threads_listed ON threads (workspace, archived, pinned, updated_at, id);
CREATE INDEX threads_recent ON threads (archived, pinned, updated_at, id);
CREATE INDEX threads_busy ON threads (status) WHERE status <> 'idle';

CREATE TABLE events (
    thread  TEXT NOT NULL REFERENCES threads (id) ON DELETE CASCADE,
    seq     BIGINT NOT NULL,
    message TEXT NOT NULL,
    kind    TEXT NOT NULL,
    source  TEXT NOT NULL,
    at      BIGINT NOT NULL,
    data    TEXT NOT NULL,
    PRIMARY KEY (thread, seq)
);
CREATE INDEX events_of_message ON events (thread, message, seq);
CREATE INDEX events_of_board ON events (thread, seq) WHERE kind LIKE 'board.%';

-- The tree. A message that is queued or cancelled has no parent and no seq.
CREATE TABLE messages (
    thread     TEXT NOT NULL REFERENCES threads (id) ON DELETE CASCADE,
    id         TEXT NOT NULL,
    parent     TEXT,
    seq        BIGINT,
    queued_seq BIGINT,
    last_seq   BIGINT NOT NULL,
    packed_seq BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (thread, id)
);
CREATE INDEX messages_by_parent ON messages (thread, parent, seq);
CREATE INDEX messages_by_seq ON messages (thread, seq);
CREATE INDEX messages_queued ON messages (thread, queued_seq) WHERE queued_seq IS NOT NULL;

-- Only the open ones.
CREATE TABLE approvals (
    thread  TEXT NOT NULL REFERENCES threads (id) ON DELETE CASCADE,
    id      TEXT NOT NULL,
    message TEXT NOT NULL,
    at      BIGINT NOT NULL,
    request TEXT NOT NULL,
    PRIMARY KEY (thread, id)
);

CREATE TABLE rules (
    workspace TEXT NOT NULL REFERENCES workspaces (id) ON DELETE CASCADE,
    tool      TEXT NOT NULL,
    scope     TEXT NOT NULL,
    PRIMARY KEY (workspace, tool, scope)
);

-- An upload has no thread until a message carries it.
CREATE TABLE blobs (
    id         TEXT PRIMARY KEY,
    thread     TEXT REFERENCES threads (id) ON DELETE CASCADE,
    name       TEXT NOT NULL,
    media_type TEXT NOT NULL,
    size       BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    data       BLOB NOT NULL
);
CREATE INDEX blobs_of_thread ON blobs (thread);

-- What Settings stores: channels, presets and MCP servers, as JSON.
CREATE TABLE entries (
    kind       TEXT NOT NULL,
    name       TEXT NOT NULL,
    value      TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (kind, name)
);

-- The preset and model that a person chose for a workspace.
CREATE TABLE preferences (
    person    TEXT NOT NULL,
    workspace TEXT NOT NULL REFERENCES workspaces (id) ON DELETE CASCADE,
    preset    TEXT NOT NULL,
    model     TEXT NOT NULL,
    PRIMARY KEY (person, workspace)
);

CREATE TABLE sessions (
    token      TEXT PRIMARY KEY,
    data       BLOB NOT NULL,
    expires_at BIGINT NOT NULL
);
