-- +goose Up
-- The search index. This file and store/search_sqlite.go are all that knows FTS5.
-- The FTS tables hold no text, and their terms arrive folded from internal/search.
-- The prefix index serves the starts of words that too many terms share.

CREATE TABLE search_messages (
    id      INTEGER PRIMARY KEY,
    thread  TEXT NOT NULL REFERENCES threads (id) ON DELETE CASCADE,
    message TEXT NOT NULL
);
CREATE INDEX search_messages_of_thread ON search_messages (thread);
CREATE VIRTUAL TABLE message_terms USING fts5 (
    terms, content = '', contentless_delete = 1, tokenize = "ascii tokenchars '+#_'", prefix = '2 3'
);
-- +goose StatementBegin
CREATE TRIGGER forget_message AFTER DELETE ON search_messages BEGIN
    DELETE FROM message_terms WHERE rowid = old.id;
END;
-- +goose StatementEnd

-- title is the one that was last indexed.
CREATE TABLE search_titles (
    id     INTEGER PRIMARY KEY,
    thread TEXT NOT NULL UNIQUE REFERENCES threads (id) ON DELETE CASCADE,
    title  TEXT NOT NULL
);
CREATE VIRTUAL TABLE title_terms USING fts5 (
    terms, content = '', contentless_delete = 1, tokenize = "ascii tokenchars '+#_'"
);
-- +goose StatementBegin
CREATE TRIGGER forget_title AFTER DELETE ON search_titles BEGIN
    DELETE FROM title_terms WHERE rowid = old.id;
END;
-- +goose StatementEnd
