//! Tells who is asking: a person or an agent, from which tool and session, and for which folder.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use adapters::{Adapter, CallerMark};
use serde_json::{Map, Value};

use super::{App, Snapshot};
use crate::base::error::{Context, Result};
use crate::base::{ids, text};
use crate::store::catalog::{Filter, sort_newest_first};
use crate::store::settings::Settings;
use crate::store::{messages, project};

/// Where the MCP call in progress is looked for: in the last messages of the client tool's latest sessions.
const LATEST_SESSIONS: usize = 64;
const LAST_MESSAGES: u32 = 200;

const LONGEST_NAME: usize = 40;

/// What an MCP request says of its sender.
pub struct ClientInfo {
    pub name: Option<String>,
    pub meta: Map<String, Value>,
}

#[derive(Clone, Default)]
pub struct Caller {
    /// The tool's id, or the name that an unknown client gives itself.
    pub tool: Option<String>,
    /// The id of its top-level session in the archive, or the id that this will have once its log is read.
    pub session: Option<String>,
}

/// Who records or resolves something. Only a person can freely make or change a rule.
#[derive(Clone)]
pub enum Actor {
    Person,
    Agent(Caller),
}

impl Actor {
    /// Who is running this command. An editor may set its tool's variable in the person's terminal too, but an agent's
    /// shell has no terminal for input.
    pub fn of_shell() -> Self {
        let is_set = |adapter: &&&dyn Adapter| adapter.shell_variable().and_then(std::env::var_os).is_some();
        match adapters::ALL.iter().find(is_set).filter(|_| !std::io::stdin().is_terminal()) {
            Some(adapter) => Self::Agent(Caller { tool: Some(adapter.id().to_owned()), session: None }),
            None => Self::Person,
        }
    }
}

impl App {
    /// Whether the working directory is in a project, so that a client need not be asked for its folders.
    pub fn runs_in_project(&self) -> bool {
        std::env::current_dir().is_ok_and(|folder| is_marked(&self.places, &folder))
    }
}

impl Snapshot {
    pub fn identify(&self, client: &ClientInfo) -> Result<Caller> {
        let name = client.name.as_deref().unwrap_or_default().to_lowercase().replace(' ', "-");
        let named = adapters::ALL
            .iter()
            .copied()
            .filter(|adapter| names_tool(&name, adapter.id()))
            .max_by_key(|adapter| adapter.id().len());
        // A tool started by another inherits that one's session variable, so only the named tool's own is believed.
        let candidates = adapters::ALL.iter().filter(|adapter| named.is_none_or(|named| named.id() == adapter.id()));
        for adapter in candidates {
            if let Some(id) = self.calling_session(*adapter, client)? {
                let top =
                    self.catalog.fetch(&self.archive, &id)?.and_then(|session| self.catalog.root_session(session));
                return Ok(Caller {
                    tool: Some(adapter.id().to_owned()),
                    session: Some(top.map_or(id, |top| top.id.clone())),
                });
            }
        }
        let own_name = || text::clip(&text::one_line(&self.archive.masker().mask(&name)), LONGEST_NAME);
        let tool = named.map_or_else(own_name, |adapter| adapter.id().to_owned());
        Ok(Caller { tool: Some(tool).filter(|tool| !tool.is_empty()), session: None })
    }

    fn calling_session(&self, adapter: &dyn Adapter, client: &ClientInfo) -> Result<Option<String>> {
        let in_meta = |key: &str| client.meta.get(key)?.as_str();
        let native_id = match adapter.caller_mark() {
            None => None,
            Some(CallerMark::SessionInMeta(key)) => in_meta(key).map(str::to_owned),
            Some(CallerMark::SessionInVariable(name)) => std::env::var(name).ok(),
            Some(CallerMark::CallInMeta(key)) => {
                return in_meta(key).map_or(Ok(None), |call| self.maker_of(adapter, call));
            }
        };
        Ok(native_id.filter(|id| !id.is_empty()).map(|id| ids::session(adapter.id(), &id, None)))
    }

    /// The id of the session whose log holds the tool call with this native id.
    fn maker_of(&self, adapter: &dyn Adapter, call: &str) -> Result<Option<String>> {
        // A subagent goes on while its parent waits, and is found through that.
        let filter = Filter { tool: Some(adapter.id()), ..Filter::default() };
        let latest = self.catalog.newest(&self.archive, &filter, LATEST_SESSIONS)?;
        let mut sessions: Vec<_> =
            latest.iter().flat_map(|top| self.catalog.subagents(top)).chain(latest.clone()).collect();
        sort_newest_first(&mut sessions);
        for session in sessions.into_iter().take(LATEST_SESSIONS) {
            if messages::has_recent_call(&self.archive.db, session.number, call, LAST_MESSAGES)? {
                return Ok(Some(session.id.clone()));
            }
        }
        Ok(None)
    }

    /// The folder that a client means when it names none: the working directory, else one of the client's `roots`. The
    /// first of them that is a project is taken.
    pub fn client_folder(&self, roots: &[PathBuf]) -> Result<PathBuf> {
        let folders: Vec<_> = std::env::current_dir().into_iter().chain(roots.iter().cloned()).collect();
        for folder in &folders {
            if is_marked(&self.archive.settings, folder)
                || (!self.is_home_or_above(folder) && self.has_sessions(&self.project(folder))?)
            {
                return Ok(folder.clone());
            }
        }
        roots.first().or(folders.first()).cloned().context("the server's working directory is gone; pass `project`")
    }

    /// Whether the folder holds many projects, as where a client happens to start its servers.
    pub fn is_home_or_above(&self, folder: &Path) -> bool {
        is_home_or_above(&self.archive.settings, folder)
    }
}

/// Whether a client's name has the tool's id in it as whole words. Short ids occur inside other names.
fn names_tool(name: &str, id: &str) -> bool {
    let words: Vec<_> = name.split(|c: char| !c.is_alphanumeric()).collect();
    format!("-{}-", words.join("-")).contains(&format!("-{id}-"))
}

/// Whether `folder` is in a project that a repository or a manifest marks as one.
fn is_marked(settings: &Settings, folder: &Path) -> bool {
    !is_home_or_above(settings, folder) && project::marked_folder(folder, &settings.home.dir).is_some()
}

fn is_home_or_above(settings: &Settings, folder: &Path) -> bool {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    real(&settings.home.dir).starts_with(real(folder))
}
