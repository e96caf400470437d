use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::output::{self, BOLD, DIM, ID, PLAIN, paint};
use super::picker::{self, Action, Choice, Picker};
use super::table::{self, Column};
use super::{ReadOptions, list};
use crate::app::{App, FilterArgs, Handoff, ResumePlan, Resumption, Session, Snapshot, ToolId, some_of};
use crate::base::error::{Result, ensure};
use crate::base::{dates, ids, text};

const MOST_FILES: usize = 6;
const LONGEST_PREVIEW: usize = 80;
const LONGEST_COMMAND: usize = 120;
const LONGEST_FIELD: usize = 240;

/// Continue a session, in its own tool or another
///
/// With no session named, it opens a picker. Without a terminal it lists the project's sessions, or prints the command
/// in place of running it.
#[derive(clap::Args)]
pub struct Args {
    /// An id, `last`, part of a title or a number from the list; several are merged into one new session
    #[arg(value_name = "SESSION")]
    sessions: Vec<String>,
    /// Continue in this tool, such as claude-code or codex, starting it with the session's context
    #[arg(long, value_name = "TOOL", value_parser = |name: &str| name.parse::<ToolId>().map(|tool| tool.0.to_owned()))]
    with: Option<String>,
    /// Print the command in place of running it
    #[arg(long)]
    print: bool,
    /// The project's name, or any of its folders
    #[arg(long, value_name = "DIR", default_value = ".")]
    project: PathBuf,
    /// The most sessions to show; 0 for all
    #[arg(long, short = 'n', default_value_t = 10)]
    limit: usize,
    #[command(flatten)]
    read: ReadOptions,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let snapshot = args.read.open(app)?;
    let is_interactive = output::is_interactive() && !args.print && !args.read.json;
    let folder = snapshot.project_folder(&args.project)?;
    let resumption = snapshot.resumption(&folder);
    if args.sessions.is_empty() && !args.print && args.with.is_none() {
        if is_interactive && !snapshot.is_empty()? {
            return pick(snapshot, &folder);
        }
        show(args, &resumption)?;
        if resumption.total()? > 0 && !args.read.json {
            output::note("`session-memory resume NUMBER` continues one; add --with TOOL for another tool.");
        }
        return Ok(());
    }
    if is_interactive {
        return launch(snapshot, &folder, &args.sessions, args.with.as_deref());
    }
    let sessions = picked(&resumption, &args.sessions)?;
    let plan = resumption.plan(&sessions, args.with.as_deref(), true)?;
    resumption.commit_to(&plan);
    print(args, &plan, &sessions)
}

/// Outside any project that has sessions, the picker starts with those of all projects.
fn pick(snapshot: Snapshot, folder: &Path) -> Result<()> {
    let recommended = snapshot.resumption(folder).sessions(1)?.first().map(|session| session.id.clone());
    let filters = FilterArgs { project: recommended.is_some().then(|| folder.to_owned()), ..FilterArgs::default() };
    let mut picker = Picker::new(&snapshot, Action::Resume, filters);
    picker.recommended = recommended;
    let choice = picker::pick(picker)?;
    act_on(snapshot, folder, choice)
}

/// Reads or resumes what was chosen in the picker.
pub fn act_on(snapshot: Snapshot, folder: &Path, choice: Option<Choice>) -> Result<()> {
    match choice {
        None => Ok(()),
        Some(Choice { action: Action::Resume, session, .. }) => launch(snapshot, folder, &[session], None),
        Some(Choice { action: Action::Read, session, hit }) => {
            let (session, message) = hit.map_or((session, None), |(session, message)| (session, Some(message)));
            super::show::read(&snapshot, &session, message.as_deref())
        }
    }
}

fn picked<'a>(resumption: &Resumption<'a>, names: &[String]) -> Result<Vec<&'a Session>> {
    let sessions = resumption.pick(names)?;
    ensure!(!sessions.is_empty(), no_sessions(&resumption.project.root));
    Ok(sessions)
}

