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
DROP INDEX threads_with_leaves;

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

-- DERIVED. Each row of `threads`, with what only shows across sessions. The columns that both tables have mean the same,
-- but here `parent`, `relation`, `cwd`, `title` and the times are corrected.
CREATE TABLE catalog (
    number          INTEGER PRIMARY KEY,
    id              TEXT NOT NULL,
    unit            INTEGER NOT NULL,
    tool            TEXT NOT NULL,
    native_id       TEXT NOT NULL,
    parent          TEXT,
    relation        TEXT,
    shares_before   INTEGER,
    cwd             TEXT,
    branch          TEXT,
    remote          TEXT,
    machine         TEXT NOT NULL,
    title           TEXT NOT NULL,
    started_at      INTEGER NOT NULL,
    updated_at      INTEGER NOT NULL,
    partial         INTEGER NOT NULL,
    messages        INTEGER NOT NULL,
    prompts         INTEGER NOT NULL,
    calls           INTEGER NOT NULL,
    user_bytes      INTEGER NOT NULL,
    assistant_bytes INTEGER NOT NULL,
    call_bytes      INTEGER NOT NULL,
    output_bytes    INTEGER NOT NULL,
    marks           TEXT NOT NULL,
    family          INTEGER NOT NULL,   -- the lowest number among the sessions that links join it to
    root            INTEGER,            -- the listed session that it counts for; its own number if it is listed
    excluded        INTEGER NOT NULL,
    project         TEXT,               -- the root folder
    project_key     TEXT NOT NULL,      -- empty if it has no project
    project_remote  TEXT,
    certain         INTEGER NOT NULL,
    template        INTEGER,            -- for a session of one prompt: a hash of project, tool and the title's start
    fewest_repeats  INTEGER,            -- how many sessions of that template make this one automated
    automated       INTEGER NOT NULL
);
CREATE INDEX catalog_by_time ON catalog (
    updated_at, id, root, automated, started_at, user_bytes, assistant_bytes, call_bytes, output_bytes
) WHERE root NOT NULL;
CREATE INDEX catalog_by_project ON catalog (project_key, updated_at, id, automated) WHERE root = number;
CREATE INDEX catalog_by_branch ON catalog (branch, project_key, updated_at, id) WHERE root = number;
CREATE INDEX catalog_by_family ON catalog (family);
CREATE INDEX catalog_by_template ON catalog (template) WHERE template NOT NULL;
CREATE INDEX catalog_automated ON catalog (project_key, updated_at, id) WHERE root = number AND automated;
CREATE INDEX catalog_automated_by_template ON catalog (template, updated_at, id) WHERE root = number AND automated;
CREATE INDEX catalog_excluded ON catalog (unit) WHERE excluded AND messages > 0;

-- DERIVED. Hashes of what a session has, such as its id, and of what it seeks, such as its parent's. The sessions with
-- a key that any of them seeks are one family, and no session changes the row in `catalog` of one outside its family.
CREATE TABLE links (
    thread INTEGER NOT NULL,
    key    INTEGER NOT NULL,
    seeks  INTEGER NOT NULL,
    PRIMARY KEY (thread, key, seeks)
) WITHOUT ROWID;
CREATE INDEX links_by_key ON links (key, seeks);

-- DERIVED. The listed sessions of `catalog`, counted.
CREATE TABLE tallies (
    project_key TEXT NOT NULL,
    project     TEXT,
    tool        TEXT NOT NULL,
    sessions    INTEGER NOT NULL,
    updated_at  INTEGER NOT NULL
);

-- DERIVED. At most one row: what `catalog` was made from besides `threads`.
CREATE TABLE catalog_basis (
    folders     TEXT NOT NULL,          -- JSON: all that logs and observations say of folders, without repeats
    fingerprint INTEGER NOT NULL        -- of the rules that this and `config.toml` gave for a folder's project
);

-- DERIVED. The sessions that were written or removed since `catalog` was brought up to date.
CREATE TABLE catalog_due (thread INTEGER PRIMARY KEY);

-- DERIVED. For a project with many sessions: the time before which its history has been folded into `statuses`.
CREATE TABLE rollups (
    id               INTEGER PRIMARY KEY,
    project_key      TEXT NOT NULL UNIQUE,
    until            INTEGER NOT NULL,
    is_due           INTEGER NOT NULL,  -- 1 once a session from before `until` has changed
    config           INTEGER NOT NULL,  -- a hash of the settings that decide what is shown
    events_seen      INTEGER NOT NULL,  -- the last row ids in `recorded.db` that it took into account
    resolutions_seen INTEGER NOT NULL,
    activity         TEXT NOT NULL      -- JSON: the edits by file and the messages by day
);

-- DERIVED. Each event before a rollup's `until` that is no command or edit, with its status at that time.
CREATE TABLE statuses (
    rollup INTEGER NOT NULL,
    thread INTEGER NOT NULL,            -- the listed session that it is derived from; 0 for a recorded event
    event  TEXT NOT NULL,
    kind   TEXT NOT NULL,
    at     INTEGER NOT NULL,
    stands INTEGER NOT NULL,
    status TEXT,
    cause  TEXT,
    worth  INTEGER,                     -- to a context, where that does not fade with age
    times  INTEGER,                     -- in how many sessions the person gave this instruction
    PRIMARY KEY (rollup, thread, event)
) WITHOUT ROWID;
CREATE INDEX statuses_by_kind ON statuses (rollup, kind, stands, at);
CREATE INDEX statuses_by_worth ON statuses (rollup, kind, worth, at) WHERE worth NOT NULL;

CREATE INDEX threads_by_native_id ON threads (native_id COLLATE NOCASE);
CREATE INDEX threads_by_folder ON threads (cwd, remote, updated_at)
    WHERE messages > 0 AND cwd NOT NULL AND coalesce(branch, remote) NOT NULL;
CREATE INDEX observations_by_unit ON observations (unit);
CREATE INDEX observations_by_root ON observations (root, path, origin, machine, remote, repository, certain, observed_at);
CREATE INDEX files_with_problems ON files (path) WHERE problem NOT NULL;
