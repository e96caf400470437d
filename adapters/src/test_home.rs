//! A throwaway home directory for tests, read through an adapter as a sync would.

use std::path::{Path, PathBuf};

use rusqlite::Connection;
use schema::{Action, Kind, Role, Time};
use serde_json::Value;
use tempfile::TempDir;

use crate::{Adapter, Document, Home, Log, Parsed, Source, SourceKind, Store};

pub struct TestHome {
    pub home: Home,
    _dir: TempDir,
}

/// One log as it would be archived.
pub struct Kept {
    pub log: Log,
    pub token: String,
    pub text: String,
    path: String,
}

impl Store for Vec<Kept> {
    fn wants(&mut self, _log: &Log, _token: &str) -> bool {
        true
    }

    fn keep(&mut self, log: &Log, token: &str, lines: &[u8]) -> anyhow::Result<()> {
        let text = String::from_utf8(lines.to_vec())?;
        self.push(Kept { log: log.clone(), token: token.to_owned(), text, path: String::new() });
        Ok(())
    }
}

impl TestHome {
    pub fn new() -> Self {
        let dir = TempDir::new().unwrap();
        Self { home: Home::at(dir.path()), _dir: dir }
    }

    /// Makes the folders that lead to the path.
    pub fn path(&self, relative: &str) -> PathBuf {
        let path = self.home.root(relative).path;
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn write(&self, relative: &str, content: impl ToString) {
        std::fs::write(self.path(relative), content.to_string()).unwrap();
    }

    pub fn write_lines(&self, relative: &str, records: &[Value]) {
        std::fs::write(self.path(relative), crate::rows::json_lines(records.to_vec())).unwrap();
    }

    pub fn database(&self, relative: &str, script: &str) -> Connection {
        let db = Connection::open(self.path(relative)).unwrap();
        db.execute_batch(script).unwrap();
        db
    }

    /// Copies a file of `fixtures/home`, or builds it from the script that stands for it there.
    pub fn fixture(&self, relative: &str) {
        let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/home");
        match std::fs::read_to_string(fixtures.join(format!("{relative}.sql"))) {
            Ok(script) => drop(self.database(relative, &script)),
            Err(_) => self.write(relative, std::fs::read_to_string(fixtures.join(relative)).unwrap()),
        }
    }

    pub fn sources(&self, adapter: &dyn Adapter) -> Vec<Source> {
        adapter.roots(&self.home).iter().flat_map(|root| adapter.discover(root)).collect()
    }

    /// Every log, in the order in which they are parsed.
    pub fn kept(&self, adapter: &dyn Adapter) -> anyhow::Result<Vec<Kept>> {
        let mut kept = Vec::new();
        for Source { path, .. } in self.sources(adapter) {
            match adapter.identify(&path)? {
                Some(SourceKind::Store) => adapter.read_store(&path, &mut kept)?,
                Some(SourceKind::File(log)) => {
                    let text = std::fs::read_to_string(&path)?;
                    kept.push(Kept {
                        log,
                        token: String::new(),
                        text,
                        path: path.to_string_lossy().replace('\\', "/"),
                    });
                }
                Some(SourceKind::Unreadable(_)) | None => {}
            }
        }
        kept.sort_by_key(|kept| (kept.log.role, kept.log.name.clone()));
        Ok(kept)
    }

    /// The first log of a session.
    pub fn log(&self, adapter: &dyn Adapter, session: &str) -> Kept {
        self.kept(adapter).unwrap().into_iter().find(|kept| kept.log.session == session).unwrap()
    }

    /// A session's logs, merged by key. A transcript's parser is saved and restored after every line.
    pub fn read(&self, adapter: &dyn Adapter, session: &str) -> Parsed {
        let mut all = Parsed::default();
        let kept = self.kept(adapter).unwrap();
        for Kept { log, text, path, .. } in kept.iter().filter(|kept| kept.log.session == session) {
            let mut out = Parsed::continuing(all.header.clone());
            match log.role {
                Role::Attachment => {}
                Role::Transcript => {
                    let mut state = None;
                    for (n, line) in text.lines().enumerate() {
                        let mut parser = adapter.parser(log, state).unwrap();
                        parser.record(line, n as u64, &mut out).unwrap();
                        state = Some(parser.state());
                    }
                }
                _ => adapter.parse(&Document { log, path, bytes: text.as_bytes(), modified_at: Time::now() }, &mut out),
            }
            all.header = out.header;
            all.problems.extend(out.problems);
            all.unknown.extend(out.unknown);
            all.rewinds.extend(out.rewinds);
            for message in out.messages {
                match all.messages.iter_mut().find(|known| known.key == message.key) {
                    Some(known) => *known = message,
                    None => all.messages.push(message),
                }
            }
        }
        all
    }
}

impl Parsed {
    /// Each entry as `kind: text`.
    pub(crate) fn lines(&self) -> Vec<String> {
        self.messages.iter().map(|message| format!("{}: {}", message.kind, message.text)).collect()
    }

    pub(crate) fn texts(&self, kind: Kind) -> Vec<&str> {
        self.messages.iter().filter(|message| message.kind == kind).map(|message| message.text.as_str()).collect()
    }

    pub(crate) fn rewound(&self) -> Vec<&str> {
        self.messages.iter().filter(|message| message.rewound).map(|message| message.text.as_str()).collect()
    }

    /// The actions of the results.
    pub(crate) fn outcomes(&self) -> Vec<Action> {
        let results = self.messages.iter().filter(|message| message.kind == Kind::ToolResult);
        results.flat_map(|message| message.actions.clone()).collect()
    }

    pub(crate) fn actions(&self) -> Vec<Action> {
        self.messages.iter().flat_map(|message| message.actions.clone()).collect()
    }
}
