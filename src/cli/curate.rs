use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::{DecimalBytes, ProgressBar};
use schema::Time;
use serde_json::json;

use super::output::{self, PLAIN, paint};
use super::{ReadOptions, keys, review};
use crate::app::{Actor, App, Curated, CurationBacklog, LONGEST_ANSWER, Snapshot};
use crate::base::dates;
use crate::base::error::{Context, Result, ensure};
use crate::base::text::count;

const NOTHING_DUE: &str = "No session awaits curation.";

/// Have a model of yours pick the sentences of past sessions that a successor needs
///
/// It is sent the project's standing items, and the masked prompts and closing replies of the sessions that it has not
/// read. Each quote that it picks is verified against its message.
#[derive(clap::Args)]
pub struct Args {
    /// The project's name, or any of its folders
    #[arg(long, value_name = "DIR", default_value = ".")]
    project: PathBuf,
    /// claude-code, codex, gemini, opencode, or a command that reads a request and prints an answer; by default, what
    /// `install --curate` named
    #[arg(long, value_name = "TOOL", group = "action")]
    with: Option<String>,
    /// Print the next request, or nothing if none is due
    #[arg(long, group = "action")]
    print: bool,
    /// Take a model's answer to the printed request; `-` reads it from standard input
    #[arg(long, value_name = "FILE", group = "action")]
    apply: Option<PathBuf>,
    /// Take back the project's latest run
    #[arg(long, group = "action")]
    undo: bool,
    /// Go through the standing items yourself: keep, done or dismiss, by one key
    #[arg(long, group = "action", conflicts_with = "json")]
    review: bool,
    /// Only sessions from this time on: 2026-03-01, 3d, yesterday
    #[arg(long, value_name = "WHEN", value_parser = dates::start_of, conflicts_with_all = ["undo", "review"])]
    since: Option<Time>,
    /// Do not ask before sending several requests
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    read: ReadOptions,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let snapshot = args.read.open(app)?;
    let folder = snapshot.project_folder(&args.project)?;
    if args.print {
        print_request(&snapshot, &folder, args)
    } else if let Some(file) = &args.apply {
        report(&snapshot.recorder(Actor::of_shell()).apply_curation(&read_answer(file)?)?, args)
    } else if args.undo {
        undo(&snapshot, &folder, args)
    } else if args.review {
        review::items(&snapshot, &folder)
    } else {
        report(&with_model(app, snapshot, &folder, args)?, args)
    }
}

fn print_request(snapshot: &Snapshot, folder: &Path, args: &Args) -> Result<()> {
    let request = snapshot.curation_request(folder, args.since)?;
    match &request {
        None => output::note(NOTHING_DUE),
        Some(request) if request.has_more => output::note("More is due once the answer to this is applied."),
        Some(_) => {}
    }
    if args.read.json {
        return output::print_json(&json!({"request": request.map(|request| request.text)}));
    }
    output::print(request.map(|request| paint(PLAIN, request.text.trim_end())))
}

fn read_answer(file: &Path) -> Result<String> {
    let cannot_read = || format!("cannot read {}", file.display());
    let input: Box<dyn Read> =
        if file == "-" { Box::new(std::io::stdin()) } else { Box::new(File::open(file).with_context(cannot_read)?) };
    let mut bytes = Vec::new();
    input.take(LONGEST_ANSWER as u64 + 1).read_to_end(&mut bytes).with_context(cannot_read)?;
    ensure!(bytes.len() <= LONGEST_ANSWER, "{} is far too long for an answer", file.display());
    String::from_utf8(bytes).context("the answer is not UTF-8; save it in that encoding")
}

fn undo(snapshot: &Snapshot, folder: &Path, args: &Args) -> Result<()> {
    let undone = snapshot.undo_curation(folder)?;
    if args.read.json {
        return output::print_json(&json!({"undone": undone}));
    }
    output::print([undone.map_or("This project has no curation to take back.".into(), |it| format!("Took back {it}."))])
}

/// What earlier requests of the run stored stays when a later one fails.
fn with_model(app: &App, snapshot: Snapshot, folder: &Path, args: &Args) -> Result<Curated> {
    let (model, project) = (app.curation_model(args.with.as_deref())?, snapshot.known_project(folder)?);
    let mut run = app.start_curation(&model, args.since)?;
    let CurationBacklog { sessions, requests, bytes } = snapshot.curation_backlog(folder, args.since)?;
    drop(snapshot);
    let mut total = Curated::default();
    if sessions == 0 {
        return Ok(total);
    }
    let (size, sessions, parts) = (DecimalBytes(bytes as u64), count(sessions, "session"), count(requests, "request"));
    output::note(&format!("About {size} of masked text from {sessions} goes to {}, in {parts}.", model.name));
    if requests > 1 && !args.yes && keys::is_available() {
        let answer = keys::choose("Send it? [y]es, [n]o", "yn")?;
        ensure!(answer == Some('y'), "nothing was sent; `--since` leaves older sessions out");
    }
    let (stop, mut number) = (super::stop_on_interrupt()?, 0);
    while let Some(request) = run.next_request(&project)? {
        number += 1;
        let step = format!("Request {number} of {}", requests.max(number));
        let message = format!("{step}, {}", DecimalBytes(request.text.len() as u64));
        let spinner = ProgressBar::new_spinner().with_message(message);
        spinner.enable_steady_tick(Duration::from_millis(200));
        let outcome = run.send(&request, &stop);
        spinner.finish_and_clear();
        let outcome = outcome?;
        if number > 1 || request.has_more {
            output::note(&format!("{step}: {outcome}."));
        }
        total.add(outcome);
        if !request.has_more {
            break;
        }
    }
    Ok(total)
}

fn report(outcome: &Curated, args: &Args) -> Result<()> {
    if args.read.json {
        return output::print_json(outcome);
    }
    outcome.rejected.iter().for_each(|rejection| output::note(&format!("Rejected {rejection}")));
    output::print([if outcome.sessions == 0 { NOTHING_DUE.to_owned() } else { format!("Curated {outcome}.") }])
}