fn launch(snapshot: Snapshot, folder: &Path, names: &[String], with: Option<&str>) -> Result<()> {
    let resumption = snapshot.resumption(folder);
    let sessions = picked(&resumption, names)?;
    let mut plan = resumption.plan(&sessions, with, true)?;
    if plan.restore.is_some() {
        let Some(answer) = ask("The session's log is gone. Restore it from the archive? [Y/n]")? else { return Ok(()) };
        if matches!(answer.to_lowercase().as_str(), "" | "y" | "yes") {
            resumption.restore(sessions[0])?;
        } else {
            plan = resumption.plan(&sessions, with, false)?;
        }
    }
    plan.remarks.iter().for_each(|remark| output::note(remark));
    output::note(&format!(
        "The tool's own command: {}",
        text::clip(&text::one_line(&plan.tool_command()), LONGEST_COMMAND)
    ));
    while plan.folder.is_none() {
        let Some(answer) = ask("In which folder shall it continue? [this one]")? else { return Ok(()) };
        let folder = std::path::absolute(Path::new(".").join(snapshot.expand(Path::new(&answer))))?;
        if folder.is_dir() { plan.folder = Some(folder) } else { output::note(&format!("{answer} is no folder.")) }
    }
    plan.folder
        .iter()
        .for_each(|folder| output::note(&format!("Opening {} in {}", plan.tool.name(), folder.display())));
    resumption.commit_to(&plan);
    // An open snapshot would keep the write-ahead log from being emptied for as long as the tool runs.
    drop(snapshot);
    plan.launch()
}

fn print(args: &Args, plan: &ResumePlan, sessions: &[&Session]) -> Result<()> {
    plan.remarks.iter().for_each(|remark| output::note(remark));
    if plan.restore.is_some() {
        output::note("The session's log is gone, so the command first restores it from the archive.");
    }
    let command = plan.command_line();
    if args.read.json {
        let folder = plan.folder.as_deref().map(Path::to_string_lossy);
        return output::print_json(
            &json!({"sessions": sessions, "tool": plan.tool.id(), "folder": folder, "command": command}),
        );
    }
    if plan.folder.is_none() {
        output::note("Run this in a checkout of the project:");
    } else if !args.print {
        output::note("There is no terminal to open the tool in. Run this in one:");
    }
    output::print([paint(PLAIN, command)])
}

fn show(args: &Args, resumption: &Resumption) -> Result<()> {
    let shown = resumption.sessions(args.limit)?;
    let recommended = shown.first().map(|session| resumption.summary(session)).transpose()?;
    if args.read.json {
        let total = resumption.total()?;
        return output::print_json(&json!({"recommended": recommended, "sessions": shown, "total": total}));
    }
    let Some(handoff) = recommended else {
        output::note(&format!("There is {}.", no_sessions(&resumption.project.root)));
        return Ok(());
    };
    let mut lines = card(shown[0], &handoff);
    let listed: Vec<_> =
        shown[1..].iter().copied().take_while(|session| args.limit == 0 || !session.automated).collect();
    if !listed.is_empty() {
        lines.extend([String::new(), paint(BOLD, "Other recent sessions")]);
        lines.extend(others(&listed));
    }
    let automated_shown = shown[..=listed.len()].iter().filter(|session| session.automated).count();
    if let folded @ 1.. = resumption.total_automated()? - automated_shown {
        lines.push(paint(DIM, format!("And {}; --limit 0 lists all.", text::count(folded, "automated session"))));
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
        ("Files", some_of(&handoff.work.files(), MOST_FILES)),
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
        vec![
            number.to_string(),
            ids::short(&session.id).to_owned(),
            session.tool.clone(),
            dates::minute(session.updated_at),
            session.branch.clone().unwrap_or_default(),
            session.prompts.to_string(),
            list::label(session) + &text::clip(&session.title, LONGEST_PREVIEW),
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
