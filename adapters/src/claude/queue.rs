//! Prompts and notices that arrive while the agent works. They have no `user` record: the text is in the queue's own
//! records, in an attachment, or in both.

use serde::{Deserialize, Serialize};

use crate::recent::Recent;
use crate::text::hash;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Queue {
    /// The hash and the text of each entry not yet taken. The saved text is masked, so only the hash can be compared.
    waiting: Recent<(String, String)>,
    /// Hashes of the texts that one of their two records has delivered.
    delivered: Recent<String>,
}

impl Queue {
    /// The hash and the text that an operation hands to the model in mid-turn. Older versions leave `text` empty when
    /// they take the oldest entry.
    pub fn apply(&mut self, operation: &str, text: &str) -> Option<(String, String)> {
        let digest = hash(text.as_bytes());
        let is_meant = |(waiting, _): &(String, String)| text.is_empty() || *waiting == digest;
        match operation {
            "enqueue" => self.waiting.push((digest, text.to_owned())),
            "remove" => {
                let oldest = self.waiting.take(is_meant).filter(|_| text.is_empty());
                return Some(oldest.unwrap_or((digest, text.to_owned())));
            }
            "dequeue" => drop(self.waiting.take(is_meant)),
            _ => self.waiting.clear(),
        }
        None
    }

    /// Whether this is the first of the two records that may carry the text with this hash.
    pub fn deliver(&mut self, digest: &str) -> bool {
        let is_first = self.delivered.take(|delivered| delivered == digest).is_none();
        if is_first {
            self.delivered.push(digest.to_owned());
        }
        is_first
    }
}
