//! Cuts Markdown into lines of plain words, and those into sentences. Code, JSON and quotations are left out.

use std::ops::{Range, RangeInclusive};

use super::features::{self, Feature, Features};

/// The longest line, in bytes, that can head a list, and the longest plain one whose words tell what the list is of.
const LONGEST_HEADING: usize = 80;
const LONGEST_LEAD_IN: usize = 56;

/// The lengths, in bytes, at which text is commonly wrapped.
const WRAPPED: RangeInclusive<usize> = 60..=125;

/// After these, a full stop ends no sentence.
const ABBREVIATIONS: &[&str] = &["e.g", "i.e", " vs", " etc", " cf", "."];

pub struct Line {
    pub text: String,
    /// Its shape, and what kind of section it is in.
    pub features: Features,
    /// The digit or letter of an option, in lower case.
    pub label: Option<char>,
    /// For an item of a list, the index of the line above the list, if that names a subject.
    pub subject: Option<usize>,
}

pub fn lines(markdown: &str) -> Vec<Line> {
    let (mut lines, mut in_code, mut is_wrapped) = (Vec::<Line>::new(), false, false);
    // What the last heading says of the lines under it, and what a line that ends in a colon says of its list.
    let (mut section, mut list) = (Features::default(), Features::default());
    let mut subject = None;
    for raw in markdown.lines() {
        // Some terminals leave a backslash where a prompt breaks its line.
        let raw = raw.trim_end().trim_end_matches('\\');
        let (trimmed, may_go_on) = (raw.trim(), std::mem::take(&mut is_wrapped));
        if trimmed.starts_with("```") || trimmed.starts_with("~~~") {
            if let Some(lead_in) = lines.last_mut().filter(|line| line.text.ends_with([':', '：'])) {
                lead_in.features |= Feature::Dangling.into();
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
        let is_listed = line.features.has_any(&[Feature::Bullet, Feature::Table]);
        is_wrapped = WRAPPED.contains(&raw.len())
            && !raw.ends_with(['.', '!', '?', ':', '|'])
            && !line.features.has(Feature::Heading);
        let goes_on =
            may_go_on && !is_listed && trimmed.starts_with(|c: char| c.is_lowercase() || c == '`' || c == '(');
        if let Some(last) = lines.last_mut().filter(|_| goes_on) {
            last.text.extend([" ", &line.text]);
            continue;
        }
        if line.features.has(Feature::Heading) {
            (section, list) = (features::of_heading(&line.text), Features::default());
        } else {
            if !is_listed && !raw.starts_with(' ') {
                list = Features::default();
            }
            line.features |= if list == Features::default() { section } else { list };
            let is_title = line.text.len() < 25 && line.text.ends_with(char::is_alphabetic);
            // In "All tests pass. What changed:", only the last sentence tells what the list is of.
            let lead_in = line.text.rsplit(". ").next().unwrap_or_default();
            if !is_listed && lead_in.len() < LONGEST_LEAD_IN && (lead_in.ends_with([':', '：']) || is_title) {
                list = features::of_heading(lead_in);
            }
        }
        if !is_listed || !line.features.has(Feature::Nested) && line.text.ends_with([':', '：']) {
            subject = names_subject(&line).then_some(lines.len());
        } else if line.features.has(Feature::Nested) || subject.is_some_and(|n| !lines[n].features.has(Feature::Bullet))
        {
            line.subject = subject;
        } else {
            subject = None;
        }
        lines.push(line);
    }
    lines
}

/// Whether a line heads a list and is about something in the code, unlike "Changes:".
fn names_subject(line: &Line) -> bool {
    let heads_list = line.features.has(Feature::Heading) || line.text.ends_with([':', '：']);
    heads_list && line.text.len() < LONGEST_HEADING && line.text.contains('`')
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
    let features = Features::default()
        .with(Feature::Bullet, is_bullet)
        .with(Feature::Nested, is_nested)
        .with(Feature::Table, rest.starts_with('|'))
        .with(Feature::Heading, is_heading)
        .with(Feature::Did, is_ticked)
        .with(Feature::Remaining, is_unticked);
    let named = text.strip_prefix("Option ").and_then(|rest| rest.split([':', ' ', '.', ')']).next());
    let label =
        named.or(marker.strip_suffix(['.', ')']).filter(|_| !is_nested)).and_then(|label| label.parse::<char>().ok());
    Line { label: label.map(|label| label.to_ascii_lowercase()), text, features, subject: None }
}

fn is_list_marker(word: &str) -> bool {
    let is_label = |label: &str| matches!(label.as_bytes(), [b'A'..=b'E' | b'a'..=b'e'] | [b'0'..=b'9'] | [b'0'..=b'9', b'0'..=b'9']);
    matches!(word, "-" | "*" | "+" | "•") || word.strip_suffix(['.', ')']).is_some_and(is_label)
}

/// A heading without its number.
pub fn unnumbered(heading: &str) -> &str {
    heading.split_once(' ').filter(|(marker, _)| is_list_marker(marker)).map_or(heading, |(_, rest)| rest)
}

/// A line without its bold marks and the targets of links.
pub fn plain(line: &str) -> String {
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
        assert!(found[1].features.has(Feature::UnderOpen) && found[1].label == Some('2'));
    }
}
