-- +goose Up
-- The search index. Terms arrive folded from internal/search, so no dictionary or locale is involved.
-- keys finds the candidates and terms confirms a phrase, as a tsvector keeps too few positions for that.

CREATE TABLE search_messages (
    id      BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    thread  TEXT NOT NULL REFERENCES threads (id) ON DELETE CASCADE,
    message TEXT NOT NULL,
    terms   TEXT NOT NULL,
    keys    TSVECTOR NOT NULL
);
CREATE INDEX search_messages_of_thread ON search_messages (thread);
CREATE INDEX search_messages_by_key ON search_messages USING gin (keys);

CREATE TABLE search_titles (
    thread TEXT PRIMARY KEY REFERENCES threads (id) ON DELETE CASCADE,
    terms  TEXT NOT NULL,
    keys   TSVECTOR NOT NULL
);
CREATE INDEX search_titles_by_key ON search_titles USING gin (keys);
