//! A queue that forgets its oldest items, which keeps a parser's saved state small however long the log is.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct Recent<T, const LIMIT: usize = 64>(VecDeque<T>);

impl<T, const LIMIT: usize> Default for Recent<T, LIMIT> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<T, const LIMIT: usize> Recent<T, LIMIT> {
    pub fn push(&mut self, item: T) {
        self.0.push_back(item);
        self.0.drain(..self.0.len().saturating_sub(LIMIT));
    }

    /// The oldest item that is `wanted`.
    pub fn find(&self, wanted: impl Fn(&T) -> bool) -> Option<&T> {
        self.0.iter().find(|item| wanted(item))
    }

    /// Removes the oldest item that is `wanted`.
    pub fn take(&mut self, wanted: impl Fn(&T) -> bool) -> Option<T> {
        self.0.remove(self.0.iter().position(wanted)?)
    }

    /// Removes the oldest item that is `wanted` with all that came after it, and returns that item.
    pub fn take_from(&mut self, wanted: impl Fn(&T) -> bool) -> Option<T> {
        let first = self.0.iter().position(wanted)?;
        self.0.drain(first..).next()
    }

    /// Removes the newest `count` items, and returns the oldest of them.
    pub fn take_newest(&mut self, count: usize) -> Option<T> {
        self.0.drain(self.0.len().saturating_sub(count)..).next()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}
