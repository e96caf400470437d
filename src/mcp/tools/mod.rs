//! The tools. The comment on each argument is what a model reads of it, and counts against the size of the definitions.

mod context;
pub mod curation;
mod fix;
mod history;
mod look_back;
mod memory;
mod query;
mod read;
mod record;
mod session;

use rmcp::model::ToolAnnotations;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::arguments::{self, Arguments};
use super::call::{Connection, Envelope, ToolCall};
use crate::base::error::Result;

pub const ALL: &[Registration] = &[
    Registration::of::<context::GetContext>(),
    Registration::of::<history::SearchHistory>(),
    Registration::of::<memory::SearchMemory>(),
    Registration::of::<read::ReadSession>(),
    Registration::of::<query::QueryHistory>(),
    Registration::of::<look_back::LookBack>(),
    Registration::of::<session::StartSession>(),
    Registration::of::<session::EndSession>(),
    Registration::of::<record::AppendEvent>(),
    Registration::of::<session::CheckpointSession>(),
    Registration::of::<record::ResolveTodo>(),
    Registration::of::<curation::ApplyCuration>(),
];

/// An MCP tool, implemented by the type that holds its arguments.
trait Tool: DeserializeOwned + JsonSchema {
    const NAME: &str;
    const EFFECT: Effect;

    /// What it does, and when to call it.
    fn description() -> String;

    fn run(self, call: ToolCall) -> Result<String>;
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
pub struct Registration {
    pub name: &'static str,
    pub define: fn() -> rmcp::model::Tool,
    pub run: Handler,
}

pub type Handler = fn(&mut Connection, &Envelope, Arguments) -> Result<String>;

impl Registration {
    const fn of<T: Tool>() -> Self {
        Self { name: T::NAME, define: define::<T>, run: run::<T> }
    }
}

fn define<T: Tool>() -> rmcp::model::Tool {
    let annotations = ToolAnnotations::new().read_only(T::EFFECT == Effect::Reads).destructive(false).open_world(false);
    // The hint is false unless given, and means nothing for a tool that only reads.
    let annotations = if T::EFFECT == Effect::AddsOnce { annotations.idempotent(true) } else { annotations };
    rmcp::model::Tool::new(T::NAME, T::description(), arguments::schema::<T>()).with_annotations(annotations)
}

fn run<T: Tool>(connection: &mut Connection, envelope: &Envelope, arguments: Arguments) -> Result<String> {
    let ignored = arguments.ignored::<T>();
    let tool: T = arguments.parse()?;
    let mut call = connection.begin(envelope, T::EFFECT == Effect::Reads)?;
    call.notes.extend(ignored);
    tool.run(call)
}
