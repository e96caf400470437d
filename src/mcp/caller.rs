//! Tells which tool, and which of its sessions, is calling.

use adapters::{Adapter, CallerMark};
use anyhow::Result;
use rmcp::model::JsonObject;

use crate::archive::Archive;
use crate::archive::catalog::{Catalog, Session};
use crate::archive::place::Place;
use crate::{ids, text};

/// A call that is being made is among the last messages of one of its tool's latest sessions.
const LATEST_SESSIONS: usize = 64;
const LAST_MESSAGES: u32 = 200;

const LONGEST_NAME: usize = 40;

/// What a request says of its sender.
pub struct Client {
    pub name: Option<String>,
    pub meta: JsonObject,
}

#[derive(Default)]
pub struct Caller {
    /// The tool's id, or the name that an unknown client gives itself.
    pub tool: Option<String>,
    /// The id that its session has in the archive, or will have once its log is read.
    pub session: Option<String>,
}

impl Client {
    pub fn identify(&self, archive: &Archive, catalog: &Catalog) -> Result<Caller> {
        let name = self.name.as_deref().unwrap_or_default().to_lowercase().replace(' ', "-");
        let named = adapters::ALL.iter().copied().find(|adapter| name.contains(adapter.id()));
        // A variable is inherited, so one tool's must not be believed in another tool that it started.
        let candidates = adapters::ALL.iter().filter(|adapter| named.is_none_or(|named| named.id() == adapter.id()));
        for adapter in candidates {
            if let Some(session) = self.session(*adapter, archive, catalog)? {
                return Ok(Caller { tool: Some(adapter.id().to_owned()), session: Some(session) });
            }
        }
        let own_name = || text::clip(&archive.masker().mask(&text::one_line(&text::printable(&name))), LONGEST_NAME);
        let tool = named.map_or_else(own_name, |adapter| adapter.id().to_owned());
        Ok(Caller { tool: Some(tool).filter(|tool| !tool.is_empty()), session: None })
    }

    fn session(&self, adapter: &dyn Adapter, archive: &Archive, catalog: &Catalog) -> Result<Option<String>> {
        let in_meta = |key: &str| self.meta.get(key)?.as_str();
        let native_id = match adapter.caller_mark() {
            None => None,
            Some(CallerMark::SessionInMeta(key)) => in_meta(key).map(str::to_owned),
            Some(CallerMark::SessionInVariable(name)) => std::env::var(name).ok(),
            Some(CallerMark::CallInMeta(key)) => {
                let Some(call) = in_meta(key) else { return Ok(None) };
                let latest = catalog.sessions.iter().filter(|session| session.tool == adapter.id());
                return maker_of(call, archive, latest.take(LATEST_SESSIONS));
            }
        };
        Ok(native_id.filter(|id| !id.is_empty()).map(|id| ids::session(adapter.id(), &id, None)))
    }
}

fn maker_of<'a>(call: &str, archive: &Archive, sessions: impl Iterator<Item = &'a Session>) -> Result<Option<String>> {
    let mut query = archive.db.prepare(
        "SELECT 1 FROM (SELECT call FROM entries WHERE place BETWEEN ? AND ? ORDER BY place DESC LIMIT ?) WHERE call = ?",
    )?;
    for session in sessions {
        let span = Place::span(session.number, 1);
        if query.exists((span.start(), span.end(), LAST_MESSAGES, ids::hash(&[call])))? {
            return Ok(Some(session.id.clone()));
        }
    }
    Ok(None)
}
