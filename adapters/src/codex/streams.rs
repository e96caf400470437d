//! Prose is normally logged twice, as an event and as a model's item, and is taken from the event. Some clients write
//! only the item. This tells when an item has no event, without looking ahead.

use schema::Time;
use serde::{Deserialize, Serialize};

use crate::text::hash;

/// How many first characters are compared to tell that an event and an item are one reply. Their ends can differ by
/// citations.
const OPENING: usize = 32;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Streams {
    /// Whether the last prompt had no event, so that the next is not expected to have one.
    pub items_only: bool,
    /// Whether the agent has yet to act on a prompt that came as an event.
    has_prompt_event: bool,
    /// A prompt's item, which waits for its event until the agent acts.
    held: Option<HeldPrompt>,
    /// The hash of the prose last taken from an item. An event that repeats it is dropped.
    last_item: Option<String>,
    /// Whether a reply's event has come and its item has not.
    has_reply_event: bool,
}

#[derive(Serialize, Deserialize)]
pub struct HeldPrompt {
    pub text: String,
    pub at: Option<Time>,
}

impl Streams {
    /// Whether a prompt's item is to be taken now. If not, it may be held.
    pub fn prompt_item(&mut self, text: &str, at: Option<Time>) -> bool {
        if self.items_only {
            self.last_item = Some(opening(text));
        } else if !self.has_prompt_event {
            let earlier = self.held.take().map_or_else(String::new, |held| held.text + "\n\n");
            self.held = Some(HeldPrompt { text: earlier + text, at });
        }
        self.items_only
    }

    /// Whether a prompt's event is new.
    pub fn prompt_event(&mut self, text: &str) -> bool {
        (self.items_only, self.has_prompt_event, self.held, self.has_reply_event) = (false, true, None, false);
        self.last_item.take() != Some(opening(text))
    }

    /// Notes that the agent has acted, and gives the prompt whose event never came.
    pub fn agent_acts(&mut self) -> Option<HeldPrompt> {
        self.has_prompt_event = false;
        self.items_only |= self.held.is_some();
        self.held.take()
    }

    /// Whether a reply's item is new.
    pub fn reply_item(&mut self, text: &str) -> bool {
        let is_new = !std::mem::take(&mut self.has_reply_event);
        self.last_item = is_new.then(|| opening(text));
        is_new
    }

    /// Whether a reply's event is new.
    pub fn reply_event(&mut self, text: &str) -> bool {
        self.has_reply_event = self.last_item.take() != Some(opening(text));
        self.has_reply_event
    }
}

fn opening(text: &str) -> String {
    hash(String::from_iter(text.trim().chars().take(OPENING)).as_bytes())
}
