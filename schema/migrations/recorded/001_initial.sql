-- What people and agents said to this program. It exists nowhere else, so it has a small database of its own that
-- is flushed on every commit and never waits behind an import. Rows are only added, except by `forget`, and their
-- ids are random, so two machines' rows merge by union.

CREATE TABLE events (
    id      TEXT PRIMARY KEY,
    kind    TEXT NOT NULL,
    text    TEXT NOT NULL,
    author  TEXT NOT NULL,
    tool    TEXT,
    folder  TEXT NOT NULL,              -- the project's root on the machine that recorded it
    remote  TEXT,
    branch  TEXT,
    session TEXT,                       -- the id of a native or a recorded session
    detail  TEXT,                       -- JSON
    machine TEXT NOT NULL,
    at      INTEGER NOT NULL
);

-- The latest resolution of an event decides its status.
CREATE TABLE resolutions (
    id      TEXT PRIMARY KEY,
    event   TEXT NOT NULL,
    verdict TEXT NOT NULL,
    note    TEXT,
    -- Where a new extractor gives an event another id, these find it again.
    session TEXT,
    quote   TEXT NOT NULL,
    author  TEXT NOT NULL,
    machine TEXT NOT NULL,
    at      INTEGER NOT NULL
);

-- Sessions that were forgotten, and must not be read again.
CREATE TABLE tombstones (
    tool    TEXT NOT NULL,
    key     TEXT NOT NULL,
    machine TEXT NOT NULL,
    at      INTEGER NOT NULL,
    PRIMARY KEY (tool, key)
);
