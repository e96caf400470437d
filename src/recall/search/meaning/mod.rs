//! Finds sessions by the nearness of their passages' vectors to the query's.

mod by_words;
mod excerpts;
mod nearness;

use by_words::ByWords;
use excerpts::Excerpts;
use nearness::Near;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Found, Match, Order, Part, Query, Request, SessionHits, period};
use crate::base::encoder;
use crate::base::error::{Error, Result};
use crate::store::archive::Archive;
use crate::store::catalog::{Catalog, Session};
use crate::store::model::Model;
use crate::store::passages::PassageKind;
use crate::store::vectors::{self, Searched};

/// What the best match by words adds to a session's cosine, and the others in proportion.
const WORDS_WEIGHT: f64 = 0.1;

/// What a session gains if it is from the period that the query names.
const PERIOD_BONUS: f64 = 0.1;

/// Every session is somewhat near, so only this many are sorted by date.
const MOST_BY_DATE: usize = 20;

/// How many sessions are added to partial matches.
const NEAREST_SHOWN: usize = 3;

/// How far search by meaning reaches.
#[derive(Default, Serialize, JsonSchema)]
pub struct Coverage {
    pub model: String,
    /// How many sessions pass the filters, and how many of them have all their vectors.
    pub sessions: usize,
    pub embedded: usize,
    /// Why the nearest sessions could not be added to a search by words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

impl Coverage {
    /// What to tell the reader, unless all is well.
    pub fn shortfall(&self) -> Option<String> {
        let Self { sessions, embedded, .. } = self;
        let incomplete = || {
            format!(
                "Search by meaning is up to date for {embedded} of {sessions} sessions; `session-memory embed` does the rest."
            )
        };
        let failed = self.problem.as_ref().map(|problem| format!("Cannot search by meaning: {problem}."));
        failed.or_else(|| (embedded < sessions).then(incomplete))
    }
}

pub fn search(archive: &Archive, catalog: &Catalog, request: &Request) -> Result<Found> {
    encoder::require()?;
    let off = || Error::invalid("meaning", "search by meaning is off").with_hint("`session-memory embed` turns it on");
    let model = Model::current(&archive.settings.data)?.ok_or_else(off)?;
    find(archive, catalog, request, &model, &[])
}

/// Adds the nearest other sessions to a search by words that has found no full match, if search by meaning is on. What
/// the words found stands whatever happens here.
pub fn add_nearest(archive: &Archive, catalog: &Catalog, request: &Request, found: &mut Found) {
    let is_answered = found.r#match == Match::All || found.fix.is_some();
    let is_narrow = request.filter.session.is_some() || passage_kind(request.part).is_err();
    if is_answered || is_narrow || encoder::require().is_err() {
        return;
    }
    let Some(model) = Model::current(&archive.settings.data).transpose() else { return };
    let request = Request { limit: NEAREST_SHOWN, order: Order::Relevance, ..*request };
    (found.nearest, found.meaning) =
        match model.and_then(|model| find(archive, catalog, &request, &model, &found.results)) {
            Ok(near) => (near.results, near.meaning),
            Err(error) => (Vec::new(), Some(Coverage { problem: Some(error.to_string()), ..Coverage::default() })),
        };
}

fn find(
    archive: &Archive,
    catalog: &Catalog,
    request: &Request,
    model: &Model,
    known: &[SessionHits],
) -> Result<Found> {
    super::check_length(request.query)?;
    let (period, words) = period::find(request.query, &jiff::ZonedDateTime::now()).unzip();
    let words = words.as_deref().unwrap_or(request.query);
    let (query, kind) = (Query::parse(words), passage_kind(request.part)?);
    let text = without_exclusions(words, &query);
    let ((mut near, coverage), by_words) = std::thread::scope(|scope| {
        // The model runs while the words are searched for.
        let data = &archive.settings.data;
        let vector = scope.spawn(|| nearness::embed(data, model, &text));
        let by_words = ByWords::find(archive, catalog, request, &query)?;
        let mut sessions = Searched::all(archive, catalog)?;
        sessions.retain(|session| by_words.in_scope.contains(&session.outline.number));
        let vector = || vector.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        Ok::<_, Error>((nearness::measure(archive, sessions, model, kind, vector).map_err(vectors::advised)?, by_words))
    })?;
    near.retain(|near| !query.terms.is_empty() && by_words.admits(near.session.number));
    for Near { session, score, .. } in &mut near {
        let is_from_period =
            period.as_ref().is_some_and(|it| session.updated_at >= it.since && session.started_at < it.until);
        *score += WORDS_WEIGHT * by_words.share(session.number) + if is_from_period { PERIOD_BONUS } else { 0.0 };
    }
    sort(&mut near, request.order);

    let is_original = |session: &Session| by_words.in_scope.contains(&session.number);
    let (excerpts, mut results, mut more) = (Excerpts::new(archive, catalog, is_original), Vec::new(), false);
    for near in near.iter().filter(|near| known.iter().all(|known| known.session.number != near.session.number)) {
        let Some(result) = excerpts.describe(near, request.hits_shown())? else { continue };
        more = request.limit > 0 && results.len() == request.limit;
        if more {
            break;
        }
        results.push(result);
    }
    let (r#match, meaning) = (if results.is_empty() { Match::None } else { Match::Partial }, Some(coverage));
    Ok(Found { r#match, results, more, period, meaning, ..Found::default() })
}

fn without_exclusions(words: &str, query: &Query) -> String {
    query.excluded.iter().fold(format!(" {words}"), |text, term| text.replace(&format!(" {}", term.typed), ""))
}

fn passage_kind(part: Option<Part>) -> Result<Option<PassageKind>> {
    let kind = part.map(|part| match part {
        Part::Prompts => Ok(PassageKind::Prompt),
        Part::Replies => Ok(PassageKind::Reply),
        Part::Commands => Ok(PassageKind::Commit),
        Part::Reasoning | Part::Output => {
            Err(Error::invalid("kind", "search by meaning covers neither reasoning nor output")
                .with_hint("search those by words"))
        }
    });
    kind.transpose()
}

/// The sessions come newest first, and the sorts are stable.
fn sort(near: &mut Vec<Near>, order: Order) {
    near.sort_by(|a, b| b.score.total_cmp(&a.score));
    if order != Order::Relevance {
        near.truncate(MOST_BY_DATE);
        near.sort_by_key(|near| near.session.updated_at);
    }
    if order == Order::Newest {
        near.reverse();
    }
}
