use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::json;

use super::output::{self, BOLD, DIM, ID, PLAIN, paint};
use super::table::{self, Column};
use super::{Reading, list};
use crate::archive::catalog::Session;
use crate::config::ToolId;
use crate::handoff::work::Timeline;
use crate::handoff::{Handoff, markdown};
use crate::resume::choice::Choices;
use crate::resume::{self, Request};
use crate::{context, dates, events, git, ids, text};

const MOST_FILES: usize = 6;
const LONGEST_PREVIEW: usize = 80;
const LONGEST_FIELD: usize = 240;

/// Continue one of this project's sessions, in its own tool or another
///
/// With no session named, it shows the recent ones and, on a terminal, asks which. Without a terminal it prints the
/// command in place of running it.
#[derive(clap::Args)]
pub struct Args {
    /// A number from the list, an id, or part of a title; several are merged into one new session
    #[arg(value_name = "SESSION")]
    sessions: Vec<String>,
    /// Continue in this tool, such as claude-code or codex, starting it with the session's context
    #[arg(long, value_name = "TOOL", value_parser = |name: &str| name.parse::<ToolId>().map(|tool| tool.0.to_owned()))]
    with: Option<String>,
    /// Print the command in place of running it
    #[arg(long)]
    print: bool,
    /// Any folder of the project
    #[arg(long, value_name = "DIR", default_value = ".")]
    project: PathBuf,
    /// The most sessions to show; 0 for all
    #[arg(long, short = 'n', default_value_t = 10)]
    limit: usize,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: &Args) -> Result<()> {
    let (archive, catalog) = args.reading.open()?;
    let here = archive.settings.expand(&args.project.to_string_lossy());
    let project = catalog.projects.at(&here);
    let branch = git::ask(&here, &["symbolic-ref", "--short", "HEAD"]);
    let choices = Choices::new(&catalog, &project, branch.as_deref());
    let on_terminal = std::io::stdin().is_terminal() && std::io::stdout().is_terminal();
    let is_interactive = on_terminal && !args.print && !args.reading.json;

    let mut names = args.sessions.clone();
    if names.is_empty() && !args.print && args.with.is_none() {
        let timeline = Timeline {
            archive: &archive,
            catalog: &catalog,
            events: events::of_project(&archive, &catalog, &project)?,
        };
        show(args, &timeline, &choices, &here, &project.root)?;
        if choices.sessions.is_empty() || args.reading.json {
            return Ok(());
        }
        if !is_interactive {
            output::note("`session-memory resume NUMBER` continues one; add --with TOOL for another tool.");
            return Ok(());
        }
        let Some(answer) = ask("Continue which? Number, name or id; q to quit [1]:")?.filter(|answer| answer != "q")
        else {
            return Ok(());
        };
        let words: Vec<_> = answer.split([' ', ',']).filter(|word| !word.is_empty()).map(str::to_owned).collect();
        names = if words.iter().all(|word| word.parse::<usize>().is_ok()) { words } else { vec![answer] };
    }
    ensure!(!choices.sessions.is_empty(), no_sessions(&project.root));
    let sessions = if names.is_empty() { choices.sessions[..1].to_vec() } else { choices.pick(&names)? };
    let request = Request { sessions: &sessions, with: args.with.as_deref(), here: &here, may_restore: true };
    let mut plan = resume::plan(&archive, &catalog, &request)?;
    if !is_interactive {
        return print(args, &plan, &sessions);
    }
    if plan.restore.is_some() {
        let Some(answer) = ask("The session's log is gone. Restore it from the archive? [Y/n]")? else { return Ok(()) };
        if matches!(answer.to_lowercase().as_str(), "" | "y" | "yes") {
            resume::restore(&archive, &catalog, sessions[0])?;
        } else {
            plan = resume::plan(&archive, &catalog, &Request { may_restore: false, ..request })?;
        }
    }
    plan.remarks.iter().for_each(|remark| output::note(remark));
    output::note(&format!("Opening {} in {}", plan.tool.name(), plan.folder.display()));
    // An open snapshot would keep the write-ahead log from being emptied for as long as the tool runs.
    drop(archive);
    plan.launch()
}

