//! Antigravity's CLI, app and editor: a transcript of steps for each conversation. Steps can be out of order, so it is
//! parsed whole. The database that the tool itself resumes from holds protobuf with no published schema, and is not
//! read.

mod steps;
#[cfg(test)]
mod tests;
mod tools;

use std::path::{Path, PathBuf};

use schema::Role;

use crate::client::{ConfigEntry, Invocation, Launch, Program, Setup};
use crate::json::Lenient;
use crate::source::{name_at, read_file};
use crate::{Adapter, Client, Document, Home, Log, Parsed, Root, Source, SourceKind, document};

const CLI: &str = "antigravity-cli";
const PRODUCTS: [&str; 3] = [CLI, "antigravity", "antigravity-ide"];
const FULL: &str = "transcript_full.jsonl";
/// The same steps with long texts clipped, and with each argument encoded as JSON once more.
const CLIPPED: &str = "transcript.jsonl";
const ENCRYPTED: &str = "Antigravity encrypted this conversation and left no transcript of it, so it cannot be read.";
const ADVICE: &str = "Run `session-memory init` in each repository, so that Antigravity asks for the context.";

static CLIENT: Client = Client {
    program: Program {
        name: "agy",
        resume: Invocation { template: &["--conversation", "{}"], help_shows: &["-conversation"] },
        open: Some(Invocation { template: &["--prompt-interactive", "{}"], help_shows: &["-prompt-interactive"] }),
    },
    folders: |home| Antigravity.roots(home).into_iter().map(|root| root.path).collect(),
    setup,
    start_hook: None,
    instructions: &["AGENTS.md"],
};

pub struct Antigravity;

impl Adapter for Antigravity {
    fn id(&self) -> &'static str {
        "antigravity"
    }

    fn name(&self) -> &'static str {
        "Antigravity"
    }

    fn client(&self) -> &'static Client {
        &CLIENT
    }

    fn reopens(&self, log: &Log) -> bool {
        log.name.starts_with(CLI)
    }

    fn restore_warning(&self, _updated_at: schema::Time) -> Option<&'static str> {
        Some(
            "Antigravity resumes a conversation from its own database, which is not archived, and not from this transcript",
        )
    }

    fn roots(&self, home: &Home) -> Vec<Root> {
        PRODUCTS.iter().map(|product| home.root(&format!(".gemini/{product}"))).collect()
    }

    fn discover(&self, root: &Root) -> Vec<Source> {
        let brain = root.path.join("brain");
        let mut sources = Source::in_each_child(&brain, |conversation| {
            Source::under(&logs_of(conversation), 1, |path| [FULL, CLIPPED].contains(&name_at(path, 0)))
        });
        let is_only_copy = |id: &str| !logs_of(&brain.join(id)).is_dir();
        let encrypted = |path: &Path| name_at(path, 0).strip_suffix(".pb").is_some_and(is_only_copy);
        sources.extend(Source::under(&root.path.join("conversations"), 1, encrypted));
        sources
    }

    fn identify(&self, path: &Path) -> anyhow::Result<Option<SourceKind>> {
        let role = match name_at(path, 0) {
            FULL => Role::Snapshot,
            CLIPPED => Role::Export,
            name => return Ok(name.ends_with(".pb").then_some(SourceKind::Unreadable(ENCRYPTED))),
        };
        let log = Log::new(name_at(path, 3), format!("{}/{}", name_at(path, 5), name_at(path, 0)), role);
        let hint = path.ancestors().nth(5).and_then(|product| workspace(product, &log.session));
        Ok(Some(SourceKind::File(Log { hint, ..log })))
    }

    fn parse(&self, document: &Document, out: &mut Parsed) {
        out.header.start_in(document.log.hint.as_deref().unwrap_or_default());
        steps::parse(document.bytes, document.log.role == Role::Export, out);
    }
}

fn logs_of(conversation: &Path) -> PathBuf {
    conversation.join(".system_generated").join("logs")
}

/// A conversation's folder, which its transcript does not name. The prompt history names it from the second prompt on,
/// and a cache names it for the latest conversation of each folder.
fn workspace(product: &Path, conversation: &str) -> Option<String> {
    let history = read_file(product.join("history.jsonl")).unwrap_or_default();
    let lines = history.split(|&byte| byte == b'\n');
    let mentions = lines.filter(|line| memchr::memmem::find(line, conversation.as_bytes()).is_some());
    let prompt = mentions.filter_map(document::parse).find(|prompt| prompt["conversationId"] == conversation);
    prompt.and_then(|prompt| prompt.first_of(&["workspace"]).map(str::to_owned)).or_else(|| {
        let latest = document::read(&product.join("cache").join("last_conversations.json"));
        Some(latest.as_object()?.iter().find(|(_, id)| *id == conversation)?.0.clone())
    })
}

fn setup(home: &Home, launch: &Launch) -> Setup {
    let file = home.root(".gemini/config/mcp_config.json").path;
    Setup::without_hooks([ConfigEntry::server(file, "mcpServers", launch.server())], ADVICE)
}
