//! Checks each entry of an answer against the messages themselves. The model is trusted only to choose.

use std::collections::HashSet;

use schema::{Author, EventKind};
use serde_json::Value;

use super::answer::{Answer, Close, Keep};
use super::conversation::Said;
use super::due::Excerpt;
use super::outcome::Rejection;
use super::standing::{KINDS, Standing};
use crate::base::mask::Masker;
use crate::base::quotation::{self, Mismatch};
use crate::base::text;
use crate::extract::QUOTE;
use crate::recall::events::Terms;
use crate::store::recorded::curation::{Closing, Entry, Row};
use crate::store::recorded::{Resolution, Verdict};

/// A shorter id could fit by chance.
const SHORTEST_ID: usize = 6;

/// How much of a rejected entry is shown, in characters.
const SHOWN: usize = 160;

pub struct Verifier<'a> {
    pub run: &'a str,
    pub excerpts: &'a [Excerpt<'a>],
    pub standing: &'a [Standing],
    pub resolutions: &'a [Resolution],
    pub masker: &'a Masker,
}

type Checked<T> = Result<T, &'static str>;

impl Verifier<'_> {
    /// The rows for the entries that hold, each once, and why the others do not.
    pub fn verify(&self, answer: &Answer) -> (Vec<Row>, Vec<Rejection>) {
        let kept = answer.keep.iter().map(|entry| (entry, parse(entry).and_then(|keep| self.keep(&keep))));
        let closed = answer.close.iter().map(|entry| (entry, parse(entry).and_then(|close| self.close(&close))));
        let (mut rows, mut rejections, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        for (entry, checked) in kept.chain(closed) {
            match checked {
                Ok(row) => {
                    let subject = if let Entry::Closed { event, .. } = &row.entry { event } else { &row.text };
                    rows.extend(seen.insert(subject.clone()).then_some(row));
                }
                Err(reason) => {
                    let words = entry["quote"].as_str().map_or_else(|| entry.to_string(), str::to_owned);
                    let entry = text::clip(&text::one_line(&self.masker.mask(words)), SHOWN);
                    rejections.push(Rejection { reason, entry });
                }
            }
        }
        (rows, rejections)
    }

    fn keep(&self, keep: &Keep) -> Checked<Row> {
        let kind = keep.kind.trim().replace(['-', ' '], "_").parse().ok().filter(|kind| KINDS.contains(kind));
        let (kind, (session, said)) = (kind.ok_or("no such kind")?, self.message(&keep.message)?);
        let (text, is_pasted) = match [&said.text, &said.pasted].map(|text| quotation::quote_of(text, &keep.quote)) {
            [Ok(text), _] => (text, false),
            [_, Ok(text)] => (text, true),
            [Err(Mismatch::Absent), Err(Mismatch::Absent)] => return Err("not in the message"),
            _ => return Err("not whole sentences"),
        };
        let is_own = said.author == Author::Person && !is_pasted && !self.repeats_the_agent(said, &keep.quote);
        let is_closed_by_person = |one: &Resolution| {
            one.session.as_deref() == Some(session)
                && (quotation::occurs_in(&text, &one.quote) || quotation::occurs_in(&one.quote, &keep.quote))
        };
        let verdict = self.resolutions.iter().rfind(|one| one.author == Author::Person && is_closed_by_person(one));
        require(verdict.is_none_or(|one| one.verdict == Verdict::Reopened), "the person closed it")?;
        require(kind != EventKind::Rule || is_own, "a rule must be the person's own words")?;
        require(kind != EventKind::Rule || !text.ends_with(['?', '？']), "a question is no rule")?;
        require(text.chars().count() <= QUOTE, "too long")?;
        let entry = Entry::Kept { kind, source: said.place.clone(), importance: keep.importance() };
        let author = if is_own { Author::Person } else { Author::Agent };
        Ok(Row { text, author, ..Row::new(self.run, Some(session), entry) })
    }

    fn close(&self, close: &Close) -> Checked<Row> {
        let closing: Closing = parse(&close.how.trim().to_lowercase().into())?;
        let item = self.standing.iter().find(|item| is_named(&item.event.id, &close.item));
        let (Standing { event, is_fixed }, (session, said)) =
            (item.ok_or("no such item")?, self.message(&close.message)?);
        require(!is_fixed, "only the person can close it")?;
        require(said.place.at >= event.at, "the message is older than the item")?;
        // Otherwise a page that the agent quotes could talk a curator into dropping what the person laid down.
        if event.author == Author::Person && matches!(event.kind, EventKind::Rule | EventKind::Decision) {
            let is_theirs = said.author == Author::Person && event.message.as_ref() != Some(&said.place.message);
            let is_on_subject =
                event.kind != EventKind::Rule || Terms::of(&said.text).shared(&Terms::of(&event.text)) > 0;
            require(is_theirs && is_on_subject, "only a later word of the person's can end it")?;
        }
        let entry = Entry::Closed { event: event.id.clone(), closing, evidence: said.place.clone() };
        Ok(Row::new(self.run, Some(session), entry))
    }

    /// The message, and the id of its session.
    fn message(&self, id: &str) -> Checked<(&str, &Said)> {
        let mut all = self.excerpts.iter().flat_map(|it| it.said.iter().map(|said| (it.session.id.as_str(), said)));
        all.find(|(_, said)| is_named(&said.place.message, id)).ok_or("no such message")
    }

    /// Whether the person's words are those of an earlier reply in their session, pasted back to ask about them.
    fn repeats_the_agent(&self, prompt: &Said, quote: &str) -> bool {
        let is_prompt = |said: &Said| said.place == prompt.place;
        let session = self.excerpts.iter().filter(|excerpt| excerpt.said.iter().any(is_prompt));
        let mut earlier = session.flat_map(|excerpt| excerpt.said.iter().take_while(|said| !is_prompt(said)));
        earlier.find(|said| quotation::quote_of(&said.text, quote).is_ok()).is_some_and(|it| it.author == Author::Agent)
    }
}

fn parse<T: serde::de::DeserializeOwned>(entry: &Value) -> Checked<T> {
    T::deserialize(entry).map_err(|_| "malformed")
}

fn require(holds: bool, reason: &'static str) -> Checked<()> {
    if holds { Ok(()) } else { Err(reason) }
}

fn is_named(id: &str, name: &str) -> bool {
    name.trim().len() >= SHORTEST_ID && id.starts_with(&name.trim().to_ascii_lowercase())
}
