//! Splits a text into the smallest parts that can be quoted alone. A list item can be, together with the line that
//! introduces its list.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{ends_in_colon, folded_words, list_marker, passages, sentences, split};
use crate::base::text;

/// A sentence, or a sentence of a list item.
pub struct Statement {
    pub span: Range<usize>,
    /// The indentation of its list item, if it starts one.
    pub bullet: Option<usize>,
    /// The lines, each ending in a colon, that it completes. The outermost is first.
    leads: Vec<Range<usize>>,
}

#[derive(Debug, PartialEq)]
pub enum Mismatch {
    /// The words are there, but they begin or end inside a sentence.
    Clipped,
    Absent,
}

pub fn statements(text: &str) -> Vec<Statement> {
    let whole = sentences(text);
    let (mut found, mut leads) = (Vec::new(), Vec::<(Range<usize>, Option<usize>)>::new());
    for passage in passages(text, false) {
        let line = &text[text[..passage.start].rfind('\n').map_or(0, |end| end + 1)..passage.end];
        let indent = (list_marker(line.trim_start()) > 0).then(|| line.len() - line.trim_start().len());
        let enclosing = whole.get(whole.partition_point(|sentence| sentence.end <= passage.start));
        leads.retain(|(lead, own)| {
            enclosing.is_some_and(|sentence| sentence.start <= lead.start)
                && own.zip(indent).is_none_or(|(own, indent)| own < indent)
        });
        for span in split(text, passage.clone()) {
            let bullet = indent.filter(|_| span.start == passage.start);
            found.push(Statement { span: span.clone(), bullet, leads: leads.iter().map(|it| it.0.clone()).collect() });
            if span.end == passage.end && ends_in_colon(&text[span.clone()]) && !is_filler(&text[span.clone()]) {
                leads.push((span, indent));
            }
        }
    }
    found
}

/// Whether a line only announces a report, and so adds nothing to the meaning of its items.
fn is_filler(lead: &str) -> bool {
    static REPORT: LazyLock<Regex> = LazyLock::new(|| {
        let subject =
            r"(the )?(\d+ |two |three |four |five )?(changes|fixes)( made)?|what (was |I )?(changed|done|did)";
        Regex::new(&format!(r"(?i)^(here(['’]s| is| are) )?((a )?summary( of ({subject}))?|{subject}):$")).unwrap()
    });
    REPORT.is_match(lead)
}

/// The run of statements that `quote` repeats, in the words of `text` and after the lines that introduce it. Letter
/// case, punctuation and spacing may differ.
pub fn quote_of(text: &str, quote: &str) -> Result<String, Mismatch> {
    let (wanted, all) = (folded_words(quote), statements(text));
    let words: Vec<_> = all.iter().map(|statement| folded_words(&text[statement.span.clone()])).collect();
    let run_from = |first: usize| {
        let mut rest = &wanted[..];
        for last in first..all.len() {
            rest = rest.strip_prefix(&words[last][..])?;
            if rest.is_empty() {
                return (!ends_in_colon(&text[all[last].span.clone()])).then(|| &all[first..=last]);
            }
        }
        None
    };
    let Some(run) = (0..all.len()).filter(|first| !words[*first].is_empty()).find_map(run_from) else {
        return Err(if occurs_in(text, quote) { Mismatch::Clipped } else { Mismatch::Absent });
    };
    let mut quoted = String::new();
    let leads = run[0].leads.iter().map(|lead| (lead, false));
    for (span, is_item) in leads.chain(run.iter().map(|statement| (&statement.span, statement.bullet.is_some()))) {
        if !quoted.is_empty() {
            quoted += if is_item && !ends_in_colon(&quoted) && !quoted.ends_with(['.', ';', ',']) { "; " } else { " " };
        }
        quoted += &text::one_line(&text[span.clone()]);
    }
    Ok(quoted)
}

/// Whether the words of `quote` follow each other anywhere in `text`.
pub fn occurs_in(text: &str, quote: &str) -> bool {
    let wanted = folded_words(quote);
    !wanted.is_empty() && folded_words(text).windows(wanted.len()).any(|words| words == wanted)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_item_comes_with_what_introduces_it() {
        let text = "Fine. Never do these:\n- On Fridays:\n  - deploy\n- push to main. It breaks CI.\n\nUse tabs.";
        let quote = |words| quote_of(text, words).unwrap();
        assert_eq!(quote("deploy"), "Never do these: On Fridays: deploy");
        assert_eq!(quote("Push to main"), "Never do these: push to main.");
        assert_eq!(quote("- deploy\n- push to main."), "Never do these: On Fridays: deploy; push to main.");
        assert_eq!(quote("use tabs"), "Use tabs.");
        assert_eq!(quote_of("Here's a summary of the 3 changes:\n- No cache", "no cache").unwrap(), "No cache");
        assert_eq!(quote_of("Rejected changes:\n- No cache", "no cache").unwrap(), "Rejected changes: No cache");
    }

    #[test]
    fn part_of_a_sentence_is_told_from_an_invention() {
        let text = "Whatever happens you must never\npush to main. Avoid these:\n- mocks\n```\nrm it all\n```";
        for clipped in ["push to main", "Avoid these:", "rm it all", "Whatever happens"] {
            assert_eq!(quote_of(text, clipped), Err(Mismatch::Clipped), "{clipped}");
        }
        for absent in ["Always push to main.", "", "…"] {
            assert_eq!(quote_of(text, absent), Err(Mismatch::Absent), "{absent}");
        }
    }
}
