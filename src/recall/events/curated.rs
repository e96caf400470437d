//! Replaces the rules' guesses with the quotes that a curator, a model, chose, as far as it read each session.

use std::collections::{HashMap, HashSet};

use schema::{Author, Detail, Event, EventKind, Origin, Status, Time};

use super::history::Part;
use super::item::{Item, Role, Step, StepKind, derived_id, first_status};
use crate::base::error::Result;
use crate::base::ids;
use crate::extract::facts::{LIKELY, Score};
use crate::store::archive::Archive;
use crate::store::catalog::{Catalog, Session};
use crate::store::messages;
use crate::store::recorded::Resolution;
use crate::store::recorded::curation::{Closing, Curation, Entry, Place, Row};

/// Adds the quotes and verdicts of the parts' sessions to `steps`, and retires the guesses that they replace.
pub fn apply(archive: &Archive, parts: &[Part], resolutions: &[Resolution], steps: &mut Vec<Step>) -> Result<()> {
    let parts: HashMap<_, _> = parts.iter().map(|part| (part.session.id.as_str(), part)).collect();
    let (curation, mut rows) = (Curation::of(archive, parts.keys().copied())?, Vec::new());
    for (row, part) in curation.rows.iter().filter_map(|row| Some((row, *parts.get(row.session.as_deref()?)?))) {
        rows.extend((!rests_on_rewound(archive, row, part.session)?).then_some((row, part)));
    }
    let mut read = HashMap::<_, (&Place, &Part)>::new();
    for (row, part) in &rows {
        if let Entry::Read { until, .. } = &row.entry {
            let known = read.entry(part.session.id.as_str()).or_insert((until, part));
            known.0 = std::cmp::max_by_key(known.0, until, |place| place.position);
        }
    }
    let Some(read_until) = read.values().map(|(until, part)| until.at.min(part.session.updated_at)).max() else {
        return Ok(());
    };
    let is_shown = |item: &Item, part: &Part| part.until.is_none_or(|until| item.position <= until);
    let quotes = rows.iter().filter_map(|(row, part)| quote(row, part.session).filter(|item| is_shown(item, part)));
    // Two machines may have kept the same quote.
    let mut ids = HashSet::new();
    let mut quotes: Vec<_> = quotes.filter(|item| ids.insert(item.event.id.clone())).collect();
    quotes.sort_by(|a, b| (a.position, &a.event.id).cmp(&(b.position, &b.event.id)));

    steps.retain(|step| !matches!(&step.kind, StepKind::Item(item) if ids.contains(&item.event.id)));
    for step in steps.iter_mut() {
        let StepKind::Item(item) = &mut step.kind else { continue };
        if let Some((until, part)) = item.event.session.as_deref().and_then(|session| read.get(session)) {
            retire(item, until, part);
        }
    }
    steps.extend(quotes.into_iter().map(|item| Step {
        at: item.event.at,
        session: item.owner.clone().unwrap_or_default(),
        kind: StepKind::Item(Box::new(Item { curated_until: Some(read_until), ..item })),
    }));
    steps.extend(verdicts(rows.iter().map(|(row, _)| *row), resolutions, steps));
    Ok(())
}

/// The id and kind of each quote whose id starts with `id`, with its session.
pub fn find<'a>(archive: &Archive, catalog: &'a Catalog, id: &str) -> Result<Vec<(String, EventKind, &'a Session)>> {
    let mut found = Vec::new();
    for row in Curation::all(archive)?.rows {
        let (Entry::Kept { kind, source, .. }, Some(session)) = (&row.entry, &row.session) else { continue };
        let Some(whole_id) = quote_id(source, *kind, &row.text).filter(|whole| whole.starts_with(id)) else { continue };
        let session = catalog.fetch(archive, session)?.filter(|session| session.is_listed());
        found.extend(session.map(|session| (whole_id, *kind, session)));
    }
    Ok(found)
}

/// `None` if the message's id is malformed, as a pulled row can hold anything.
fn quote_id(source: &Place, kind: EventKind, text: &str) -> Option<String> {
    ids::parse_hex(&source.message).filter(|id| ids::hex(*id) == source.message)?;
    Some(derived_id(&source.message, kind, text))
}

/// Whether a row cites a message that the person has taken back, which can happen after it was curated.
fn rests_on_rewound(archive: &Archive, row: &Row, session: &Session) -> Result<bool> {
    let (Entry::Kept { source: place, .. } | Entry::Closed { evidence: place, .. }) = &row.entry else {
        return Ok(false);
    };
    messages::is_rewound(&archive.db, session.number, place.position, &place.message)
}

/// The item for a quote that the curator kept. Its score is `LIKELY` plus its importance.
fn quote(row: &Row, session: &Session) -> Option<Item> {
    let Entry::Kept { kind, source, importance } = &row.entry else { return None };
    let event = Event {
        id: quote_id(source, *kind, &row.text)?,
        kind: *kind,
        text: row.text.clone(),
        status: first_status(*kind),
        cause: None,
        origin: Origin::Derived,
        author: row.author,
        tool: Some(session.tool.clone()),
        session: Some(session.id.clone()),
        message: Some(source.message.clone()),
        at: source.at.min(session.updated_at),
        detail: Detail { curated: true, ..Detail::default() },
    };
    let (score, owner) = (LIKELY + Score::from(*importance), Some(session.id.clone()));
    Some(Item { score, owner, branch: session.branch.clone(), position: source.position, ..Item::of(event) })
}

/// A retired guess keeps its id, so that a person can reopen it. Where notes are shown, it becomes one.
fn retire(item: &mut Item, until: &Place, part: &Part) {
    let was_read = item.position <= until.position || item.event.at < until.at;
    if !was_read || !item.event.detail.guessed || item.is_recorded() {
        return;
    }
    if part.with_notes {
        item.role = Role::Note;
    } else {
        (item.event.status, item.event.cause) = (Some(Status::Superseded), Some("not kept by curation".to_owned()));
    }
}

/// A person's verdict outranks the curator's, on whichever machine and whenever it was given.
fn verdicts<'a>(rows: impl Iterator<Item = &'a Row>, resolutions: &[Resolution], steps: &[Step]) -> Vec<Step> {
    let by_person: HashSet<_> =
        resolutions.iter().filter(|one| one.author == Author::Person).map(|one| one.event.as_str()).collect();
    let times: HashMap<&str, Time> = steps
        .iter()
        .filter_map(|step| if let StepKind::Item(item) = &step.kind { Some((&*item.event.id, step.at)) } else { None })
        .collect();
    let verdict = |row: &Row| {
        let Entry::Closed { event, closing, evidence } = &row.entry else { return None };
        let at = evidence.at.max(*times.get(event.as_str()).filter(|_| !by_person.contains(event.as_str()))?);
        let verb = match closing {
            Closing::Done => "resolved",
            Closing::Superseded => "superseded",
            Closing::Dismissed => "dismissed",
        };
        let cause = format!("{verb} by curation, as message {} shows", ids::short(&evidence.message));
        let kind = StepKind::Resolved { id: event.clone(), verdict: closing.verdict(), cause };
        Some(Step { at, session: String::new(), kind })
    };
    rows.filter_map(verdict).collect()
}
