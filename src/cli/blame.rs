use std::path::PathBuf;

use super::ReadOptions;
use super::output::{self, BOLD, DIM, ID, NAME, PLAIN, paint};
use super::table::fit;
use crate::app::{App, BlameSource, BlameSpan};
use crate::base::error::Result;
use crate::base::{dates, ids};

/// The width of the labels before each line.
const LABEL: usize = 10;

/// Show which session wrote a file's lines or a commit, at whose request and why
#[derive(clap::Args)]
pub struct Args {
    /// FILE, FILE:LINE, FILE:FROM-TO or a commit
    target: String,
    /// The project's name or folder, from which a path is taken
    #[arg(long, value_name = "DIR", default_value = ".")]
    project: PathBuf,
    #[command(flatten)]
    read: ReadOptions,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let blame = args.read.open(app)?.blame(&args.project, &args.target)?;
    if args.read.json {
        return output::print_json(&blame);
    }
    let committed = blame
        .committer
        .iter()
        .filter(|committer| blame.spans.iter().all(|span| span.source.message != committer.message));
    let mut blocks: Vec<Vec<_>> =
        committed.map(|source| [paint(BOLD, "The commit")].into_iter().chain(story(source)).collect()).collect();
    blocks.extend(blame.by_source().iter().map(|spans| block(spans)));
    if blocks.is_empty() {
        output::note(&format!("{} has no lines of text to trace.", args.target));
    }
    output::print(blocks.join(&String::new()))
}

fn block(spans: &[&BlameSpan]) -> Vec<String> {
    let mut lines = vec![paint(BOLD, BlameSpan::list(spans))];
    if spans[0].source.session.is_none() {
        lines.push(paint(DIM, "  No evidence: no archived session wrote this text or made its commit."));
        return lines;
    }
    lines.extend(story(&spans[0].source));
    lines.insert(2, labelled("commit", &spans[0].describe_commit()));
    lines
}

fn story(source: &BlameSource) -> Vec<String> {
    let (Some(session), Some(evidence), Some(at)) = (&source.session, source.evidence, source.at) else {
        return Vec::new();
    };
    let through = if source.subagent.is_some() { ", in a subagent" } else { "" };
    let about = format!("{} · {}{through}", dates::minute(at), evidence.describe());
    let head = [
        paint(DIM, format!("  {:LABEL$}", "session")) + &paint(ID, ids::short(&session.id)),
        paint(NAME, &session.tool),
        paint(PLAIN, about),
    ];
    let show = source.address().map(|(session, message)| {
        labelled("read", &format!("session-memory show {} --around {}", ids::short(session), ids::short(message)))
    });
    let quotes = [("asked", &source.request), ("reason", &source.reason)];
    let quotes = quotes.into_iter().filter_map(|(label, quote)| Some(labelled(label, &quote.as_ref()?.text)));
    [head.join(" · ")].into_iter().chain(quotes).chain(show).collect()
}

/// On a terminal the text is cut at two lines.
fn labelled(label: &str, text: &str) -> String {
    let room = output::width().map_or(usize::MAX, |width| (2 * width).saturating_sub(LABEL + 2));
    paint(DIM, format!("  {label:LABEL$}")) + &paint(PLAIN, fit(text, room))
}
