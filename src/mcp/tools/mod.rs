//! The tools. The comment on each argument is what a model reads of it, and counts against the size of the definitions.

mod context;
mod history;
mod memory;
mod query;
mod read;
mod record;
mod session;

use anyhow::Result;
use rmcp::model::ToolAnnotations;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::arguments::{self, Arguments};
use super::call::{Call, Connection, Request};

pub const ALL: &[Entry] = &[
    Entry::of::<context::GetContext>(),
    Entry::of::<history::SearchHistory>(),
    Entry::of::<memory::SearchMemory>(),
    Entry::of::<read::ReadSession>(),
    Entry::of::<query::QueryHistory>(),
    Entry::of::<session::StartSession>(),
    Entry::of::<session::EndSession>(),
    Entry::of::<record::AppendEvent>(),
    Entry::of::<session::CheckpointSession>(),
    Entry::of::<record::ResolveTodo>(),
];

/// A tool is its arguments.
trait Tool: DeserializeOwned + JsonSchema {
    const NAME: &str;
    const EFFECT: Effect;

    /// What it does, and when to call it.
    fn description() -> String;

    fn run(self, call: Call) -> Result<String>;
}

/// No tool removes or overwrites anything, and none reaches beyond this machine.
#[derive(PartialEq)]
enum Effect {
    Reads,
    Adds,
    /// A repeat of the call changes nothing.
    AddsOnce,
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub name: &'static str,
    pub define: fn() -> rmcp::model::Tool,
    pub run: fn(&mut Connection, &Request, Arguments) -> Result<String>,
}

impl Entry {
    const fn of<T: Tool>() -> Self {
        Self { name: T::NAME, define: define::<T>, run: run::<T> }
    }
}

fn define<T: Tool>() -> rmcp::model::Tool {
    let annotations = ToolAnnotations::new().read_only(T::EFFECT == Effect::Reads).destructive(false).open_world(false);
    let annotations = annotations.idempotent(T::EFFECT != Effect::Adds);
    rmcp::model::Tool::new(T::NAME, T::description(), arguments::schema::<T>()).with_annotations(annotations)
}

fn run<T: Tool>(connection: &mut Connection, request: &Request, arguments: Arguments) -> Result<String> {
    let ignored = arguments.ignored::<T>();
    let tool: T = arguments.parse()?;
    let mut call = connection.begin(request)?;
    if T::EFFECT != Effect::Reads {
        // What is recorded does not depend on the logs.
        call.notes.clear();
    }
    call.notes.extend(ignored);
    tool.run(call)
}
