//! Gets every whole record out of a line of JSON, however the line was damaged.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::de::IgnoredAny;

/// How many places in a damaged line are tried as the start of a record, which bounds the time that it takes.
const SALVAGE_ATTEMPTS: usize = 200;

/// Passes each JSON object in `line` to `visit`. An error says what had to be left out.
pub fn records(line: &[u8], mut visit: impl FnMut(&str) -> serde_json::Result<()>) -> Result<(), String> {
    // The strict conversion is several times faster, and nearly always succeeds.
    let text = std::str::from_utf8(line).map_or_else(|_| String::from_utf8_lossy(line), Cow::Borrowed);
    let text = text.trim_matches(is_padding);
    if text.is_empty() || (text.starts_with('{') && visit(text).is_ok()) {
        return Ok(());
    }
    let repaired = without_lone_surrogates(text);
    let (found, damaged) = salvage(&repaired);
    let mut outcome = if damaged { Err("not a whole JSON record".to_owned()) } else { Ok(()) };
    for record in found {
        if let Err(error) = visit(record) {
            // The error's own text would quote the record, which may hold a secret.
            outcome = Err(match error.to_string().starts_with("recursion limit") {
                true => "a record nests over 127 levels deep, so it is kept but not searchable".to_owned(),
                false => format!("a record has an unexpected shape at column {}", error.column()),
            });
        }
    }
    outcome
}

/// Whether a line with no newline after it is complete, and so need not wait for the writer.
pub fn is_whole(line: &[u8]) -> bool {
    let text = String::from_utf8_lossy(line);
    let text = text.trim_matches(is_padding);
    leading_records(text, &mut Vec::new()).is_empty() && !text.is_empty()
}

fn is_padding(c: char) -> bool {
    c.is_ascii_whitespace() || c == '\0' || c == '\u{feff}'
}

/// JavaScript writes half of a surrogate pair when it cuts a string, and serde_json refuses that.
pub(crate) fn without_lone_surrogates(text: &str) -> Cow<'_, str> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})").unwrap()
    });
    ESCAPE.replace_all(text, |found: &Captures| if found.get(1).is_some() { r"\ufffd" } else { &found[0] }.to_owned())
}

/// The whole records in `text`, and whether anything else was there.
fn salvage(text: &str) -> (Vec<&str>, bool) {
    let mut found = Vec::new();
    let rest = leading_records(text, &mut found);
    // After a cut record, only records that reach the end of the line count: any other object is a part of it.
    for (start, _) in rest.match_indices("{\"").filter(|(start, _)| *start > 0).take(SALVAGE_ATTEMPTS) {
        let mut glued = Vec::new();
        if leading_records(&rest[start..], &mut glued).is_empty() {
            found.extend(glued);
            break;
        }
    }
    (found, !rest.is_empty())
}

/// Collects the objects that `text` starts with, and returns what follows them.
fn leading_records<'a>(mut text: &'a str, found: &mut Vec<&'a str>) -> &'a str {
    while text.starts_with('{') {
        let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
        let Some(Ok(_)) = values.next() else { break };
        let (record, rest) = text.split_at(values.byte_offset());
        found.push(record);
        text = rest.trim_start_matches(is_padding);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &[u8]) -> (Vec<String>, bool) {
        let mut texts = Vec::new();
        let outcome = records(line, |record| {
            texts.push(crate::json::parse(record)?["t"].as_str().unwrap_or("?").to_owned());
            Ok(())
        });
        (texts, outcome.is_ok())
    }

    #[test]
    fn every_whole_record_is_recovered() {
        let cases: [(&[u8], &[&str], bool); 9] = [
            (b"\xef\xbb\xbf{\"t\":\"a\"}\r\n", &["a"], true),
            (b"\0\0{\"t\":\"a\"}", &["a"], true),
            (br#"{"t":"a"}{"t":"b"}"#, &["a", "b"], true),
            (br#"{"in":{"t":"x"},"t":"cut{"t":"b"}"#, &["b"], false),
            (br#"{"t":"a"}{"t":"cu"#, &["a"], false),
            (br#"{"t":"a\ud83d \ud83d\ude80 \\ud83d"}"#, &["a\u{fffd} \u{1f680} \\ud83d"], true),
            (b"{\"t\":\"a\xff\"}", &["a\u{fffd}"], true),
            (b"[1,2]", &[], false),
            (b" \n", &[], true),
        ];
        for (line, texts, clean) in cases {
            let want: Vec<String> = texts.iter().map(|text| text.to_string()).collect();
            assert_eq!(read(line), (want, clean), "{}", String::from_utf8_lossy(line));
        }
    }

    #[test]
    fn a_half_written_line_is_not_whole() {
        assert!(is_whole(br#"{"t":"a"}"#));
        assert!(!is_whole(br#"{"t":{"u":1}"#));
        assert!(!is_whole(b""));
    }

    #[test]
    fn nesting_past_the_limit_is_named() {
        let nested = |depth: usize| format!(r#"{{"t":{}{}}}"#, "[".repeat(depth - 1), "]".repeat(depth - 1));
        let read = |depth| records(nested(depth).as_bytes(), |record| crate::json::parse(record).map(drop));
        assert_eq!(read(127), Ok(()));
        assert!(read(128).unwrap_err().contains("over 127 levels"));
    }
}
