use anyhow::{Result, ensure};
use schema::{Author, Detail, EventKind, Kind};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Effect, Tool};
use crate::archive::messages::{self, Messages};
use crate::mcp::call::Call;
use crate::mcp::page;
use crate::recorded::checked::{self, Applied};
use crate::recorded::{self, NewEvent, Verdict};
use crate::search::words;
use crate::{ids, text};

/// A rule's words are looked for in the last prompts of the project's latest sessions.
const LATEST_SESSIONS: usize = 5;
const LAST_PROMPTS: usize = 50;

/// How many bytes of an item are repeated when it is resolved.
const ITEM_TEXT: usize = 300;

#[derive(Deserialize, JsonSchema)]
pub struct AppendEvent {
    #[schemars(extend("enum" = checked::KINDS))]
    kind: String,
    /// A sentence or two that stand alone, with the reason; at most 4000 characters
    text: String,
}

impl Tool for AppendEvent {
    const NAME: &str = "append_event";
    const EFFECT: Effect = Effect::Adds;

    fn description() -> String {
        "Record one thing that later sessions must know, when it comes up. A rule must quote the user's own words. \
         Commands, edits and test results are archived without this."
            .into()
    }

    fn run(self, call: Call) -> Result<String> {
        let kind = checked::kind(&self.kind)?;
        let text = recorded::accepted(&call.archive, &self.text)?;
        // Else any page that an agent reads could talk it into a standing instruction.
        let (kind, author, note) = match kind {
            EventKind::Rule if quotes_a_prompt(&call, &text)? => (kind, Author::Person, ""),
            EventKind::Rule => (EventKind::Decision, Author::Agent, NOT_A_RULE),
            _ => (kind, Author::Agent, ""),
        };
        Ok(confirmation(&call, &[record(&call, kind, &text, author, Detail::default())?], note))
    }
}

const NOT_A_RULE: &str = "It is not a rule, as no recent prompt has these words; quote the user, who can also run `session-memory record rule`.";

pub fn record(call: &Call, kind: EventKind, text: &str, author: Author, detail: Detail) -> Result<Applied> {
    call.check_recording()?;
    let (tool, session) = (call.caller.tool.as_deref(), call.recording_session());
    let new = NewEvent { kind, text, author, tool, folder: &call.folder, session, detail };
    checked::record(&call.archive, &call.catalog, new)
}

/// Says what was recorded, and for which project.
pub fn confirmation(call: &Call, recorded: &[Applied], more: &str) -> String {
    let item = |Applied { event, changed }: &Applied| {
        format!("{} {}{}", event.kind, ids::short(&event.id), if *changed { "" } else { " (already there)" })
    };
    let items: Vec<_> = recorded.iter().map(item).collect();
    let items = if items.is_empty() { String::new() } else { format!("Recorded {}. ", items.join(", ")) };
    let more = if more.is_empty() { String::new() } else { format!("{more} ") };
    format!("{}{items}{more}Project: {}", page::lines(&call.notes), text::printable(&call.project.root))
}

/// Whether the text is one or more whole sentences, or clauses, of a prompt. Part of one could say its opposite.
fn quotes_a_prompt(call: &Call, text: &str) -> Result<bool> {
    let (wanted, mut reader) = (clauses(text), Messages::new(&call.archive));
    let of_project = call.catalog.listed().filter(|session| session.is_in(&call.project));
    for session in of_project.take(LATEST_SESSIONS).filter(|_| !wanted.is_empty()) {
        let outline = messages::outline(&call.archive, &call.catalog, session)?;
        for slot in outline.iter().rev().filter(|slot| slot.place.kind() == Some(Kind::User)).take(LAST_PROMPTS) {
            if clauses(&reader.read(slot.place)?.text).windows(wanted.len()).any(|run| run == wanted) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// The words of each clause.
fn clauses(text: &str) -> Vec<Vec<String>> {
    let clauses = text.split(|c| ".,;:!?\n。，：！？".contains(c));
    let words = clauses.map(|clause| words::spans(clause).map(|span| words::fold(&clause[span])).collect::<Vec<_>>());
    words.filter(|words| !words.is_empty()).collect()
}

#[derive(Deserialize, JsonSchema)]
pub struct ResolveTodo {
    /// As get_context shows it
    id: String,
    /// Default done
    outcome: Option<Verdict>,
    /// Why, or the evidence
    note: Option<String>,
}

impl Tool for ResolveTodo {
    const NAME: &str = "resolve_todo";
    const EFFECT: Effect = Effect::AddsOnce;

    fn description() -> String {
        "Close a TODO, bug, blocker or goal once you have finished it. Can also dismiss an item that is wrong or was \
         reversed, or reopen one."
            .into()
    }

    fn run(self, call: Call) -> Result<String> {
        let (id, event) = (&self.id, call.event(&self.id)?);
        ensure!(
            event.kind != EventKind::Rule,
            "{id} is a rule, which only the user can change, with `session-memory resolve {id} --dismiss`"
        );
        let verdict = self.outcome.unwrap_or(Verdict::Done);
        let Applied { event, changed } =
            checked::resolve(&call.archive, &call.catalog, event, verdict, self.note.as_deref(), Author::Agent)?;
        let mut page = call.page(false);
        page.add(&page::event_line(&event, ITEM_TEXT));
        Ok(page.finish(&if changed { format!("Marked as {}.", verdict.name()) } else { "It already stood so.".into() }))
    }
}
