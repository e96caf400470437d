//! Continues a session: in its own tool where that can reopen it, and otherwise from its context.

pub mod choice;
mod folder;
mod plan;
mod prompt;
pub mod supplied;
mod tool;

use std::path::Path;

use adapters::Adapter;
pub use plan::Plan;
use tool::Tool;

use crate::base::error::{Context, Result, bail, ensure};
use crate::base::{ids, shell};
use crate::maintain::restore;
use crate::store::archive::Archive;
use crate::store::archive::groups::LogGroup;
use crate::store::catalog::{Catalog, Session};
use crate::store::seen;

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
        let own = own_command(archive, last)?.filter(|_| last.tool == id);
        let own = own.map(|command| format!(". Where the tool is installed, its own command is `{command}`"));
        bail!("`{}` is not on PATH. {}{}", program.name, alternatives(request, adapter), own.unwrap_or_default());
    };
    let folder = folder::present(archive, catalog, last, request.here)?;
    let remarks = Vec::from_iter(folder::remark(last, folder.as_deref()));
    let (args, restore, supplies_context_of) = (Vec::new(), None, None);
    let mut plan =
        Plan { tool: adapter, folder, program: tool.path.clone(), args, restore, supplies_context_of, remarks };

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
    plan.args = open.args(&prompt::build(archive, catalog, request.sessions, plan.folder.as_deref())?);
    plan.supplies_context_of = last.project_key.clone();
    Ok(plan)
}

/// The command that continues this session from any folder. `None` for a subagent.
pub fn command_line(session: &Session) -> Option<String> {
    (!session.is_delegated()).then(|| format!("session-memory resume {}", ids::short(&session.id)))
}

/// The command with which the session's own tool reopens it, if it has one.
pub fn own_command(archive: &Archive, session: &Session) -> Result<Option<String>> {
    let Some(adapter) = adapters::by_id(&session.tool) else { return Ok(None) };
    let program = &adapter.client().program;
    let words = [program.name.to_owned()].into_iter().chain(program.resume.args(&session.native_id));
    Ok((!matches!(log(archive, adapter, session)?, Log::Unusable(_))).then(|| shell::line(words)))
}

/// Why the session's own tool cannot reopen it, if it cannot.
pub fn obstacle(archive: &Archive, session: &Session) -> Result<Option<&'static str>> {
    let Some(adapter) = adapters::by_id(&session.tool) else { return Ok(Some("This release does not know the tool")) };
    Ok(if let Log::Unusable(why) = log(archive, adapter, session)? { Some(why) } else { None })
}

pub fn note_context(archive: &Archive, plan: &Plan) {
    if let Some(project_key) = &plan.supplies_context_of {
        supplied::note(&archive.settings.data, plan.tool.id(), project_key);
    }
}

/// Writes a session's logs back where its tool looks for them.
pub fn restore(archive: &Archive, catalog: &Catalog, session: &Session) -> Result<()> {
    let files = restore::session(archive, catalog, session, &restore::Target::own(&archive.settings.home), None)?;
    let problems: Vec<_> = files.into_iter().filter_map(|file| file.problem).collect();
    ensure!(problems.is_empty(), problems.join("\n"));
    Ok(())
}

fn log(archive: &Archive, adapter: &dyn Adapter, session: &Session) -> Result<Log> {
    if session.partial {
        return Ok(Log::Unusable("Only the session's prompts are left"));
    }
    // An id that starts with `-` would be taken for an option.
    if session.native_id.starts_with('-') || session.is_delegated() {
        return Ok(Log::Unusable("The tool cannot reopen this session"));
    }
    let mut logs = LogGroup::load(&archive.db, session.group)?.logs(&archive.db)?;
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
    let seen = seen::sightings(&archive.db, session.group)?.into_iter().filter(|sighting| sighting.is_whole);
    let seen: Vec<_> = seen.map(|sighting| sighting.path).collect();
    Ok(if seen.iter().any(|path| is_own(path) && Path::new(path).exists()) {
        Log::InPlace
    } else if logs.iter().any(|log| !log.rows) {
        Log::Restorable
    } else {
        Log::Unusable("The session is gone from the tool's database, where it cannot be put back")
    })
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
