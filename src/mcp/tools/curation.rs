//! The `curate` prompt, and the tool that takes its answer.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Effect, Tool};
use crate::base::error::Result;
use crate::base::files;
use crate::mcp::arguments::Arguments;
use crate::mcp::call::{Connection, Envelope, ToolCall};

pub const PROMPT: &str = "curate";
pub const PROMPT_DESCRIPTION: &str = "Pick the sentences of this project's past sessions that a successor needs";

/// The next request, and what to do with its answer. All of it is marked as ours, so it is not archived as a prompt.
pub fn prompt(connection: &mut Connection, envelope: &Envelope, _: Arguments) -> Result<String> {
    let call = connection.begin(envelope, true)?;
    let Some(request) = call.snapshot.curation_request(call.recording_folder()?, None)? else {
        return Ok(files::block(PROMPT, "Tell the user that no session of this project awaits curation."));
    };
    let more = if request.has_more { ", and that more sessions await another run of this command" } else { "" };
    let ending = format!(
        "Do not print that object. Pass it as `answer` to the session-memory tool `{}`, then tell the user the result{more}.",
        ApplyCuration::NAME
    );
    Ok(request.text + &files::block(PROMPT, &ending))
}

#[derive(Deserialize, JsonSchema)]
pub struct ApplyCuration {
    /// The JSON object
    #[schemars(with = "String")]
    answer: serde_json::Value,
}

impl Tool for ApplyCuration {
    const NAME: &str = "apply_curation";
    const EFFECT: Effect = Effect::AddsOnce;

    fn description() -> String {
        "Only for answering the curate prompt.".into()
    }

    fn run(self, call: ToolCall) -> Result<String> {
        // Models pass the object itself as often as its text.
        let answer = self.answer.as_str().map_or_else(|| self.answer.to_string(), str::to_owned);
        let (outcome, mut page) = (call.recorder().apply_curation(&answer)?, call.page(false));
        for rejection in &outcome.rejected {
            page.add(&format!("Rejected {rejection}"));
        }
        Ok(page.finish(&format!("Curated {outcome}. `session-memory curate --undo` takes it back.")))
    }
}
