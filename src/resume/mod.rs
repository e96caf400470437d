//! Continues a session: in its own tool where that can reopen it, and otherwise from its context.

pub mod choice;
pub mod shell;
mod tool;

use std::path::{Path, PathBuf};
use std::process::Command;

use adapters::Adapter;
use anyhow::{Context, Result, bail, ensure};
use tool::Tool;

use crate::archive::Archive;
use crate::archive::catalog::{Catalog, Session};
use crate::archive::logs::Unit;
use crate::handoff::markdown;
use crate::{context, dates, files, ids, restore, text};

/// How to continue.
pub struct Plan {
    pub tool: &'static dyn Adapter,
    pub folder: PathBuf,
    program: PathBuf,
    args: Vec<String>,
    /// The id of a session whose log has to be restored first.
    pub restore: Option<String>,
    /// What the person may not expect.
    pub remarks: Vec<String>,
}

/// Whether a session's own tool can reopen it.
enum Log {
    InPlace,
    Restorable,
    Unusable(&'static str),
}

pub struct Request<'a> {
    /// Oldest first, and at least one.
    pub sessions: &'a [&'a Session],
    /// The tool to continue in, if not that of the last session.
    pub with: Option<&'a str>,
    /// Where the person is.
    pub here: &'a Path,
    /// Whether a log that is gone may be written back.
    pub may_restore: bool,
}

pub fn plan(archive: &Archive, catalog: &Catalog, request: &Request) -> Result<Plan> {
    let last = *request.sessions.last().context("no session was picked")?;
    let id = request.with.unwrap_or(&last.tool);
    let adapter = adapters::by_id(id).with_context(|| format!("this release does not know {id}; give --with TOOL"))?;
    let program = &adapter.client().program;
    let Some(tool) = Tool::installed(adapter)? else {
        bail!("`{}` is not on PATH. {}", program.name, alternatives(request, adapter));
    };
    let mut remarks = Vec::new();
    let folder = folder(archive, catalog, last, request.here, &mut remarks)?;
    let mut plan = Plan { tool: adapter, folder, program: tool.path.clone(), args: Vec::new(), restore: None, remarks };

    if request.sessions.len() == 1 && last.tool == id {
        let obstacle = match log(archive, adapter, last)? {
            Log::Unusable(why) => why,
            _ if !tool.confirms(&program.resume) => "The tool's help shows no way to reopen a session",
            Log::Restorable if !request.may_restore => "The session's log is gone",
            log => {
                plan.restore = matches!(log, Log::Restorable).then(|| last.id.clone());
                plan.args = program.resume.args(&last.native_id);
                return Ok(plan);
            }
        };
        plan.remarks.push(format!("{obstacle}, so a new session opens with this one's context."));
    }
    let Some(open) = program.open.as_ref().filter(|open| tool.confirms(open)) else {
        let cause = format!("the help of `{}` confirms no way to open this session or its context", program.name);
        bail!("{cause}. {}", alternatives(request, adapter));
    };
    plan.args = open.args(&prompt(archive, catalog, request)?);
    Ok(plan)
}

impl Plan {
    /// The whole plan, as a line for a shell.
    pub fn command_line(&self) -> String {
        let restore = |id: &String| shell::line(["session-memory", "restore", id].map(str::to_owned));
        let run = shell::line([self.tool.client().program.name.to_owned()].into_iter().chain(self.args.clone()));
        let steps = self.restore.iter().map(restore).chain([shell::change_folder(&self.folder.to_string_lossy()), run]);
        steps.collect::<Vec<_>>().join(" && ")
    }

    /// Hands the terminal to the tool. No shell is involved.
    pub fn launch(&self) -> Result<()> {
        let mut command = Command::new(&self.program);
        command.args(&self.args).current_dir(&self.folder).env("PWD", &self.folder);
        run(command).with_context(|| format!("cannot run {}", self.program.display()))
    }
}

#[cfg(unix)]
fn run(mut command: Command) -> Result<()> {
    Err(std::os::unix::process::CommandExt::exec(&mut command).into())
}

#[cfg(not(unix))]
fn run(mut command: Command) -> Result<()> {
    // Ctrl-C is the tool's to handle.
    ctrlc::set_handler(|| {})?;
    let status = command.status()?;
    ensure!(status.success(), "it ended with {status}");
    Ok(())
}

/// The command that continues this session from any folder. `None` for a subagent, and where the project is unknown.
pub fn command_line(session: &Session) -> Option<String> {
    let project = session.project.as_deref().filter(|_| !session.is_delegated())?;
    Some(shell::line(["session-memory", "resume", ids::short(&session.id), "--project", project].map(str::to_owned)))
}

