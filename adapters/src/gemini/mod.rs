//! Gemini CLI: chats as whole JSON files, or as JSON lines that revise earlier ones. Upgrading and resuming leave
//! several files with one session id.

mod chat;
mod client;
mod history;
mod messages;
mod project;
#[cfg(test)]
mod tests;
mod tools;
mod usage;

use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::Regex;
use schema::{Relation, Role, Time, TitleSource};

use self::chat::Chat;
use crate::json::Lenient;
use crate::source::name_at;
use crate::{Adapter, Client, Document, FolderMatch, Home, Log, Parsed, Root, Source, SourceKind, Store};

const CHATS: &str = "chats";
/// The session's id is a file's first field, and so well within this many bytes.
const HEAD: u64 = 4096;
/// Holds the outputs that were too large for the model, in a folder `session-<id>` for each session.
const OUTPUTS: &str = "tool-outputs";
/// By default, the CLI deletes a chat this many milliseconds after the `lastUpdated` inside it.
const RETENTION: i64 = 30 * 24 * 60 * 60 * 1000;
const EXPIRED: &str = "Gemini CLI deletes chats older than 30 days whenever it starts, going by the time inside the \
    file. Resume a restored chat before you start Gemini CLI for anything else, or first set \
    `general.sessionRetention.enabled` to false in its settings.json.";

pub struct Gemini;

impl Adapter for Gemini {
    fn id(&self) -> &'static str {
        "gemini"
    }

    fn name(&self) -> &'static str {
        "Gemini CLI"
    }

    fn headless(&self, _: &Home) -> Option<crate::client::Headless> {
        Some(client::headless())
    }

    fn shell_variable(&self) -> Option<&'static str> {
        Some("GEMINI_CLI")
    }

    fn encodes_folder(&self, encoded: &str, folder: &str) -> FolderMatch {
        if encoded == project::hash(folder) { FolderMatch::Same } else { FolderMatch::No }
    }

    fn restore_warning(&self, updated_at: Time) -> Option<&'static str> {
        (Time::now().millis() - updated_at.millis() > RETENTION).then_some(EXPIRED)
    }

    fn variables(&self) -> &'static [&'static str] {
        &["GEMINI_CLI_HOME"]
    }

    fn client(&self) -> &'static Client {
        &client::CLIENT
    }

    fn roots(&self, home: &Home) -> Vec<Root> {
        let mut roots = home.movable("GEMINI_CLI_HOME", "", ".gemini/tmp");
        // Used inside the macOS sandbox.
        roots.push(home.root(".cache/.gemini/tmp"));
        roots
    }

    fn discover(&self, root: &Root) -> Vec<Source> {
        Source::in_each_child(&root.path, |project| {
            let mut sources = Source::under(&project.join(CHATS), 2, is_chat);
            sources.extend(Source::under(&project.join(OUTPUTS), 2, |path| output_at(path).is_some()));
            sources.extend(Source::file(project.join(history::FILE)));
            sources
        })
    }

    fn identify(&self, path: &Path) -> anyhow::Result<Option<SourceKind>> {
        static SESSION_ID: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#""sessionId"\s*:\s*"([^"]+)""#).unwrap());
        let (name, mut head) = (name_at(path, 0), Vec::new());
        if let Some(log) = output_at(path) {
            return Ok(Some(SourceKind::File(log)));
        } else if name == history::FILE {
            return Ok(Some(SourceKind::Store));
        }
        crate::open_file(path)?.take(HEAD).read_to_end(&mut head)?;
        let session = match SESSION_ID.captures(&head) {
            Some(found) => String::from_utf8_lossy(&found[1]).into_owned(),
            // The header is still being written.
            None if head.len() < HEAD as usize && !head.trim_ascii().contains(&b'\n') => return Ok(None),
            None => name.split('.').next().unwrap_or(name).to_owned(),
        };
        let hint =
            path.ancestors().find(|folder| folder.ends_with(CHATS)).and_then(Path::parent).and_then(project::recorded);
        Ok(Some(SourceKind::File(Log { hint, ..Log::new(session, name, Role::Snapshot) })))
    }

    fn read_store(&self, path: &Path, store: &mut dyn Store) -> anyhow::Result<()> {
        history::read(path, store)
    }

    fn parse(&self, document: &Document, out: &mut Parsed) {
        if document.log.role == Role::Prompts {
            return history::parse_prompts(document, out);
        }
        let chat = Chat::read(document, out);
        // A subagent's file is in a folder named after its parent.
        if let [_, parent, CHATS] = document.path.rsplit('/').take(3).collect::<Vec<_>>()[..]
            && parent != CHATS
        {
            out.header.set_parent(Relation::Subagent, parent);
        } else if chat.metadata["kind"] == "subagent" {
            out.header.relation = Some(Relation::Subagent);
        } else {
            out.header.set_title(TitleSource::Tool, chat.metadata["summary"].string());
        }
        out.header.started_at = out.header.started_at.or(Time::parse(chat.metadata["startTime"].string()));
        for (n, record) in chat.messages.iter().enumerate() {
            let first = out.messages.len();
            messages::add(record, out);
            if chat.rewound.contains(&n) {
                out.mark_rewound(first);
            }
        }
        let project_hash = chat.metadata["projectHash"].string();
        if project::is_hash(project_hash) {
            out.header.encoded_folder = Some(project_hash.to_owned());
        }
        if out.header.cwd.is_none() {
            let recovered = || project::recover(project_hash, &out.messages);
            out.header.cwd = document.log.hint.clone().or_else(recovered);
        }
    }
}

fn output_at(path: &Path) -> Option<Log> {
    let session = name_at(path, 1).strip_prefix("session-").filter(|_| name_at(path, 2) == OUTPUTS)?;
    Some(Log::new(session, name_at(path, 0), Role::Attachment))
}

/// A chat that the CLI could not read is renamed, and may be the only copy of its messages.
fn is_chat(path: &Path) -> bool {
    let name = name_at(path, 0);
    let name = name.split_once(".unreadable-").map_or(name, |(name, _)| name);
    name.ends_with(".json") || name.ends_with(".jsonl")
}
