//! Finds a quotation among the whole sentences of a text. Part of a sentence could say the opposite of all of it.

mod statements;

use std::ops::Range;

pub use statements::{Mismatch, Statement, occurs_in, quote_of, statements};

use super::words;

/// A full stop after one of these ends no sentence.
const ABBREVIATIONS: &[&str] = &["e.g", "i.e", "eg", "ie", "vs", "etc", "cf", "approx", "incl", "z.b", "bzw"];

/// The sentences of `text` that `quote` repeats, as `text` has them. Letter case, punctuation and spacing may differ.
pub fn find<'t>(text: &'t str, quote: &str) -> Option<&'t str> {
    let (wanted, sentences) = (folded_words(quote), sentences(text));
    let words: Vec<_> = sentences.iter().map(|sentence| folded_words(&text[sentence.clone()])).collect();
    (0..sentences.len()).filter(|&first| !words[first].is_empty()).find_map(|first| {
        let mut rest = &wanted[..];
        for last in first..sentences.len() {
            rest = rest.strip_prefix(&words[last][..])?;
            if rest.is_empty() {
                return Some(&text[sentences[first].start..sentences[last].end]);
            }
        }
        None
    })
}

fn folded_words(text: &str) -> Vec<String> {
    words::spans(text).map(|span| words::fold(&text[span])).collect()
}

/// Where the sentences of `text` are. Code blocks and block quotes are skipped, as they are someone else's words. A
/// line that ends in a colon forms one sentence with the paragraph or list that follows it.
pub fn sentences(text: &str) -> Vec<Range<usize>> {
    passages(text, true).into_iter().flat_map(|passage| split(text, passage)).collect()
}

/// The lines of `text`, each joined with the following ones that continue it. With `joins_lists`, those include
/// what a colon introduces.
fn passages(text: &str, joins_lists: bool) -> Vec<Range<usize>> {
    let mut passages = Vec::<Range<usize>>::new();
    let (mut offset, mut in_code, mut after_gap, mut under_colon) = (0, false, true, false);
    for whole_line in text.split_inclusive('\n') {
        let (line, start) = (whole_line.trim(), offset + whole_line.len() - whole_line.trim_start().len());
        offset += whole_line.len();
        let is_fence = line.starts_with("```");
        in_code ^= is_fence;
        if line.is_empty() || in_code || is_fence || line.starts_with('>') {
            // Code or a block quote completes the sentence whose colon introduced it.
            (after_gap, under_colon) = (true, under_colon && line.is_empty());
            continue;
        }
        let marker = list_marker(line);
        let previous = passages.last().map_or("", |passage| &text[passage.clone()]);
        under_colon &= !after_gap || marker > 0 || ends_in_colon(previous);
        let is_wrapped =
            !after_gap && marker == 0 && (line.starts_with(char::is_lowercase) || previous.ends_with([',', ';']));
        match passages.last_mut().filter(|_| under_colon && joins_lists || is_wrapped) {
            Some(passage) => passage.end = start + line.len(),
            None => passages.push(start + marker..start + line.len()),
        }
        (after_gap, under_colon) = (false, under_colon || ends_in_colon(line));
    }
    passages
}

fn ends_in_colon(line: &str) -> bool {
    line.trim_end_matches(['*', '_']).ends_with([':', '：'])
}

/// The length of the `- ` or `1. ` that a line starts with, or 0.
fn list_marker(line: &str) -> usize {
    let Some((marker, _)) = line.split_once(' ') else { return 0 };
    let is_number = marker.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u8>().is_ok());
    if is_number || matches!(marker, "-" | "*" | "+" | "•") { marker.len() + 1 } else { 0 }
}

fn split(text: &str, passage: Range<usize>) -> Vec<Range<usize>> {
    let (mut sentences, mut start, mut in_quotes) = (Vec::new(), passage.start, false);
    for (at, c) in text[passage.clone()].char_indices().map(|(at, c)| (passage.start + at, c)) {
        if at < start {
            continue;
        }
        if c == '\n' && ends_in_colon(text[start..at].trim_end()) {
            break;
        }
        in_quotes ^= matches!(c, '"' | '“' | '”' | '`' | '「' | '」');
        let end = at + c.len_utf8();
        let rest = &text[end..passage.end];
        let last_word = || text[start..at].rsplit([' ', '(']).next().unwrap_or_default().to_lowercase();
        let ends_sentence = match c {
            '。' | '！' | '？' => true,
            '!' | '?' => rest.starts_with(char::is_whitespace),
            '.' => {
                rest.starts_with(char::is_whitespace)
                    && !text[..at].ends_with('.')
                    && text[start..at].contains(char::is_alphabetic)
                    && !ABBREVIATIONS.contains(&&*last_word())
            }
            _ => false,
        };
        if ends_sentence && !in_quotes {
            sentences.push(start..end);
            start = passage.end - rest.trim_start().len();
        }
    }
    sentences.extend((start < passage.end).then_some(start..passage.end));
    sentences
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_sentences_come_back_as_they_were_typed() {
        let typed = "Looks good. never use floats for money!  Keep v1.2 alive\n\n- Ask before deploys\n- 金额不要用浮点数。谢谢";
        assert_eq!(find(typed, "Never use floats for money."), Some("never use floats for money!"));
        assert_eq!(
            find(typed, "looks good, never use floats for money"),
            Some("Looks good. never use floats for money!")
        );
        assert_eq!(find(typed, "Keep v1.2 alive."), Some("Keep v1.2 alive"));
        assert_eq!(find(typed, "ask before deploys"), Some("Ask before deploys"));
        assert_eq!(find(typed, "金额不要用浮点数"), Some("金额不要用浮点数。"));
        assert_eq!(find("Run this:\n```\nmake\n```\nNever skip it.", "never skip it"), Some("Never skip it."));
    }

    #[test]
    fn no_part_of_a_sentence_is_a_quotation() {
        for typed in [
            "Never do this: push to main.",
            "If I say so, push to main.",
            "Do not; push to main",
            "Never do these:\n- skip tests.\n- push to main",
            "**Forbidden:**\n\n1. Skip tests\n\n2. Push to main",
            "Whatever happens you must never\npush to main.",
            "Avoid risky steps, e.g. push to main.",
            "You must never... push to main",
            "The old guide said \"Be quick. Push to main. Done.\" and that was wrong.",
            "Is this right?\n> Push to main.",
            "```\nPush to main.\n```",
        ] {
            assert_eq!(find(typed, "Push to main."), None, "{typed}");
        }
        assert_eq!(find("Push to main.", ""), None);
    }
}
