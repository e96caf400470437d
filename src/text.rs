//! Cutting and cleaning text for display.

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

/// `text` without escape sequences and control characters, which a terminal would act on.
pub fn printable(text: &str) -> String {
    let stripped = anstream::adapter::strip_str(text).flat_map(str::chars);
    let reorders = |c: char| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    stripped.filter(|&c| matches!(c, '\n' | '\t') || !(c.is_control() || reorders(c))).collect()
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
    }
}
