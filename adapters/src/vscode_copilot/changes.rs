//! Replays the log of changes that a chat is saved as.

use serde_json::Value;

use crate::json::Lenient;
use crate::{Document, Parsed};

/// The kinds of change. `k` is the path to the place, and `v` the value.
const INITIAL: u64 = 0;
const SET: u64 = 1;
/// Cuts an array to the length `i`, where that is given, then adds the items of `v`.
const PUSH: u64 = 2;
const DELETE: u64 = 3;

/// Real paths have a few steps. Without a limit, changes could nest the document too deeply to be dropped.
const LONGEST_PATH: usize = 32;

#[derive(Default)]
pub struct Chat {
    pub content: Value,
    /// The requests that a change took out. One that was only replaced by a newer version of itself is among them.
    pub removed: Vec<Value>,
}

impl Chat {
    pub fn read(document: &Document, out: &mut Parsed) -> Self {
        let mut chat = Self::default();
        if document.log.name.ends_with(".jsonl") {
            out.each_record(document.bytes, |out, change| {
                if chat.apply(&change).is_none() {
                    out.unknown_type(&format!("change {}", change["kind"]));
                }
            });
        } else {
            chat.content = document.json(out);
        }
        if !chat.content.is_null() && !chat.content["requests"].is_array() {
            out.problem(0, "the chat has no list of requests");
        }
        chat
    }

    /// `None` if the change is of an unknown kind, or its path leads nowhere.
    fn apply(&mut self, change: &Value) -> Option<()> {
        let (kind, path) = (change["kind"].as_u64()?, change["k"].items());
        let place = path.iter().try_fold(&mut self.content, child).filter(|_| path.len() <= LONGEST_PATH)?;
        let replaced = match kind {
            INITIAL | SET => std::mem::replace(place, change["v"].clone()),
            DELETE => place.take(),
            PUSH => {
                if place.is_null() {
                    *place = Value::Array(Vec::new());
                }
                let items = place.as_array_mut()?;
                let cut =
                    items.split_off(change["i"].as_u64().map_or(items.len(), |kept| items.len().min(kept as usize)));
                items.extend_from_slice(change["v"].items());
                cut.into()
            }
            _ => return None,
        };
        match (path, replaced) {
            ([list], Value::Array(requests)) if list == "requests" => self.removed.extend(requests),
            ([list, _], request) if list == "requests" => self.removed.push(request),
            _ => {}
        }
        Some(())
    }
}

/// The member or item that a step of a path names. A missing member is added.
fn child<'a>(parent: &'a mut Value, step: &Value) -> Option<&'a mut Value> {
    match step.as_str() {
        Some(name) => Some(parent.as_object_mut()?.entry(name).or_insert(Value::Null)),
        None => parent.get_mut(step.as_u64()? as usize),
    }
}
