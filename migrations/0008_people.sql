-- +goose Up
-- A removed person keeps their row, so that their messages and usage keep their name.
CREATE TABLE people (
    id           TEXT PRIMARY KEY,
    name         TEXT NOT NULL,
    email        TEXT NOT NULL DEFAULT '',
    role         TEXT NOT NULL,
    granted      BOOLEAN NOT NULL DEFAULT FALSE,
    removed      BOOLEAN NOT NULL DEFAULT FALSE,
    password     TEXT NOT NULL DEFAULT '', -- an argon2id hash, or empty
    oidc_issuer  TEXT NOT NULL DEFAULT '',
    oidc_subject TEXT NOT NULL DEFAULT '',
    -- Zero leaves a limit to the config file, and -1 lifts it.
    max_runs     BIGINT NOT NULL DEFAULT 0,
    daily_tokens BIGINT NOT NULL DEFAULT 0,
    created_at   BIGINT NOT NULL
);
CREATE UNIQUE INDEX people_by_email ON people (email) WHERE email <> '';
CREATE UNIQUE INDEX people_by_subject ON people (oidc_issuer, oidc_subject) WHERE oidc_subject <> '';
INSERT INTO people (id, name, role, created_at) VALUES ('owner', 'Owner', 'admin', 0);

-- Signed-in devices and API tokens. A device's hash is also the key of its row in sessions.
CREATE TABLE credentials (
    id            TEXT PRIMARY KEY,
    hash          TEXT NOT NULL UNIQUE,
    kind          TEXT NOT NULL,
    person        TEXT NOT NULL REFERENCES people (id),
    name          TEXT NOT NULL,
    address       TEXT NOT NULL DEFAULT '',
    push_endpoint TEXT NOT NULL DEFAULT '',
    created_at    BIGINT NOT NULL,
    used_at       BIGINT NOT NULL DEFAULT 0,
    expires_at    BIGINT NOT NULL -- zero for never
);
CREATE INDEX credentials_of_person ON credentials (person);
INSERT INTO credentials (id, hash, kind, person, name, created_at, expires_at)
    SELECT substr(token, 1, 16), token, 'device', 'owner', 'A browser', expires_at - 31536000000, expires_at FROM sessions;

-- Codes that work once: invitations, pairing codes, links, and the state of a single sign-on.
CREATE TABLE tickets (
    id         TEXT PRIMARY KEY,
    hash       TEXT NOT NULL UNIQUE,
    kind       TEXT NOT NULL,
    person     TEXT NOT NULL, -- whom it signs in, or empty
    maker      TEXT NOT NULL,
    data       TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);

-- Attempts to sign in, counted for each address and account.
CREATE TABLE attempts (
    bucket    TEXT PRIMARY KEY,
    made      BIGINT NOT NULL,
    resets_at BIGINT NOT NULL
);

-- It refers to no thread, so deleting one gives nothing back.
CREATE TABLE daily_usage (
    day           TEXT NOT NULL, -- 2006-01-02, in UTC
    person        TEXT NOT NULL,
    model         TEXT NOT NULL,
    input_tokens  BIGINT NOT NULL,
    output_tokens BIGINT NOT NULL,
    cost          DOUBLE PRECISION NOT NULL,
    priced        BIGINT NOT NULL,
    unpriced      BIGINT NOT NULL,
    PRIMARY KEY (day, person, model)
);
