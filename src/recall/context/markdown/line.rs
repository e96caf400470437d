//! One event as a line: its words, who said them, and the id that leads back to them.

use schema::{Author, Event, EventKind, Origin};

use super::{LEAD, Writer};
use crate::base::{dates, ids, text};
use crate::recall::context::Context;
use crate::recall::context::budget::Line;
use crate::recall::events::Terms;

/// A statement with fewer `Terms` is too vague to show without the report of what came of it.
const FEWEST_TERMS: usize = 5;

/// One line that can neither act on a terminal nor end the block.
pub fn plain(text: &str, longest: usize) -> String {
    text::clip(&text::one_line(&text::printable(text)).replace("<!--", "<! --"), longest)
}

impl Writer<'_> {
    pub fn line(&self, start: &str, event: &Event) -> Line {
        let (text, tag) = (plain(&event.text, usize::MAX), self.tag(event, start != "- "));
        let words = match event.kind {
            _ if event.author == Author::Tool => format!("Failing test: `{}`", text.replace('`', "'")),
            EventKind::Goal => format!("Goal not seen finished: {}", plain(&text, LEAD)),
            kind if kind.is_work() && event.author == Author::Person && event.detail.guessed => {
                format!("Asked for: {text}")
            }
            _ => text,
        };
        let question = event.detail.question.as_ref().map(|question| format!("Asked \"{}\": ", plain(question, LEAD)));
        let subject = event.detail.subject.as_ref().filter(|_| !self.quotes_request_of(event));
        let subject = subject.map(|subject| format!("\"{}\" → ", plain(subject, LEAD))).unwrap_or_default();
        let short = format!("{start}{subject}{words} {tag}");
        match self.outcomes.get(event.id.as_str()) {
            Some(report) => {
                let long = format!("{short} → {} ({})", plain(&report.text, usize::MAX), ids::short(&report.id));
                let is_vague = Terms::of(&words).len() < FEWEST_TERMS;
                let forms = if is_vague || event.author != Author::Person { vec![long] } else { vec![short, long] };
                Line { worth: self.worth(event).max(self.worth(report)), forms }
            }
            None => {
                let long = question.map(|question| format!("{start}{question}{words} {tag}"));
                Line { worth: self.worth(event), forms: [short].into_iter().chain(long).collect() }
            }
        }
    }

    /// Whether another line quotes the prompt that a report answers.
    fn quotes_request_of(&self, report: &Event) -> bool {
        let Context { goal, rules, decisions, .. } = self.context;
        goal.iter().chain(rules).chain(decisions).any(|event| event.message == report.detail.request)
    }

    /// A note is no event, and has no id.
    pub fn note(&self, note: &Event) -> Line {
        let speaker = if note.author == Author::Person { "The person: " } else { "" };
        Line { worth: self.worth(note), forms: vec![format!("- {speaker}{}", plain(&note.text, usize::MAX))] }
    }

    /// The bracket that ends an event's line: its caveats, when and where it was said, and its id.
    pub fn tag(&self, event: &Event, with_tool: bool) -> String {
        let (detail, is_dated) = (&event.detail, !self.is_of_one_day || event.origin == Origin::Recorded);
        let parts = [
            detail.needs_person.then(|| "needs a person".to_owned()),
            detail.times.map(|times| format!("said in {times} sessions")),
            Some(detail.caveats.join(", ")).filter(|caveats| !caveats.is_empty()),
            detail.elsewhere.clone(),
            is_dated.then(|| dates::day(event.at)),
            event.tool.clone().filter(|_| is_dated && with_tool),
            Some(detail.source.as_deref().unwrap_or(ids::short(&event.id)).to_owned()),
        ];
        format!("({})", plain(&parts.into_iter().flatten().collect::<Vec<_>>().join(", "), usize::MAX))
    }
}
