use anyhow::{Context, Result, ensure};
use rusqlite::{Transaction, TransactionBehavior};
use schema::{Author, Detail, EventKind, Origin};
use schemars::JsonSchema;
use serde::Deserialize;

use super::record::{confirmation, record};
use super::{Effect, Tool};
use crate::mcp::call::Call;
use crate::mcp::page::{self, Page};
use crate::recorded::checked::{self, Applied};
use crate::recorded::sessions::{self, Mark};
use crate::{events, git, ids, recorded, text};

/// How many uncommitted files a checkpoint names.
const MOST_FILES: usize = 100;

/// How many bytes of each event a recorded session shows.
const EVENT_TEXT: usize = 500;

#[derive(Deserialize, JsonSchema)]
pub struct StartSession {
    goal: Option<String>,
    /// An earlier session's id, to resume it
    session: Option<String>,
}

impl Tool for StartSession {
    const NAME: &str = "start_session";
    const EFFECT: Effect = Effect::Adds;

    fn description() -> String {
        "Open or resume a recorded session, to group what you record and to state its goal. Optional: no other tool \
         needs it."
            .into()
    }

    fn run(self, call: Call) -> Result<String> {
        call.check_recording()?;
        let resumed = self.session.as_deref().map(|name| earlier_session(&call, name)).transpose()?;
        let native = call.caller.session.as_ref().and(call.recording_session());
        let id = match native.or(resumed.as_deref()).or(call.recording_session()) {
            Some(id) => id.to_owned(),
            None => recorded::random_id()?,
        };
        let mark = Mark { session: &id, tool: call.caller.tool.as_deref(), folder: &call.folder };
        sessions::start(&call.archive, &call.catalog.projects, &mark, self.goal.as_deref())?;
        call.connection.open_sessions.insert(call.project.key.clone(), id.clone());
        let recorded = record_all(&call, [(EventKind::Goal, self.goal)])?;
        let hint =
            resumed.map(|resumed| format!(" read_session(id=\"{}\") shows where it stopped.", ids::short(&resumed)));
        Ok(confirmation(&call, &recorded, &format!("Session {} is open.{}", ids::short(&id), hint.unwrap_or_default())))
    }
}

/// The id of a recorded or a native session of the project.
fn earlier_session(call: &Call, name: &str) -> Result<String> {
    checked::check_id(name)?;
    let native = call.catalog.find(name).ok().filter(|found| found.is_in(&call.project));
    let recorded = sessions::find(&call.archive, &call.catalog.projects, &call.project, name)?;
    let id = native.map(|session| session.id.clone()).or(recorded.map(|session| session.id));
    id.with_context(|| format!("{} has no session {name:?}; leave `session` out to open a new one", call.project.root))
}

#[derive(Deserialize, JsonSchema)]
pub struct EndSession {
    /// What was done, and what was not
    summary: Option<String>,
    next_action: Option<String>,
}

impl Tool for EndSession {
    const NAME: &str = "end_session";
    const EFFECT: Effect = Effect::Adds;

    fn description() -> String {
        "Close the recorded session when the work stops, with a summary for whoever comes next. Optional.".into()
    }

    fn run(self, call: Call) -> Result<String> {
        call.check_recording()?;
        let texts = [(EventKind::Checkpoint, self.summary), (EventKind::NextAction, self.next_action)];
        let recorded = record_all(&call, texts)?;
        let all = sessions::all(&call.archive, &call.catalog.projects)?;
        let opened = call.connection.open_sessions.remove(&call.project.key);
        let id = opened.as_deref().or(call.recording_session());
        let Some(open) = all.iter().find(|session| session.is_open && Some(session.id.as_str()) == id) else {
            return Ok(confirmation(&call, &recorded, "No recorded session was open."));
        };
        let mark = Mark { session: &open.id, tool: call.caller.tool.as_deref(), folder: &call.folder };
        sessions::end(&call.archive, &call.catalog.projects, &mark)?;
        Ok(confirmation(&call, &recorded, &format!("Session {} is closed.", ids::short(&open.id))))
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct CheckpointSession {
    goal: Option<String>,
    /// What works, what does not, what was tried
    state: Option<String>,
    /// The one concrete step to take next
    next_action: Option<String>,
}

impl Tool for CheckpointSession {
    const NAME: &str = "checkpoint_session";
    const EFFECT: Effect = Effect::Adds;

    fn description() -> String {
        "Record goal, state and next action, with the branch, commit and uncommitted files. Call it after a milestone, \
         before a risky step, and before you leave work unfinished. It saves no file contents."
            .into()
    }

    fn run(self, call: Call) -> Result<String> {
        let Self { goal, state, next_action } = self;
        ensure!(
            goal.is_some() || state.is_some() || next_action.is_some(),
            "give `state`, and `goal` and `next_action`"
        );
        call.check_recording()?;
        let state = state.unwrap_or_else(|| "Checkpoint".to_owned());
        let texts =
            [(EventKind::Goal, goal), (EventKind::Checkpoint, Some(state)), (EventKind::NextAction, next_action)];
        Ok(confirmation(&call, &record_all(&call, texts)?, ""))
    }
}

/// Records all of the texts that are given, or none of them.
fn record_all<const N: usize>(call: &Call, texts: [(EventKind, Option<String>); N]) -> Result<Vec<Applied>> {
    let texts: Vec<_> = texts.into_iter().filter_map(|(kind, text)| Some((kind, text?))).collect();
    // Git is asked before the transaction, for which other writers wait.
    let has_checkpoint = texts.iter().any(|(kind, _)| *kind == EventKind::Checkpoint);
    let repository = if has_checkpoint { repository(call) } else { Detail::default() };
    // Immediate, since a transaction that has read cannot wait for another writer.
    let transaction = Transaction::new_unchecked(&call.archive.recorded, TransactionBehavior::Immediate)?;
    let record = |(kind, text): &(EventKind, String)| {
        let detail = if *kind == EventKind::Checkpoint { repository.clone() } else { Detail::default() };
        record(call, *kind, text, Author::Agent, detail).with_context(|| format!("cannot record the {kind}"))
    };
    let recorded = texts.iter().map(record).collect::<Result<_>>()?;
    transaction.commit()?;
    Ok(recorded)
}

/// The branch, the commit and the uncommitted files, as far as git can tell.
fn repository(call: &Call) -> Detail {
    let (ask, masker) = (|args| git::ask(&call.folder, args), call.archive.masker());
    let status = ask(&["status", "--porcelain", "--no-renames", "-z"][..]).unwrap_or_default();
    let files = status.split('\0').filter_map(|entry| entry.get("XY ".len()..)).take(MOST_FILES);
    Detail {
        branch: ask(&["symbolic-ref", "--short", "HEAD"]),
        commit: ask(&["rev-parse", "HEAD"]),
        uncommitted: files.map(|file| masker.mask(file).into_owned()).collect(),
        ..Detail::default()
    }
}

/// What a session without a log recorded, newest first.
pub fn recall(call: &Call, id: &str, mut page: Page) -> Result<String> {
    let mut events = events::of_project(&call.archive, &call.catalog, &call.project)?;
    events.retain(|event| event.origin == Origin::Recorded && event.session.as_deref() == Some(id));
    page.add(&format!(
        "Session {} has no transcript. It recorded {}:",
        ids::short(id),
        text::count(events.len(), "item")
    ));
    let shown = events.iter().rev().take_while(|event| page.add(&page::event_line(event, EVENT_TEXT))).count();
    let rest = format!("For older ones, query_history: SELECT * FROM events WHERE session = '{id}'");
    Ok(page.finish(if shown < events.len() { &rest } else { "" }))
}