fn print(args: &Args, plan: &resume::Plan, sessions: &[&Session]) -> Result<()> {
    plan.remarks.iter().for_each(|remark| output::note(remark));
    if plan.restore.is_some() {
        output::note("The session's log is gone, so the command first restores it from the archive.");
    }
    let command = plan.command_line();
    if args.reading.json {
        let folder = plan.folder.to_string_lossy();
        return output::print_json(
            &json!({"sessions": sessions, "tool": plan.tool.id(), "folder": folder, "command": command}),
        );
    }
    if !args.print {
        output::note("There is no terminal to open the tool in. Run this in one:");
    }
    output::print([paint(PLAIN, command)])
}

fn show(args: &Args, timeline: &Timeline, choices: &Choices, here: &Path, root: &str) -> Result<()> {
    let shown = &choices.sessions[..if args.limit == 0 { usize::MAX } else { args.limit }.min(choices.sessions.len())];
    let handoff = |session: &&Session| {
        let request = context::Request { folder: here, sessions: &[session], without: None };
        Handoff::new(timeline, &context::build(timeline.archive, timeline.catalog, &request)?)
    };
    let recommended = shown.first().map(handoff).transpose()?;
    if args.reading.json {
        let total = choices.sessions.len();
        return output::print_json(&json!({"recommended": recommended, "sessions": shown, "total": total}));
    }
    let Some(handoff) = recommended else {
        output::note(&format!("There is {}.", no_sessions(root)));
        return Ok(());
    };
    let mut lines = card(shown[0], &handoff);
    if shown.len() > 1 {
        lines.extend([String::new(), paint(BOLD, "Other recent sessions")]);
        lines.extend(others(&shown[1..]));
    }
    output::print(lines)
}

fn card(session: &Session, handoff: &Handoff) -> Vec<String> {
    let branch = session.branch.as_ref().map(|branch| format!(", on {branch}")).unwrap_or_default();
    let log = list::state(session).map(|state| format!(" ({state})")).unwrap_or_default();
    let fields = [
        ("Id", format!("{} ({} {})", ids::short(&session.id), session.tool, session.native_id)),
        ("Last active", dates::minute(session.updated_at) + &branch),
        ("Status", handoff.status.name().to_owned() + &log),
        ("Files", markdown::some_of(&handoff.work.files(), MOST_FILES)),
        ("Summary", handoff.stopped.clone().unwrap_or_default()),
        ("Next", handoff.next_step.as_ref().map(|step| step.text.clone()).unwrap_or_default()),
    ];
    let line = |(label, value): &(&str, String)| {
        let value = text::clip(&text::one_line(value), LONGEST_FIELD);
        format!("   {} {}", paint(DIM, format!("{label:12}")), paint(PLAIN, value))
    };
    let title = format!("{}  {}", paint(ID, 1), paint(BOLD, text::one_line(&session.title)));
    let filled = fields.iter().filter(|(_, value)| !value.is_empty());
    [paint(BOLD, "Recommended"), title].into_iter().chain(filled.map(line)).collect()
}

fn others(sessions: &[&Session]) -> Vec<String> {
    let columns = [
        Column::new("#", ID),
        Column::new("ID", DIM).optional(),
        Column::new("TOOL", PLAIN),
        Column::new("UPDATED", DIM),
        Column::new("BRANCH", DIM).at_most(20).optional(),
        Column::new("PROMPTS", DIM).right().optional(),
        Column::new("TITLE", PLAIN),
    ];
    let row = |(number, session): (usize, &&Session)| {
        let label = list::state(session).map(|state| format!("[{state}] ")).unwrap_or_default();
        vec![
            number.to_string(),
            ids::short(&session.id).to_owned(),
            session.tool.clone(),
            dates::minute(session.updated_at),
            session.branch.clone().unwrap_or_default(),
            session.prompts.to_string(),
            label + &text::clip(&session.title, LONGEST_PREVIEW),
        ]
    };
    table::lines(&columns, (2..).zip(sessions).map(row))
}

fn no_sessions(root: &str) -> String {
    format!("no session of {root} in the archive; `session-memory list` shows those of all projects")
}

/// `None` at the end of input.
fn ask(question: &str) -> Result<Option<String>> {
    let mut out = std::io::stdout();
    write!(out, "\n{question} ")?;
    out.flush()?;
    Ok(std::io::stdin().lines().next().transpose()?.map(|answer| answer.trim().to_owned()))
}
