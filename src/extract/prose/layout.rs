//! Cuts Markdown into lines of plain words, and those into sentences. Code, JSON and quotations are left out.

use std::ops::{Range, RangeInclusive};

use super::signs::{self, Sign, Signs};

/// The longest line, in bytes, that can head a list.
const LONGEST_HEADING: usize = 80;

/// The lengths, in bytes, at which text is commonly wrapped.
const WRAPPED: RangeInclusive<usize> = 60..=125;

/// After these, a full stop ends no sentence.
const ABBREVIATIONS: &[&str] = &["e.g", "i.e", " vs", " etc", " cf", "."];

pub struct Line {
    pub text: String,
    /// Its shape, and what kind of section it is in.
    pub signs: Signs,
    /// The digit or letter of an option, in lower case.
    pub label: Option<char>,
}

pub fn lines(markdown: &str) -> Vec<Line> {
    let (mut lines, mut in_code, mut is_wrapped) = (Vec::<Line>::new(), false, false);
    // What the last heading says of the lines under it, and what a line that ends in a colon says of its list.
    let (mut section, mut list) = (Signs::default(), Signs::default());
    for raw in markdown.lines() {
        // Some terminals leave a backslash where a prompt breaks its line.
        let raw = raw.trim_end().trim_end_matches('\\');
        let (trimmed, may_go_on) = (raw.trim(), std::mem::take(&mut is_wrapped));
        if trimmed.starts_with("```") || trimmed.starts_with("~~~") {
            if let Some(lead_in) = lines.last_mut().filter(|line| line.text.ends_with([':', '：'])) {
                lead_in.signs |= Sign::Dangling.into();
            }
            in_code ^= trimmed.matches("```").count() < 2;
            continue;
        }
        if in_code
            || trimmed.starts_with(['>', '<'])
            || ["::", "{\"", "[{"].iter().any(|data| trimmed.starts_with(data))
            || !trimmed.contains(char::is_alphanumeric)
        {
            continue;
        }
        let mut line = shaped(raw);
        let is_listed = line.signs.has_any(&[Sign::Bullet, Sign::Table]);
        is_wrapped =
            WRAPPED.contains(&raw.len()) && !raw.ends_with(['.', '!', '?', ':', '|']) && !line.signs.has(Sign::Heading);
        let goes_on =
            may_go_on && !is_listed && trimmed.starts_with(|c: char| c.is_lowercase() || c == '`' || c == '(');
        if let Some(last) = lines.last_mut().filter(|_| goes_on) {
            last.text.extend([" ", &line.text]);
            continue;
        }
        if line.signs.has(Sign::Heading) {
            (section, list) = (signs::of_heading(&line.text), Signs::default());
        } else {
            if !is_listed && !raw.starts_with(' ') {
                list = Signs::default();
            }
            line.signs |= if list == Signs::default() { section } else { list };
            let is_title = line.text.len() < 25 && line.text.ends_with(char::is_alphabetic);
            if !is_listed && line.text.len() < LONGEST_HEADING && (line.text.ends_with([':', '：']) || is_title) {
                list = signs::of_heading(&line.text);
            }
        }
        lines.push(line);
    }
    lines
}

fn shaped(raw: &str) -> Line {
    let trimmed = raw.trim();
    let (marker, rest) = trimmed.split_once(' ').filter(|(marker, _)| is_list_marker(marker)).unwrap_or(("", trimmed));
    let (is_bullet, rest) = (!marker.is_empty(), rest.trim_start());
    let is_ticked = rest.starts_with("[x] ") || rest.starts_with("[X] ");
    let is_unticked = rest.starts_with("[ ] ");
    let rest = if is_ticked || is_unticked { &rest[4..] } else { rest };
    let is_bold_line =
        rest.starts_with("**") && rest.trim_end_matches(':').ends_with("**") && rest.len() < LONGEST_HEADING;
    let is_heading =
        !is_bullet && (is_bold_line || rest.starts_with('#') && rest.trim_start_matches('#').starts_with(' '));
    let text = plain(if is_heading { rest.trim_start_matches(['#', ' ']) } else { rest.trim_matches(['|', ' ']) });
    let is_nested = is_bullet && raw.starts_with("  ");
    let signs = Signs::default()
        .with(Sign::Bullet, is_bullet)
        .with(Sign::Nested, is_nested)
        .with(Sign::Table, rest.starts_with('|'))
        .with(Sign::Heading, is_heading)
        .with(Sign::Did, is_ticked)
        .with(Sign::Remaining, is_unticked);
    let named = text.strip_prefix("Option ").and_then(|rest| rest.split([':', ' ', '.', ')']).next());
    let label =
        named.or(marker.strip_suffix(['.', ')']).filter(|_| !is_nested)).and_then(|label| label.parse::<char>().ok());
    Line { label: label.map(|label| label.to_ascii_lowercase()), text, signs }
}

