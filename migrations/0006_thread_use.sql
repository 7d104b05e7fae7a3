-- +goose Up
-- A thread with a purpose belongs to a feature (the assistant, an eval) and stays out of the lists and of search.
ALTER TABLE threads ADD COLUMN purpose TEXT NOT NULL DEFAULT '';
ALTER TABLE threads ADD COLUMN owner TEXT NOT NULL DEFAULT 'owner';
DROP INDEX threads_listed;
DROP INDEX threads_recent;
CREATE INDEX threads_listed ON threads (workspace, archived, pinned, updated_at, id) WHERE purpose = '';
CREATE INDEX threads_recent ON threads (archived, pinned, updated_at, id) WHERE purpose = '';
CREATE INDEX threads_of_purpose ON threads (purpose, updated_at) WHERE purpose <> '';
