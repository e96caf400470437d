//! Finds the statements in a message. A person's words and an agent's are read by different rules.

pub mod agent;
pub mod person;
pub mod report;

use schema::{Author, Detail, EventKind};

use super::Seen;
use super::facts::{Evidence, Fact, Form, Score, Statement};

/// A quote takes in neighbouring sentences up to this size.
const PASSAGE: usize = 260;

/// A statement with the words that make it.
pub struct Quote {
    pub text: String,
    pub statement: Statement,
    pub detail: Detail,
}

impl Quote {
    pub fn new(text: impl Into<String>, kind: EventKind, score: Score, form: Form) -> Self {
        Self { text: text.into(), statement: Statement { kind, score, form }, detail: Detail::default() }
    }

    pub fn into_fact(self, seen: &Seen, author: Author) -> Fact {
        Fact { detail: self.detail, ..seen.fact(Evidence::Statement(self.statement), author, &self.text) }
    }
}

/// The `most` quotes with the highest scores, in their order.
fn best(quotes: Vec<Quote>, most: usize) -> Vec<Quote> {
    let mut ranked: Vec<_> = quotes.into_iter().enumerate().collect();
    ranked.sort_by_key(|(_, quote)| -quote.statement.score);
    ranked.truncate(most);
    ranked.sort_by_key(|(order, _)| *order);
    ranked.into_iter().map(|(_, quote)| quote).collect()
}
