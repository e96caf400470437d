//! Pi: one file of JSON lines for each session. Its entries form a tree, and a new one can bring an abandoned branch
//! back, so the file is parsed whole.

mod client;
mod entries;
#[cfg(test)]
mod tests;
mod tools;
mod usage;

use std::path::Path;

use schema::Role;

use crate::source::name_at;
use crate::{Adapter, Client, Document, Home, Log, Parsed, Root, Source, SourceKind};

const ID: &str = "pi";
const FOLDER_VARIABLE: &str = "PI_CODING_AGENT_DIR";
const SESSIONS_VARIABLE: &str = "PI_CODING_AGENT_SESSION_DIR";

pub struct Pi;

impl Adapter for Pi {
    fn id(&self) -> &'static str {
        ID
    }

    fn name(&self) -> &'static str {
        "Pi"
    }

    fn variables(&self) -> &'static [&'static str] {
        &[FOLDER_VARIABLE, SESSIONS_VARIABLE]
    }

    fn client(&self) -> &'static Client {
        &client::CLIENT
    }

    fn shell_variable(&self) -> Option<&'static str> {
        Some("PI_CODING_AGENT")
    }

    fn roots(&self, home: &Home) -> Vec<Root> {
        home.overridden(SESSIONS_VARIABLE, "", home.movable(FOLDER_VARIABLE, ".pi/agent", "sessions"))
    }

    fn discover(&self, root: &Root) -> Vec<Source> {
        Source::under(&root.path, 2, |path| session_of(name_at(path, 0)).is_some())
    }

    fn identify(&self, path: &Path) -> anyhow::Result<Option<SourceKind>> {
        let name = name_at(path, 0);
        Ok(session_of(name).map(|session| SourceKind::File(Log::new(session, name, Role::Snapshot))))
    }

    fn parse(&self, document: &Document, out: &mut Parsed) {
        entries::parse(document.bytes, out);
    }
}

/// The id in a file's name, which is `<time>_<id>.jsonl`.
fn session_of(name: &str) -> Option<&str> {
    Some(name.strip_suffix(".jsonl")?.split_once('_')?.1)
}
