-- KEPT: what cannot be computed again. It only grows, except by `forget`.

-- Everything that one tool filed under one session key. Its logs are derived together.
CREATE TABLE units (
    id      INTEGER PRIMARY KEY,        -- hash of tool and key
    tool    TEXT NOT NULL,
    key     TEXT NOT NULL,
    -- Work is due while `derived` lags `kept`; a negative `derived` means only that the rules have changed.
    kept    INTEGER NOT NULL DEFAULT 0,
    derived INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX units_due ON units (id) WHERE derived <> kept;

-- A file, or one session's rows of a database written as JSON lines. The name outlives moves and compression.
CREATE TABLE logs (
    id   INTEGER PRIMARY KEY,           -- hash of unit and name
    unit INTEGER NOT NULL,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    path TEXT NOT NULL,                 -- where it was last seen, relative to a home directory
    rows INTEGER NOT NULL,              -- 1 for a session's share of a larger store, which cannot be written back
    hint TEXT                           -- what the adapter saw beside the log, such as its project folder
);
CREATE INDEX logs_by_unit ON logs (unit);

-- A log that no longer continues what was read starts a new generation. The old one stays.
CREATE TABLE generations (
    log         INTEGER NOT NULL,
    generation  INTEGER NOT NULL,
    size        INTEGER NOT NULL,
    machine     TEXT NOT NULL,
    created_at  INTEGER NOT NULL,       -- the file's time when first read
    modified_at INTEGER NOT NULL,       -- and when last read
    read_at     INTEGER NOT NULL,
    -- Set where it was pulled: who read it, its number there, that machine's `logs` columns, and when they were sent.
    origin      TEXT,
    turn        INTEGER,
    path        TEXT,
    hint        TEXT,
    sent_at     INTEGER,
    PRIMARY KEY (log, generation)
) WITHOUT ROWID;

-- A generation's bytes, cut every 512 KiB. An append rewrites the last block, so nothing needs packing later.
CREATE TABLE blocks (
    log         INTEGER NOT NULL,
    generation  INTEGER NOT NULL,
    number      INTEGER NOT NULL,
    size        INTEGER NOT NULL,
    hash        BLOB NOT NULL,          -- BLAKE3 of the plain bytes
    -- A rewritten file is a delta: the first `base_size` bytes of this block in generation `base` are zstd's prefix.
    base        INTEGER,
    base_size   INTEGER,
    data        BLOB NOT NULL,          -- one zstd frame
    UNIQUE (log, generation, number)
);

-- The repository that a folder belonged to when a session last ran there.
CREATE TABLE folders (
    path    TEXT PRIMARY KEY,
    root    TEXT NOT NULL,
    remote  TEXT,
    certain INTEGER NOT NULL            -- 0 where only a manifest marks the root
) WITHOUT ROWID;

-- The same, as other machines saw their folders.
CREATE TABLE pulled_folders (
    origin  TEXT NOT NULL,
    machine TEXT NOT NULL,
    path    TEXT NOT NULL,
    root    TEXT NOT NULL,
    remote  TEXT,
    certain INTEGER NOT NULL,
    PRIMARY KEY (origin, path)
) WITHOUT ROWID;

-- The ids of the events and resolutions in `recorded.db` that came from another machine.
CREATE TABLE pulled_rows (id TEXT PRIMARY KEY, origin TEXT NOT NULL) WITHOUT ROWID;

-- Retired machines, whose data this one pushes as its own.
CREATE TABLE adopted (origin TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- SEEN: the state of this machine's files at the last sync. Losing it costs one comparison of each.

CREATE TABLE files (
    path    TEXT PRIMARY KEY,
    tool    TEXT NOT NULL,
    stamp   TEXT NOT NULL,
    problem TEXT,
    retry   INTEGER                     -- when to try again after a failure
) WITHOUT ROWID;

CREATE TABLE sightings (
    path    TEXT NOT NULL,
    log     INTEGER NOT NULL,
    unit    INTEGER NOT NULL,
    token   TEXT NOT NULL,              -- changes with the session's rows; for a file, its generation
    whole   INTEGER NOT NULL,           -- 1 if the tool could still open the session from this
    PRIMARY KEY (path, log)
) WITHOUT ROWID;
CREATE INDEX sightings_by_unit ON sightings (unit, whole);

-- Units that were left out because their project is excluded, so that their side files are left out too.
CREATE TABLE excluded (unit INTEGER PRIMARY KEY);

-- EXCHANGED: what `push` and `pull` know of targets.

CREATE TABLE targets (
    address      TEXT PRIMARY KEY,
    tried_at     INTEGER NOT NULL,
    pushed_at    INTEGER,               -- when each last worked
    pulled_at    INTEGER,
    push_problem TEXT,                  -- why the last attempt did not
    pull_problem TEXT
) WITHOUT ROWID;

-- Every object that this machine has written or merged. Names are random, so a row holds for any copy of a target.
CREATE TABLE objects (
    id       INTEGER PRIMARY KEY,
    origin   TEXT NOT NULL,             -- the machine under whose prefix it is
    name     TEXT NOT NULL,
    target   TEXT,                      -- where it was last seen, unless it is gone from there
    size     INTEGER NOT NULL,
    unpacked INTEGER NOT NULL,
    retired  INTEGER NOT NULL DEFAULT 0, -- 1 for one of ours that is to be deleted wherever it is seen
    partial  TEXT,                      -- the exclusions under which only part of it was merged
    UNIQUE (origin, name)
);

-- What each pack holds: a range of a generation's bytes, or a recorded row.
CREATE TABLE contents (
    object    INTEGER NOT NULL,
    unit      INTEGER,
    item      INTEGER NOT NULL,         -- hash of the generation's origin, log and turn, or of the row's id
    start     INTEGER NOT NULL,
    end       INTEGER NOT NULL,
    base      INTEGER,                  -- the item that it is a delta of or a verdict on, and how much it needs
    base_end  INTEGER,
    version   INTEGER NOT NULL          -- hash of the generation's path, hint and time
);
CREATE INDEX contents_by_object ON contents (object);
CREATE INDEX contents_by_unit ON contents (unit);

-- Each machine's newest index as JSON, so that an unchanged one is not downloaded again.
CREATE TABLE indexes (
    target TEXT NOT NULL,
    origin TEXT NOT NULL,
    name   TEXT NOT NULL,
    body   TEXT NOT NULL,
    PRIMARY KEY (target, origin)
);

-- DERIVED: `reindex` rebuilds all of this from what is kept. Secrets are masked in it.

CREATE TABLE progress (
    unit       INTEGER PRIMARY KEY,
    tally      TEXT,                    -- unknown record types and damaged lines, if any
    checkpoint BLOB                     -- parser and extractor state at the position reached
);

CREATE TABLE threads (
    number     INTEGER PRIMARY KEY,     -- local to this archive; the high bits of its entries' places
    id         TEXT NOT NULL UNIQUE,
    unit       INTEGER NOT NULL,
    tool       TEXT NOT NULL,
    native_id  TEXT NOT NULL,
    parent     TEXT,
    relation   TEXT,
    shares_before INTEGER,
    cwd        TEXT,
    branch     TEXT,
    remote     TEXT,
    machine    TEXT NOT NULL,
    title      TEXT NOT NULL,
    started_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    partial    INTEGER NOT NULL,
    messages   INTEGER NOT NULL,        -- without injected ones
    prompts    INTEGER NOT NULL,
    calls      INTEGER NOT NULL,
    user_bytes INTEGER NOT NULL,        -- field lengths, for ranking
    assistant_bytes INTEGER NOT NULL,
    call_bytes INTEGER NOT NULL,
    output_bytes INTEGER NOT NULL,
    marks      TEXT NOT NULL,           -- hashes, separated by spaces
    delegated  TEXT NOT NULL,
    opening    TEXT,
    leaves     TEXT,                    -- separated by spaces, where the session has no title of its own
    leaf_titles TEXT                    -- JSON
);
CREATE INDEX threads_by_unit ON threads (unit);
CREATE INDEX threads_with_leaves ON threads (leaves, leaf_titles) WHERE coalesce(leaves, leaf_titles) NOT NULL;

-- `place` is thread << 26 | position << 3 | kind, so an index hit names its session and field without a lookup.
CREATE TABLE entries (
    place     INTEGER PRIMARY KEY,
    id        INTEGER NOT NULL,
    at        INTEGER NOT NULL,
    digest    INTEGER NOT NULL,         -- hash of kind and text: equal in a fork's copy
    ordinal   INTEGER,
    call      INTEGER,
    tool      TEXT,
    action    TEXT,
    exit_code INTEGER,
    -- Prose is plain text. Tool text is a zstd frame, or the JSON string at this place in a log.
    log       INTEGER,
    generation INTEGER,
    start     INTEGER,
    length    INTEGER,
    body      BLOB
);
CREATE INDEX entries_by_id ON entries (place >> 26, id);

-- Text is split before it is indexed (see `search::words`), so that stock SQLite can query both tables.
CREATE VIRTUAL TABLE prose_index USING fts5 (
    text, content = '', contentless_delete = 1, tokenize = 'porter ascii'
);
CREATE VIRTUAL TABLE tool_index USING fts5 (
    text, content = '', contentless_delete = 1, tokenize = 'ascii'
);
-- Fewer, larger segments halve the time of a first import.
INSERT INTO prose_index (prose_index, rank) VALUES ('hashsize', 8388608), ('automerge', 8);
INSERT INTO tool_index (tool_index, rank) VALUES ('hashsize', 16777216), ('automerge', 16), ('crisismerge', 32);

-- What the extractor found in one session. Which facts are shown, and their status, is worked out when reading.
CREATE TABLE facts (
    thread   INTEGER NOT NULL,
    position INTEGER NOT NULL,
    slot     INTEGER NOT NULL,
    kind     TEXT NOT NULL,
    message  INTEGER NOT NULL,
    at       INTEGER NOT NULL,
    author   TEXT NOT NULL,
    text     TEXT NOT NULL,
    detail   TEXT,
    evidence TEXT,
    PRIMARY KEY (thread, position, slot)
) WITHOUT ROWID;
-- A context reads only the latest sessions, but rules and todo lists count however old they are.
-- With `IN`, each insert would build a temporary table.
CREATE INDEX facts_lasting ON facts (thread, position, slot) WHERE kind = 'rule' OR kind = 'todo' OR kind = 'commit';