/// Writes a session's logs back where its tool looks for them.
pub fn restore(archive: &Archive, catalog: &Catalog, session: &Session) -> Result<()> {
    let files = restore::session(archive, catalog, session, &restore::Target::own(&archive.settings.home), None)?;
    let problems: Vec<_> = files.into_iter().filter_map(|file| file.problem).collect();
    ensure!(problems.is_empty(), problems.join("\n"));
    Ok(())
}

/// The session's own folder, unless that is gone or has since become another project's.
fn folder(
    archive: &Archive,
    catalog: &Catalog,
    session: &Session,
    here: &Path,
    remarks: &mut Vec<String>,
) -> Result<PathBuf> {
    let own = Path::new(session.cwd.as_deref().unwrap_or_default());
    if own.is_absolute() && own.is_dir() && Some(catalog.projects.at(own).key) == session.project_key {
        return Ok(own.to_owned());
    }
    let top = files::checkout::top(here, &archive.settings.home.dir)?;
    remarks.push(format!("The session's folder {} is not here, so {} is used.", own.display(), top.display()));
    Ok(top)
}

fn log(archive: &Archive, adapter: &dyn Adapter, session: &Session) -> Result<Log> {
    if session.partial {
        return Ok(Log::Unusable("Only the session's prompts are left"));
    }
    // Such an id would be taken for an option.
    if session.native_id.starts_with('-') || session.is_delegated() {
        return Ok(Log::Unusable("The tool cannot reopen this session"));
    }
    let mut logs = Unit::load(&archive.db, session.unit)?.logs(&archive.db)?;
    logs.retain(|kept| kept.log.role.is_conversation() && adapter.reopens(&kept.log));
    if logs.is_empty() {
        return Ok(Log::Unusable("Only the editor can reopen this session"));
    }
    // A log in a backup or in another system's home is of no use to the tool.
    let roots = adapter.roots(&archive.settings.home);
    let is_own = |path: &String| {
        let holds = |root: &Path| Path::new(path).starts_with(root);
        roots.iter().any(|root| holds(&root.path) || root.path.canonicalize().is_ok_and(|root| holds(&root)))
    };
    let mut query = archive.db.prepare("SELECT path FROM sightings WHERE unit = ? AND whole")?;
    let seen = query.query_map([session.unit], |row| row.get(0))?.collect::<Result<Vec<String>, _>>()?;
    Ok(if seen.iter().any(|path| is_own(path) && Path::new(path).exists()) {
        Log::InPlace
    } else if logs.iter().any(|log| !log.rows) {
        Log::Restorable
    } else {
        Log::Unusable("The session is gone from the tool's database, where it cannot be put back")
    })
}

/// All of it is between markers, so that the archive does not take it for the person's words.
fn prompt(archive: &Archive, catalog: &Catalog, request: &Request) -> Result<String> {
    let mut opening = "I am continuing the work of these sessions, oldest first:\n".to_owned();
    for session in request.sessions {
        let (when, title) = (dates::minute(session.updated_at), text::clip(&session.title, 80));
        opening += &markdown::item(&format!("{when}, {}, {}: {title}", session.tool, ids::short(&session.id)));
    }
    opening += "Their history follows. Tell me briefly where the work stands and what you would do next.";
    let wanted = context::Request { folder: request.here, sessions: request.sessions, without: None };
    let history = context::build(archive, catalog, &wanted)?.markdown(context::BUDGET);
    let prompt = text::printable(&format!("{}\n{}", files::block("resume", &opening), history.trim_end()));
    // A tool that npm installed on Windows is a batch file, whose arguments cannot hold a line break.
    Ok(if cfg!(windows) { text::one_line(&prompt) } else { prompt })
}

/// What is left to try when `tried` cannot be used.
fn alternatives(request: &Request, tried: &dyn Adapter) -> String {
    let can_open = |adapter: &&&dyn Adapter| {
        let tool = Tool::installed(**adapter).ok().flatten();
        tool.zip(adapter.client().program.open.as_ref()).is_some_and(|(tool, open)| tool.confirms(open))
    };
    let others = adapters::ALL.iter().filter(|adapter| adapter.id() != tried.id()).filter(can_open);
    let others: Vec<_> = others.map(|adapter| format!("--with {}", adapter.id())).collect();
    let sessions: String =
        request.sessions.iter().map(|session| format!(" --session {}", ids::short(&session.id))).collect();
    let advice = if others.is_empty() { "Paste".to_owned() } else { format!("Give {}, or paste", others.join(" or ")) };
    format!("{advice} what `session-memory context{sessions}` prints into any tool")
}
