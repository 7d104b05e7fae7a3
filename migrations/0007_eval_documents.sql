-- +goose Up
-- Cases, benchmarks, runs and reports, unless the config keeps them in files or in OpenSearch.
CREATE TABLE eval_documents (
    kind     TEXT NOT NULL,
    id       TEXT NOT NULL,
    parent   TEXT NOT NULL,
    revision TEXT NOT NULL,
    body     TEXT NOT NULL,
    PRIMARY KEY (kind, id)
);
CREATE INDEX eval_documents_of_parent ON eval_documents (kind, parent);
