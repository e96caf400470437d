//! Cutting and cleaning text for display.

use std::borrow::Cow;

/// `text` with each run of whitespace made one space.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// At most `limit` characters. A text that is cut ends in `…`, after a whole word where one is near.
pub fn clip(text: &str, limit: usize) -> String {
    let mut starts = text.char_indices().map(|(start, _)| start).skip(limit.saturating_sub(1));
    let (Some(end), Some(_)) = (starts.next(), starts.next()) else { return text.to_owned() };
    let word_end = text[..end].rfind(char::is_whitespace).filter(|space| end - space < 24);
    format!("{}…", text[..word_end.unwrap_or(end)].trim_end())
}

/// `text` without escape sequences, control characters and invisible characters. A terminal would act on those, and
/// they can hide a secret from the masker. Line ends become `\n`.
pub fn printable(text: &str) -> Cow<'_, str> {
    // All text of an import passes through here, and a fold over bytes compiles to vector instructions.
    let is_control = |byte: u8| (byte < b' ') & (byte != b'\n') & (byte != b'\t') | (byte == 0x7f);
    // Tool output is full of arrows and box drawing, which start with 0xe2 too.
    let is_suspect = |(byte, next): (u8, u8)| (byte == 0xc2) | (byte == 0xef) | (byte == 0xe2) & (next < 0x82);
    let pairs = text.as_bytes().iter().zip(text.as_bytes().get(1..).unwrap_or_default());
    let may_be_unprintable = text.bytes().fold(false, |any, byte| any | is_control(byte))
        || pairs.fold(false, |any, (byte, next)| any | is_suspect((*byte, *next)));
    if !may_be_unprintable || !text.contains(is_unprintable) {
        return Cow::Borrowed(text);
    }
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    // Each line is stripped alone, so that a sequence which never ends cannot swallow the rest of the text.
    let stripped = text.split_inclusive('\n').flat_map(|line| {
        let (line, ending) = line.split_at(line.trim_end_matches('\n').len());
        anstream::adapter::strip_str(line).chain([ending])
    });
    stripped.flat_map(|piece| piece.split(is_unprintable)).collect()
}

fn is_unprintable(c: char) -> bool {
    let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let is_invisible = matches!(c, '\u{ad}' | '\u{200b}' | '\u{2060}' | '\u{feff}');
    (c.is_control() && c != '\n' && c != '\t') || reorders || is_invisible
}

/// The byte order mark that Windows' editors and shells put before UTF-8.
pub const BOM: &str = "\u{feff}";

pub fn without_bom(text: &str) -> &str {
    text.trim_start_matches(BOM)
}

pub fn bytes_without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(BOM.as_bytes()).unwrap_or(bytes)
}

/// A clause as a sentence: with a capital and a full stop.
pub fn sentence(clause: &str) -> String {
    let mut rest = clause.chars();
    rest.next().into_iter().flat_map(char::to_uppercase).chain(rest).chain(['.']).collect()
}

/// `1 session`, `2 sessions`.
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or_default();
    let ending = if number == 1 {
        ""
    } else if noun.ends_with("ch") {
        "es"
    } else {
        "s"
    };
    format!("{number} {noun}{ending}")
}

/// `950`, `12.3K`, `4.5M`.
pub fn abbreviated(number: u64) -> String {
    let unit = [(1e9, 'B'), (1e6, 'M'), (1e3, 'K')].into_iter().find(|(size, _)| number as f64 >= size * 0.99995);
    unit.map_or_else(|| number.to_string(), |(size, letter)| format!("{:.1}{letter}", number as f64 / size))
}

/// `$12.30`. An amount that would be rounded to nothing is `<$0.01`.
pub fn dollars(amount: f64) -> String {
    if amount > 0.0 && amount < 0.005 { "<$0.01".to_owned() } else { format!("${amount:.2}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_cut_splits_a_character_or_exceeds_the_limit() {
        let text = "缓存 🚀🚀 déjà vu 失效";
        for limit in 1..20 {
            let cut = clip(text, limit);
            assert!(cut.chars().count() <= limit && text.starts_with(cut.trim_end_matches('…')), "{limit}: {cut}");
        }
        assert_eq!(clip("exactly", 7), "exactly");
    }

    #[test]
    fn escape_sequences_are_dropped() {
        assert_eq!(printable("a\x1b[31mb\x1b]0;title\x07c\r\n\u{9b}d\u{202e}"), "abc\nd");
        assert_eq!(printable("10%\r20% a\u{200b}b \x1b]0;never ends\nnext — é"), "10%\n20% ab \nnext — é");
    }
}
