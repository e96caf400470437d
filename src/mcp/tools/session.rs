use schemars::JsonSchema;
use serde::Deserialize;

use super::record::confirmation;
use super::{Effect, Tool};
use crate::app::{Checkpoint, Progress};
use crate::base::error::{Result, ensure};
use crate::base::{ids, text};
use crate::mcp::call::ToolCall;

/// How many of the paths that were not saved are named.
const MOST_PATHS: usize = 10;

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

    fn run(self, call: ToolCall) -> Result<String> {
        let (recorder, folder) = (call.recorder(), call.recording_folder()?);
        let resumed = self.session.as_deref().map(|name| recorder.earlier_session(folder, name)).transpose()?;
        let wanted = call.caller.session.as_deref().or(resumed.as_deref()).or(call.recording_session());
        let (id, recorded) = recorder.start_session(folder, wanted, self.goal.as_deref())?;
        call.connection.open_sessions.insert(call.project.key.clone(), id.clone());
        let hint =
            resumed.map(|resumed| format!(" read_session(id=\"{}\") shows where it stopped.", ids::short(&resumed)));
        Ok(confirmation(&call, &recorded, &format!("Session {} is open.{}", ids::short(&id), hint.unwrap_or_default())))
    }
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

    fn run(self, call: ToolCall) -> Result<String> {
        let progress =
            Progress { goal: None, state: self.summary.as_deref(), next_action: self.next_action.as_deref() };
        let id = call.connection.open_sessions.get(&call.project.key).or(call.caller.session.as_ref()).cloned();
        let (was_open, recorded) = call.recorder().end_session(call.recording_folder()?, id.as_deref(), &progress)?;
        call.connection.open_sessions.remove(&call.project.key);
        let closed = id.filter(|_| was_open).map(|id| format!("Session {} is closed.", ids::short(&id)));
        Ok(confirmation(&call, &recorded, closed.as_deref().unwrap_or("No recorded session was open.")))
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct CheckpointSession {
    goal: Option<String>,
    /// What works, what does not, what was tried
    state: Option<String>,
    /// The one concrete step to take next
    next_action: Option<String>,
    /// Also save uncommitted files in git, to roll back to
    #[serde(default)]
    save_files: bool,
}

impl Tool for CheckpointSession {
    const NAME: &str = "checkpoint_session";
    const EFFECT: Effect = Effect::Adds;

    fn description() -> String {
        "Record goal, state and next action, with the branch, commit and uncommitted files. Call it after a milestone, \
         before a risky step, and before you leave work unfinished."
            .into()
    }

    fn run(self, call: ToolCall) -> Result<String> {
        let (goal, next_action) = (self.goal.as_deref(), self.next_action.as_deref());
        let says_something = goal.is_some() || self.state.is_some() || next_action.is_some() || self.save_files;
        ensure!(says_something, invalid: "state", "give `state`, and `goal` and `next_action`");
        let (recorder, folder, state) =
            (call.recorder(), call.recording_folder()?, self.state.as_deref().unwrap_or("Checkpoint"));
        let saved = self.save_files.then(|| recorder.save_files_with_state(folder, state)).transpose()?;
        let recorded = recorder.progress(folder, &Progress { goal, state: Some(state), next_action })?;
        Ok(confirmation(&call, &recorded, &saved.as_ref().map(describe).unwrap_or_default()))
    }
}

fn describe(saved: &Checkpoint) -> String {
    let Some(rollback) = &saved.rollback else { return "This folder is outside git, so NO FILE WAS SAVED.".to_owned() };
    let mut left: Vec<_> = saved.not_saved.iter().collect();
    // Ignored files come last, since an agent expects those to be left out.
    left.sort_by_key(|left| left.reason == "ignored");
    let named: String = left
        .iter()
        .take(MOST_PATHS)
        .map(|left| format!("\nNot saved: {} ({})", text::clip(&text::one_line(&left.path), 200), left.reason))
        .collect();
    let more =
        if left.len() > MOST_PATHS { format!("\nNot saved: {} more", left.len() - MOST_PATHS) } else { String::new() };
    let files = text::count(saved.files.len(), "uncommitted file");
    text::printable(&format!("Saved {}, with {files}.{named}{more}\nTo roll back: {rollback}\n", saved.position()))
        .into_owned()
}
