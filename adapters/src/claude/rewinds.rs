//! A rewind leaves no record of its own. It shows when the person's next input has the same parent as an earlier prompt.

use schema::Time;
use serde::{Deserialize, Serialize};

use super::record::Record;
use crate::recent::Recent;
use crate::{Parsed, Undone};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Rewinds {
    prompts: Recent<Prompt, 256>,
    /// Whether any record has named a parent. Until then, an empty parent says nothing.
    is_linked: bool,
}

#[derive(Serialize, Deserialize)]
struct Prompt {
    parent: String,
    key: String,
    at: Option<Time>,
}

impl Rewinds {
    /// Takes a record that the person caused. `is_prompt` tells that it gave a prompt with this `key`.
    pub fn input(&mut self, record: &Record, key: &str, is_prompt: bool, out: &mut Parsed) {
        let (parent, at) = (record.parent_uuid.get(), record.time());
        // Version 1 starts a new chain in the same file after `/clear`.
        let can_branch = !parent.is_empty() || (self.is_linked && !record.version.get().starts_with("1."));
        // Editors write the history again on a resume, under new ids but with the old times.
        let is_replaced =
            |earlier: &Prompt| can_branch && earlier.parent == parent && earlier.key != key && earlier.at < at;
        if let Some(undone) = self.prompts.take_from(is_replaced) {
            out.rewind(key, Undone::From(undone.key));
        }
        if is_prompt {
            self.prompts.push(Prompt { parent: parent.into_owned(), key: key.to_owned(), at });
        }
    }

    pub fn follow(&mut self, record: &Record) {
        self.is_linked |= !record.parent_uuid.get().is_empty();
    }
}
