-- The views that `docs/reference/sql.md` promises. Columns may be added, but never renamed or removed.

CREATE TABLE sessions (
    id TEXT, tool TEXT, native_id TEXT, parent TEXT, relation TEXT, project TEXT, cwd TEXT, branch TEXT, title TEXT,
    started_at TEXT, updated_at TEXT, messages INTEGER, prompts INTEGER, source TEXT, partial INTEGER, machine TEXT
);

-- Text is not copied here: it is read from the archive for the rows that need it.
CREATE TABLE _messages (
    place INTEGER PRIMARY KEY, id TEXT, session TEXT, position INTEGER, kind TEXT, at INTEGER, tool TEXT, call TEXT,
    action TEXT, exit_code INTEGER, rewound INTEGER
);
CREATE VIEW messages AS
SELECT id, session, position, kind, _text(place) AS text, strftime('%FT%R:%fZ', at / 1000.0, 'unixepoch') AS at, tool,
       call, action, exit_code, rewound
FROM _messages;

-- As in FTS5, the column that takes MATCH has the name of the table.
CREATE TABLE _hits (place INTEGER PRIMARY KEY, message TEXT, session TEXT, kind TEXT, at TEXT, rank REAL);
CREATE VIEW search_index AS
SELECT message, session, kind, _text(place) AS text, at, rank, place AS search_index
FROM _hits;

CREATE TABLE events (
    id TEXT, kind TEXT, text TEXT, status TEXT, cause TEXT, origin TEXT, author TEXT, tool TEXT, project TEXT,
    session TEXT, message TEXT, at TEXT, path TEXT, change TEXT, exit_code INTEGER, outcome TEXT, passed INTEGER,
    failed INTEGER, failing TEXT, question TEXT, branch TEXT, commit_hash TEXT, uncommitted TEXT
);
CREATE VIEW todos AS
SELECT id, kind, text, status, cause, origin, author, tool, project, session, message, at
FROM events WHERE kind IN ('todo', 'bug', 'blocker');

CREATE VIEW files AS
SELECT id, path, change, tool, project, session, message, at
FROM events WHERE kind = 'file_change' AND status IS NULL;

CREATE VIEW checkpoints AS
SELECT id, text, branch, commit_hash, uncommitted, origin, author, tool, project, session, message, at
FROM events WHERE kind = 'checkpoint';

CREATE TABLE usage (
    session TEXT, subagent TEXT, tool TEXT, project TEXT, at TEXT, model TEXT, input INTEGER, output INTEGER,
    cache_read INTEGER, cache_write INTEGER, cost REAL
);
