use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use schema::{Author, Detail, Event, EventKind};
use serde_json::json;

use super::output::{self, ID, PLAIN, paint};
use crate::recorded::{self, NewEvent, checked};
use crate::{ids, text};

/// Record something that later sessions should know
#[derive(clap::Args)]
pub struct Args {
    /// goal, decision, rule, discovery, todo, bug, blocker, next_action or checkpoint
    #[arg(value_parser = checked::kind)]
    kind: EventKind,
    /// What to remember, in at most 4000 characters; `-` reads it from standard input
    #[arg(required = true)]
    text: Vec<String>,
    /// The project's folder, if it is not the working directory
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let text = if args.text == ["-"] { read_input(recorded::LONGEST_TEXT)? } else { args.text.join(" ") };
    let archive = super::open()?;
    let catalog = archive.snapshot()?;
    let folder = args.project.as_deref().map_or(".".into(), std::path::Path::to_string_lossy);
    let folder = std::path::absolute(archive.settings.expand(&folder))?;
    let new = NewEvent {
        kind: args.kind,
        text: &text,
        author: Author::Person,
        tool: None,
        folder: &folder,
        session: None,
        detail: Detail::default(),
    };
    let checked::Applied { event, changed } = checked::record(&archive, &catalog, new)?;
    let project = catalog.projects.at(&folder).root;
    if args.json {
        return output::print_json(&json!({"event": event, "project": project, "changed": changed}));
    }
    let verb = if changed { "Recorded" } else { "Already recorded" };
    output::print([format!("{verb} for {}: {}", paint(PLAIN, project), describe(&event))])
}

/// An event on one line.
pub fn describe(event: &Event) -> String {
    const SHOWN: usize = 100;
    let text = text::clip(&text::one_line(&event.text), SHOWN);
    format!("{} {}  {}", event.kind, paint(ID, ids::short(&event.id)), paint(PLAIN, text))
}

/// Standard input, for an argument of `-`. It stops early in a text of far more than `longest` characters.
pub fn read_input(longest: usize) -> Result<String> {
    let most_bytes = longest * size_of::<char>();
    let mut bytes = Vec::new();
    std::io::stdin().take(most_bytes as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= most_bytes, "the input is over {longest} characters; shorten it");
    String::from_utf8(bytes).context("the input is not UTF-8; save it in that encoding")
}
