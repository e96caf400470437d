//! "Did you mean", from the words that the archive holds.

use std::collections::HashSet;

use super::highlight::Highlighter;
use super::query::Term;
use super::recorded::Matches;
use super::term_matches::TermMatches;
use crate::base::error::Result;
use crate::store::archive::Archive;
use crate::store::archive::row_id::MessageRowId;
use crate::store::index::{PROSE_INDEX, TOOL_INDEX, lookup};
use crate::store::messages::Messages;

/// The query with its first unmatched word corrected, using only words from the sessions in `members`.
pub fn corrected(
    archive: &Archive,
    query: &str,
    term_matches: &TermMatches,
    recorded: &Matches,
    members: &HashSet<schema::SessionNumber>,
) -> Result<Option<String>> {
    let mut terms = term_matches.terms.iter().enumerate();
    let missing = terms.find(|(n, postings)| postings.all().next().is_none() && !recorded.holds(*n));
    let Some((_, missing)) = missing else { return Ok(None) };
    let typed = missing.term.typed.trim_matches(|c: char| !c.is_alphanumeric());
    let word = correction(archive, &missing.term, |row_id| members.contains(&row_id.session()))?;
    Ok(word.map(|word| query.replacen(typed, &word, 1)))
}

/// The most frequent word that is one edit away from a term which matched nothing. Only messages that are `in_scope`
/// count, so that no other project's words leak.
fn correction(archive: &Archive, term: &Term, in_scope: impl Fn(MessageRowId) -> bool) -> Result<Option<String>> {
    let [word] = &term.phrases[0].words[..] else { return Ok(None) };
    if !(4..=24).contains(&word.len()) || !word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return Ok(None);
    }
    for index in [PROSE_INDEX, TOOL_INDEX] {
        let mut best: Option<(usize, String, MessageRowId)> = None;
        for candidate in one_edit_away(word) {
            let mut row_ids = lookup(&archive.db, index, &format!("\"{candidate}\""))?;
            row_ids.retain(|row_id| row_id.kind().is_some() && in_scope(*row_id));
            if row_ids.len() > best.as_ref().map_or(0, |(count, ..)| *count) {
                best = Some((row_ids.len(), candidate, row_ids[0]));
            }
        }
        // The index knows only stems, so the word is taken from a message that holds it.
        if let Some((term, row_id)) =
            best.and_then(|(_, candidate, row_id)| Some((Term::new(&candidate, false)?, row_id)))
        {
            let text = Messages::new(archive).read(row_id)?.text;
            let found =
                Highlighter::new([(&term, 1.0)])?.ranges(&text).into_iter().map(|range| text[range].to_lowercase());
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
