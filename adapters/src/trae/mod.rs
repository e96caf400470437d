//! Trae: its CLI writes Codex's rollouts, and its editors an encrypted database.
//!
//! Both are known from other people's reports only.

mod client;

use std::path::Path;

use crate::codex::Codex;
use crate::source::name_at;
use crate::{Adapter, Client, Document, Home, LineParser, Log, Parsed, Root, Source, SourceKind, Store};

const EDITORS: [&str; 4] = ["Trae", "Trae CN", "TRAE SOLO", "TRAE SOLO CN"];
const EDITOR_DATABASE: &str = "database.db";
/// Where the CLI kept rollouts at first. The folder above also holds the editor's extensions, so it is no root.
const EARLY_SESSIONS: &str = ".trae/sessions";
const ENCRYPTED: &str =
    "Trae's editor encrypts its chats, so they cannot be read. Only Trae CLI sessions are archived.";

pub struct Trae;

impl Adapter for Trae {
    fn id(&self) -> &'static str {
        "trae"
    }

    fn name(&self) -> &'static str {
        "Trae"
    }

    fn client(&self) -> &'static Client {
        &client::CLIENT
    }

    fn roots(&self, home: &Home) -> Vec<Root> {
        let editors = EDITORS.iter().flat_map(|editor| home.application(&format!("{editor}/ModularData/ai-agent")));
        [home.root(".trae/cli"), home.root(EARLY_SESSIONS)].into_iter().chain(editors).collect()
    }

    fn discover(&self, root: &Root) -> Vec<Source> {
        if root.usual == EARLY_SESSIONS {
            return Source::under(&root.path, 4, |path| crate::codex::log_name(path).is_some());
        }
        Codex.discover(root).into_iter().chain(Source::file(root.path.join(EDITOR_DATABASE))).collect()
    }

    fn identify(&self, path: &Path) -> anyhow::Result<Option<SourceKind>> {
        if name_at(path, 0) == EDITOR_DATABASE {
            Ok(Some(SourceKind::Unreadable(ENCRYPTED)))
        } else {
            Codex.identify(path)
        }
    }

    fn read_store(&self, path: &Path, store: &mut dyn Store) -> anyhow::Result<()> {
        Codex.read_store(path, store)
    }

    fn parser(&self, log: &Log, state: Option<serde_json::Value>) -> Option<Box<dyn LineParser>> {
        Codex.parser(log, state)
    }

    fn is_shared(&self, line: &[u8], before: i64, until: schema::Time) -> bool {
        Codex.is_shared(line, before, until)
    }

    fn parse(&self, document: &Document, out: &mut Parsed) {
        Codex.parse(document, out);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_home::TestHome;

    #[test]
    fn rollouts_are_read_from_both_folders() {
        let home = TestHome::new();
        for (folder, id) in [(".trae/cli/sessions", "new"), (".trae/sessions", "old")] {
            let prompt = r#"{"type":"event_msg","payload":{"type":"user_message","message":"Hello"}}"#;
            home.write(&format!("{folder}/2026/03/02/rollout-2026-03-02T10-00-00-{id}.jsonl"), prompt);
        }
        assert_eq!(home.read(&Trae, "new").lines(), ["user: Hello"]);
        assert_eq!(home.read(&Trae, "old").lines(), ["user: Hello"]);
    }

    #[test]
    fn the_editors_database_is_reported_on_every_platform() {
        let home = TestHome::new();
        for folder in [".config/Trae", "Library/Application Support/Trae CN", "AppData/Roaming/TRAE SOLO CN"] {
            home.write(&format!("{folder}/ModularData/ai-agent/database.db"), "ciphertext");
        }
        let readings: Vec<_> = home.sources(&Trae).iter().map(|source| Trae.identify(&source.path).unwrap()).collect();
        assert_eq!(readings.len(), 3);
        assert!(readings.iter().all(|reading| matches!(reading, Some(SourceKind::Unreadable(_)))));
    }
}
