//! Derives a log group's sessions, messages and facts from its kept logs, and from nothing else.
//!
//! The result is that of parsing all of the group's logs in a fixed order. Where a transcript has only grown, parsing
//! resumes at a saved state, which gives the same. After any other change the group is parsed again, and only the
//! messages from the first difference on are written. Raise `rules::VERSION` with any change to the result.

mod builder;
mod lines;
mod own_calls;
mod own_output;
mod rewinds;
mod rows;
mod snapshots;
mod state;
mod transcripts;

use std::collections::BTreeMap;

use adapters::{Adapter, Document, Parsed};
use builder::SessionBuilder;
pub use rows::remove_group;
use rusqlite::Connection;
use schema::{Header, ParsedMessage, Role, Time, Usage};
use state::{ParserState, Position};

use crate::base::error::{Context, Result};
use crate::base::mask::Masker;
use crate::base::text;
use crate::store::archive::groups::{self, LogGroup, Revision};
use crate::store::archive::logs::{ArchivedLog, Generation};
use crate::store::archive::raw::Raw;
use crate::store::archive::{Sink, Write, rules};
use crate::store::messages::Record;
use crate::store::progress::{self, ParseProblems, Progress};

/// How many bytes of rows are gathered before they go to the writer.
const BATCH: usize = 2 << 20;

/// The largest record, and the largest side file, that is parsed. A larger one is kept all the same.
pub const LARGEST_RECORD: u64 = 64 << 20;

/// The largest log that is parsed whole, which takes about four times its size in memory. A larger one is kept all the
/// same. The tools that rewrite their logs run on Node.js, whose strings are no longer than this.
const LARGEST_DOCUMENT: u64 = 512 << 20;

#[derive(Default)]
pub struct Derived {
    /// Input that could not be parsed and had not been reported, by the log's path.
    pub warnings: Vec<(String, String)>,
    /// What the logs say of the session and of each part that moved to another folder, with when they were last
    /// written. Empty if they are another machine's.
    pub local: Vec<(Header, Time)>,
}

struct Derivation<'a> {
    db: &'a Connection,
    sink: Sink<'a>,
    masker: &'a Masker,
    adapter: &'static dyn Adapter,
    group: &'a LogGroup,
    logs: &'a [ArchivedLog],
    /// The log that tells the session's machine and, failing all else, its time.
    first: &'a ArchivedLog,
    header: Header,
    /// By name: that of an inline subagent, or `rows::MOVED` and a folder. The session itself has the empty name.
    sessions: BTreeMap<String, SessionBuilder>,
    position: Position,
    problems: ParseProblems,
    /// Whether rows that look unchanged are written too.
    afresh: bool,
    /// About how many bytes of rows wait to be sent.
    unsent: usize,
    has_sent: bool,
}

pub fn derive(db: &Connection, sink: Sink, masker: &Masker, group: &LogGroup) -> Result<Derived> {
    // Read before the logs are, so that bytes which arrive meanwhile leave the log group due.
    let Revision { changes, is_outdated: afresh } = groups::revision(db, group.id)?;
    let logs = &group.logs(db)?;
    let adapter =
        adapters::by_id(&group.tool).with_context(|| format!("this version does not know the tool {}", group.tool))?;
    let (saved, mut derived) = (progress::load(db, group.id)?, Derived::default());
    if let Some(first) = logs.first().filter(|first| first.log.role.is_conversation()) {
        let (header, sessions, position, problems) = Default::default();
        let mut derivation = Derivation {
            db,
            sink,
            masker,
            adapter,
            group,
            logs,
            first,
            header,
            sessions,
            position,
            problems,
            afresh,
            unsent: 0,
            has_sent: false,
        };
        derivation.run(saved.state.and_then(|packed| ParserState::unpack(&packed)))?;
        derived.warnings = derivation.problems.damaged;
        derived.warnings.retain(|problem| !saved.problems.damaged.contains(problem));
        let read_here = logs.iter().flat_map(|log| &log.generations).any(|generation| generation.pulled.is_none());
        let moved = derivation.sessions.keys().filter_map(|name| name.strip_prefix(rows::MOVED));
        let moved = moved.map(|folder| Header { cwd: Some(folder.to_owned()), ..Header::default() });
        let headers = [derivation.header].into_iter().chain(moved).filter(|_| read_here);
        derived.local = headers.map(|header| (header, first.latest().modified_at)).collect();
    }
    let id = group.id;
    sink(Write::new(0, move |db| groups::mark_derived(db, id, changes)))?;
    Ok(derived)
}

/// Gives up on a log group until its logs change. What was derived of it before stays.
pub fn give_up(db: &Connection, group: &LogGroup, problem: String) -> Result<Write> {
    let (id, changes) = (group.id, groups::revision(db, group.id)?.changes);
    let problems = ParseProblems { damaged: vec![(group.key.clone(), problem)], ..ParseProblems::default() };
    Ok(Write::new(0, move |db| {
        progress::save(db, id, Progress { problems, state: None })?;
        groups::mark_derived(db, id, changes)
    }))
}

