-- DERIVED, all of it, from the masked text in `archive.db`. It holds no text.

-- The model that made the vectors: one row.
CREATE TABLE model (
    name        TEXT NOT NULL,
    fingerprint TEXT NOT NULL           -- hash of its files
);

CREATE TABLE sessions (
    id        INTEGER PRIMARY KEY,      -- the session's id, as a number
    log_group INTEGER NOT NULL,
    version   INTEGER                   -- hash of the session's state when all its passages had vectors
);

CREATE TABLE passages (
    session INTEGER NOT NULL,
    hash    INTEGER NOT NULL,           -- of kind and text, so that equal passages are embedded once
    kind    INTEGER NOT NULL,
    vector  BLOB NOT NULL,
    UNIQUE (session, hash)
);
CREATE INDEX passages_by_hash ON passages (hash);
