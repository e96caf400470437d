-- KEPT. The repository that a session's folder belonged to when the session was first read. Format 1 had one row for
-- each folder and overwrote it, which gave an old repository's sessions to a new one at the same path.
CREATE TABLE observations (
    origin      TEXT NOT NULL,          -- the machine that it was pulled from; empty for this one
    machine     TEXT,                   -- that machine's name
    unit        INTEGER NOT NULL,       -- 0 where it stands for any session in the folder
    path        TEXT NOT NULL,
    root        TEXT NOT NULL,
    remote      TEXT,
    repository  TEXT,                   -- a `RepositoryId`, which tells repositories apart without a remote
    certain     INTEGER NOT NULL,       -- 0 where only a manifest marks the root
    observed_at INTEGER NOT NULL,
    PRIMARY KEY (origin, unit, path)
) WITHOUT ROWID;

INSERT OR IGNORE INTO observations
SELECT '', NULL, coalesce(unit, 0), path, root, folders.remote, NULL, certain, 0
FROM folders LEFT JOIN threads ON cwd = path AND EXISTS (
    SELECT 1 FROM logs JOIN generations ON log = logs.id WHERE logs.unit = threads.unit AND origin IS NULL
);
INSERT INTO observations SELECT origin, machine, 0, path, root, remote, NULL, certain, 0 FROM pulled_folders;
DROP TABLE folders;
DROP TABLE pulled_folders;

-- KEPT. A second copy of the tombstones in `recorded.db`, so that losing either file undoes no `forget`.
CREATE TABLE tombstones (
    tool    TEXT NOT NULL,
    key     TEXT NOT NULL,
    machine TEXT NOT NULL,
    at      INTEGER NOT NULL,
    PRIMARY KEY (tool, key)
);

-- DERIVED. What `exclude` is compared with, besides `cwd`.
ALTER TABLE threads ADD COLUMN later_folders TEXT;  -- JSON: the folders that the session moved to
ALTER TABLE threads ADD COLUMN encoded_folder TEXT; -- the tool's slug or hash of the folder

-- DERIVED. What ties a session that one tool imported from another to its original.
ALTER TABLE threads ADD COLUMN first_prompt TEXT;     -- hash of folder, time and text
ALTER TABLE threads ADD COLUMN imported_at INTEGER;
ALTER TABLE threads ADD COLUMN imported_prompts TEXT; -- such hashes, separated by spaces
CREATE INDEX threads_imported ON threads (imported_at) WHERE imported_at IS NOT NULL;

-- DERIVED. 1 for a message of a turn that the person took back.
ALTER TABLE entries ADD COLUMN rewound INTEGER NOT NULL DEFAULT 0;

-- DERIVED. The tokens of each call of a model. A fork has rows of its own for the calls that it copied, under the same
-- keys, and which session they count for is worked out when reading.
CREATE TABLE usage (
    thread         INTEGER NOT NULL,
    key            INTEGER NOT NULL,
    at             INTEGER NOT NULL,
    model          TEXT,
    input          INTEGER NOT NULL,    -- without cached tokens
    output         INTEGER NOT NULL,    -- with reasoning
    cache_read     INTEGER NOT NULL,
    cache_write    INTEGER NOT NULL,
    cache_write_1h INTEGER NOT NULL,    -- the part of `cache_write` that is kept for an hour
    web_searches   INTEGER NOT NULL,
    is_fast        INTEGER NOT NULL,
    is_sum         INTEGER NOT NULL,    -- 1 where the tool logs only the sum of several calls
    PRIMARY KEY (thread, key)
) WITHOUT ROWID;
CREATE INDEX usage_by_key ON usage (key);
