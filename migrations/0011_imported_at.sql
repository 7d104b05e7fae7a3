-- +goose Up
-- An imported thread keeps its dates, so retention needs to know when it came.
ALTER TABLE threads ADD COLUMN imported_at BIGINT NOT NULL DEFAULT 0;
