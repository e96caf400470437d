use std::io::Read;
use std::path::PathBuf;

use schema::{Event, EventKind};
use serde_json::json;

use super::output::{self, ID, PLAIN, paint};
use crate::app::{Actor, App, Applied, Freshness, LONGEST_TEXT, recordable_kind};
use crate::base::error::{Context, Result, ensure};
use crate::base::{ids, text};

/// Record something that later sessions should know
#[derive(clap::Args)]
pub struct Args {
    /// goal, decision, rule, discovery, todo, bug, blocker, next_action or checkpoint
    #[arg(value_parser = recordable_kind)]
    kind: EventKind,
    /// What to remember, in at most 4000 characters; `-` reads it from standard input
    #[arg(required = true)]
    text: Vec<String>,
    /// The project's name or folder, if it is not the working directory
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let text = if args.text == ["-"] { read_input(LONGEST_TEXT)? } else { args.text.join(" ") };
    // An agent's rule is compared with the person's latest prompts.
    let actor = Actor::of_shell();
    let needs_prompts = args.kind == EventKind::Rule && matches!(actor, Actor::Agent(_));
    let snapshot =
        super::open(app, if needs_prompts { Freshness::CaughtUp(output::progress_bar()) } else { Freshness::AsIs })?;
    let folder = &snapshot.project_folder(args.project.as_deref().unwrap_or(".".as_ref()))?;
    let Applied { event, changed } = snapshot.recorder(actor).record(folder, args.kind, &text)?;
    if event.kind != args.kind {
        output::note("An agent can make a rule only of whole sentences of a recent prompt, so this is a decision.");
    }
    let project = snapshot.project(folder).root;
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