fn is_list_marker(word: &str) -> bool {
    let is_label = |label: &str| matches!(label.as_bytes(), [b'A'..=b'E' | b'a'..=b'e'] | [b'0'..=b'9'] | [b'0'..=b'9', b'0'..=b'9']);
    matches!(word, "-" | "*" | "+" | "•") || word.strip_suffix(['.', ')']).is_some_and(is_label)
}

/// Without bold marks and the targets of links.
fn plain(line: &str) -> String {
    let (mut text, mut rest) = (String::with_capacity(line.len()), line);
    while let Some((before, after)) = rest.split_once("](")
        && let Some((outside, label)) = before.rsplit_once('[')
        && let Some((_, after)) = after.split_once(')').filter(|(target, _)| !target.contains(' '))
    {
        text.extend([outside.trim_end_matches('!'), label]);
        rest = after;
    }
    text.push_str(rest);
    if !text.contains("**") {
        return text;
    }
    // In code, two stars are a pattern or an operator.
    let spans =
        text.split('`').enumerate().map(|(n, span)| if n % 2 == 0 { span.replace("**", "") } else { span.to_owned() });
    spans.collect::<Vec<_>>().join("`")
}

/// Where each sentence of a line is.
pub fn sentences(line: &str) -> Vec<Range<usize>> {
    let (mut sentences, mut start, mut in_code) = (Vec::new(), 0, false);
    for (index, c) in line.char_indices() {
        in_code ^= c == '`';
        let end = index + c.len_utf8();
        let ends = match c {
            '。' | '！' | '？' => true,
            '!' | '?' => line[end..].starts_with(' '),
            '.' => line[end..].starts_with(' ') && !ABBREVIATIONS.iter().any(|short| line[..index].ends_with(short)),
            _ => false,
        };
        if ends && !in_code && start < index {
            sentences.push(start..end);
            start = line.len() - line[end..].trim_start().len();
        }
    }
    sentences.extend((start < line.len()).then_some(start..line.len()));
    sentences
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sentences_end_at_stops_of_any_script_but_not_in_code() {
        let line = "Use `a. b` here, e.g. in v1.2. 缓存失效了。要修吗？Yes!";
        let found: Vec<_> = sentences(line).into_iter().map(|range| &line[range]).collect();
        assert_eq!(found, ["Use `a. b` here, e.g. in v1.2.", "缓存失效了。", "要修吗？", "Yes!"]);
    }

    #[test]
    fn a_wrapped_paragraph_is_one_line_and_json_is_none() {
        let first = "- Rows that have no snapshot yet still hold data, so their journal is";
        let found = lines(&format!("{first}\n  left alone.\nthen this\n{{\"verdict\": \"keep it\"}}"));
        let texts: Vec<_> = found.iter().map(|line| line.text.as_str()).collect();
        assert_eq!(texts, [&format!("{} left alone.", &first[2..]), "then this"]);
    }

    #[test]
    fn marks_code_and_quotations_are_left_out() {
        let found =
            lines("## Next steps\r\n\r\n2. **Fix** [cart.py](/app/cart.py:3) in `**/src`\r\n```\ncode\n```\n> quoted");
        assert_eq!(found.iter().map(|line| &line.text).collect::<Vec<_>>(), ["Next steps", "Fix cart.py in `**/src`"]);
        assert!(found[1].signs.has(Sign::UnderOpen) && found[1].label == Some('2'));
    }
}
