//! Gemini CLI: chats as whole JSON files, or as JSON lines that revise earlier ones. Upgrading and resuming leave
//! several files with one session id.

mod chat;
mod client;
mod messages;
mod project;
#[cfg(test)]
mod tests;
mod tools;

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::Regex;
use schema::{Relation, Role, Time, TitleSource};

use self::chat::Chat;
use crate::json::Lenient;
use crate::source::name_at;
use crate::{Adapter, Client, Document, Home, Log, Parsed, Reading, Root, Source};

const CHATS: &str = "chats";
/// The session's id is a file's first field, and so well within this many bytes.
const HEAD: u64 = 4096;

pub struct Gemini;

impl Adapter for Gemini {
    fn id(&self) -> &'static str {
        "gemini"
    }

    fn name(&self) -> &'static str {
        "Gemini CLI"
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
        let projects = std::fs::read_dir(&root.path).into_iter().flatten().flatten();
        projects.flat_map(|project| Source::under(&project.path().join(CHATS), 2, is_chat)).collect()
    }

    fn identify(&self, path: &Path) -> anyhow::Result<Option<Reading>> {
        static SESSION_ID: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#""sessionId"\s*:\s*"([^"]+)""#).unwrap());
        let (name, mut head) = (name_at(path, 0), Vec::new());
        File::open(path)?.take(HEAD).read_to_end(&mut head)?;
        let session = match SESSION_ID.captures(&head) {
            Some(found) => String::from_utf8_lossy(&found[1]).into_owned(),
            // The header is still being written.
            None if head.len() < HEAD as usize && !head.trim_ascii().contains(&b'\n') => return Ok(None),
            None => name.split('.').next().unwrap_or(name).to_owned(),
        };
        let hint =
            path.ancestors().find(|folder| folder.ends_with(CHATS)).and_then(Path::parent).and_then(project::recorded);
        Ok(Some(Reading::File(Log { hint, ..Log::new(session, name, Role::Snapshot) })))
    }

    fn parse(&self, document: &Document, out: &mut Parsed) {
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
        chat.messages.iter().for_each(|message| messages::add(message, out));
        if out.header.cwd.is_none() {
            let recovered = || project::recover(chat.metadata["projectHash"].string(), &out.entries);
            out.header.cwd = document.log.hint.clone().or_else(recovered);
        }
    }
}

/// A chat that the CLI could not read is renamed, and may be the only copy of its messages.
fn is_chat(path: &Path) -> bool {
    let name = name_at(path, 0);
    let name = name.split_once(".unreadable-").map_or(name, |(name, _)| name);
    name.ends_with(".json") || name.ends_with(".jsonl")
}
