//! "Did you mean", from the words that the archive holds.

use std::collections::HashSet;

use anyhow::Result;

use super::evidence::Evidence;
use super::marks::Marker;
use super::postings::lookup;
use super::query::Term;
use super::recorded::Matches;
use crate::archive::Archive;
use crate::archive::messages::Messages;
use crate::archive::place::{PROSE_INDEX, Place, TOOL_INDEX};

/// The query with its first word that matched nothing corrected, from the words of `threads`.
pub fn corrected(
    archive: &Archive,
    query: &str,
    evidence: &Evidence,
    recorded: &Matches,
    threads: &HashSet<i64>,
) -> Result<Option<String>> {
    let mut terms = evidence.terms.iter().enumerate();
    let missing = terms.find(|(n, postings)| postings.all().next().is_none() && !recorded.holds(*n));
    let Some((_, missing)) = missing else { return Ok(None) };
    let typed = missing.term.typed.trim_matches(|c: char| !c.is_alphanumeric());
    let word = correction(archive, &missing.term, |place| threads.contains(&place.thread()))?;
    Ok(word.map(|word| query.replacen(typed, &word, 1)))
}

/// The most frequent word that is one slip of the finger away from a term which matched nothing. Only places that
/// are `in_scope` are looked at, so that no other project's words show.
fn correction(archive: &Archive, term: &Term, in_scope: impl Fn(Place) -> bool) -> Result<Option<String>> {
    let [word] = &term.phrases[0].words[..] else { return Ok(None) };
    if !(4..=24).contains(&word.len()) || !word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return Ok(None);
    }
    for index in [PROSE_INDEX, TOOL_INDEX] {
        let mut best: Option<(usize, String, Place)> = None;
        for candidate in one_edit_away(word) {
            let mut places = lookup(&archive.db, index, &format!("\"{candidate}\""))?;
            places.retain(|place| place.kind().is_some() && in_scope(*place));
            if places.len() > best.as_ref().map_or(0, |(count, ..)| *count) {
                best = Some((places.len(), candidate, places[0]));
            }
        }
        // The index knows only stems, so the word is taken from a message that holds it.
        if let Some((term, place)) = best.and_then(|(_, candidate, place)| Some((Term::new(&candidate, false)?, place)))
        {
            let text = Messages::new(archive).read(place)?.text;
            let found = Marker::new([(&term, 1.0)])?.ranges(&text).into_iter().map(|range| text[range].to_lowercase());
            let nearest = found.min_by_key(|found| strsim::damerau_levenshtein(found, word));
            return Ok(nearest.filter(|found| strsim::damerau_levenshtein(found, word) <= 3).or(Some(term.typed)));
        }
    }
    Ok(None)
}

fn one_edit_away(word: &str) -> Vec<String> {
    let mut edits = Vec::new();
    for (head, tail) in (0..=word.len()).map(|cut| word.split_at(cut)) {
        let rest = tail.get(1..);
        edits.extend(rest.map(|rest| format!("{head}{rest}")));
        edits.extend(tail.get(2..).map(|rest| format!("{head}{}{}{rest}", &tail[1..2], &tail[..1])));
        for letter in 'a'..='z' {
            edits.push(format!("{head}{letter}{tail}"));
            edits.extend(rest.map(|rest| format!("{head}{letter}{rest}")));
        }
    }
    edits
}