impl<'a> Derivation<'a> {
    fn run(&mut self, saved: Option<ParserState>) -> Result<()> {
        if self.first.log.role == Role::Transcript {
            self.stream_transcripts(saved.filter(|_| !self.afresh))?;
        } else {
            // Which generations hold anything of their own depends only on the parser, so a reindex need not read all.
            self.merge_snapshots(saved.filter(|saved| saved.version == rules::VERSION))?;
        }
        let mut state = Some(self.packed_state()?);
        for log in self.logs_of(Role::Supplement) {
            let messages = self.parse_whole(log, log.latest())?;
            // A supplement's messages come last, so the next lines of a transcript will go before them.
            state.take_if(|_| !messages.is_empty() && self.first.log.role == Role::Transcript);
            messages.into_iter().try_for_each(|message| self.add(message, log.latest().modified_at, None))?;
        }
        // A log of nothing but other sessions' titles needs a row to hold them.
        if self.sessions.is_empty() && !self.header.leaf_titles.is_empty() {
            self.builder(None)?;
        }
        self.sessions.values_mut().for_each(SessionBuilder::finish);
        self.send(state, true)
    }

    fn logs_of(&self, role: Role) -> impl Iterator<Item = &'a ArchivedLog> + use<'a> {
        self.logs.iter().filter(move |kept| kept.log.role == role)
    }

    fn parse_whole(&mut self, log: &ArchivedLog, generation: &Generation) -> Result<Vec<ParsedMessage>> {
        let mut parsed = Parsed::continuing(std::mem::take(&mut self.header));
        if generation.size > LARGEST_DOCUMENT {
            parsed.problem(
                0,
                format!("the log is over {} MiB, so it is kept but not searchable", LARGEST_DOCUMENT >> 20),
            );
        } else {
            let bytes = Raw::new(self.db).whole(generation)?;
            let (bytes, modified_at) = (text::bytes_without_bom(&bytes), generation.modified_at);
            self.adapter.parse(&Document { log: &log.log, path: &log.path, bytes, modified_at }, &mut parsed);
        }
        state::collect_problems(&mut self.problems, &log.path, &mut parsed);
        self.header = parsed.header;
        self.spend(parsed.usage, generation.created_at)?;
        Ok(parsed.messages)
    }

    /// `seen_at` dates a message that nothing else does, and `record` is where its text may be found again.
    fn add(&mut self, mut message: ParsedMessage, seen_at: Time, record: Option<Record>) -> Result<()> {
        let (db, masker, fallback) = (self.db, self.masker, self.header.started_at.unwrap_or(seen_at));
        self.unsent += self.builder(message.subagent.take())?.add(db, masker, message, fallback, record)?;
        Ok(())
    }

    fn spend(&mut self, calls: impl IntoIterator<Item = Usage>, seen_at: Time) -> Result<()> {
        let (group, masker, fallback) = (self.group, self.masker, self.header.started_at.unwrap_or(seen_at));
        for mut call in calls {
            self.unsent += self.builder(call.subagent.take())?.spend(masker, &group.tool, call, fallback);
        }
        Ok(())
    }

    /// The builder of an inline subagent, or else of the part of the session that is going on.
    fn builder(&mut self, subagent: Option<String>) -> Result<&mut SessionBuilder> {
        let moved = || self.header.moved_to.as_ref().map(|folder| format!("{}{folder}", rows::MOVED));
        let name = subagent.or_else(moved).unwrap_or_default();
        if !self.sessions.contains_key(&name) {
            self.sessions.insert(name.clone(), SessionBuilder::start(self.db, self.group, &name, self.afresh)?);
        }
        self.sessions.get_mut(&name).context("the builder was just added")
    }

    fn packed_state(&mut self) -> Result<Vec<u8>> {
        self.header.title.iter_mut().for_each(|(_, title)| self.masker.mask_in_place(title));
        self.header.leaf_titles.values_mut().for_each(|title| self.masker.mask_in_place(title));
        self.header.moved_branches.values_mut().for_each(|branch| self.masker.mask_in_place(branch));
        // A remote's URL may hold a password.
        self.header.remote.iter_mut().chain(&mut self.header.branch).for_each(|name| self.masker.mask_in_place(name));
        let sessions = self.sessions.iter().map(|(name, builder)| (name.clone(), builder.state.clone())).collect();
        ParserState {
            version: rules::VERSION,
            position: self.position.clone(),
            header: self.header.clone(),
            problems: self.problems.clone(),
            sessions,
        }
        .pack()
    }

    /// Sends the rows gathered so far, with the saved state that follows them, as one write.
    fn send(&mut self, state: Option<Vec<u8>>, last: bool) -> Result<()> {
        let state = state.filter(|_| self.sessions.values().all(SessionBuilder::is_settled));
        let origin = rows::Origin { group: self.group, header: &self.header, log: self.first, masker: self.masker };
        let batches: Vec<_> =
            self.sessions.iter_mut().map(|(name, builder)| builder.take_batch(&origin, name)).collect();
        self.has_sent = true;
        let (group, problems) = (self.group.id, self.problems.clone());
        (self.sink)(Write::new(std::mem::take(&mut self.unsent), move |db| {
            if last {
                rows::remove_others(db, group, &batches)?;
            }
            batches.into_iter().try_for_each(|batch| batch.apply(db))?;
            groups::mark_replaced(db, group)?;
            progress::save(db, group, Progress { problems, state })
        }))
    }
}
