//! How a message's text is stored. Tool text is most of an archive's text, so it is not stored twice.

use schema::{Kind, LogId};

use crate::base::error::Result;
use crate::base::mask::Masked;
use crate::store::archive::logs::Generation;
use crate::store::archive::packing::compress;

/// Below this, a text is smaller than the ways to save on it.
const SHORT: usize = 160;

/// How much of a text's start is searched for, before the rest is compared.
const PROBE: usize = 48;

/// The line of a log that a message was parsed from.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub generation: &'a Generation,
    pub offset: u64,
    pub bytes: &'a [u8],
}

pub enum Body {
    Plain(String),
    Packed(Vec<u8>),
    /// The inside of a JSON string in a log. A text that cleaning or masking has changed is never found there.
    InLog {
        log: LogId,
        generation: u32,
        start: u64,
        length: usize,
    },
}

impl Body {
    pub fn new(kind: Kind, text: Masked, record: Option<Record>) -> Result<Self> {
        if text.len() < SHORT || !matches!(kind, Kind::ToolCall | Kind::ToolResult | Kind::Injected) {
            return Ok(Self::Plain(text.into()));
        }
        if let Some(Record { generation, offset, bytes }) = record {
            let probe = serde_json::to_vec(&text[..text.floor_char_boundary(PROBE)])?;
            let mut starts = memchr::memmem::find_iter(bytes, &probe[1..probe.len() - 1]).take(16);
            if let Some((start, length)) =
                starts.find_map(|start| Some((start, escaped_length(&bytes[start..], &text)?)))
            {
                let Generation { log, number, .. } = *generation;
                return Ok(Self::InLog { log, generation: number, start: offset + start as u64, length });
            }
        }
        Ok(Self::Packed(compress(text.as_bytes(), &[])?))
    }

    pub fn size(&self) -> usize {
        match self {
            Self::Plain(text) => text.len(),
            Self::Packed(bytes) => bytes.len(),
            Self::InLog { .. } => 0,
        }
    }
}

/// How much of `json` is `text` as the inside of a string. `None` if it starts with anything else.
fn escaped_length(json: &[u8], text: &str) -> Option<usize> {
    let (mut at, mut text) = (0, text.as_bytes());
    loop {
        let rest = &json[at..];
        let plain = memchr::memchr2(b'\\', b'"', rest).unwrap_or(rest.len()).min(text.len());
        (at, text) = (at + plain, text.strip_prefix(&rest[..plain])?);
        let (length, byte) = match json[at..] {
            _ if text.is_empty() => return Some(at),
            [b'\\', b'n', ..] => (2, b'\n'),
            [b'\\', b'r', ..] => (2, b'\r'),
            [b'\\', b't', ..] => (2, b'\t'),
            [b'\\', b'b', ..] => (2, 8),
            [b'\\', byte @ (b'"' | b'\\' | b'/'), ..] => (2, byte),
            [b'\\', b'u', b'0', b'0', high @ b'0'..=b'7', low, ..] => {
                (6, (high - b'0') << 4 | char::from(low).to_digit(16)? as u8)
            }
            _ => return None,
        };
        (at, text) = (at + length, text.strip_prefix(&[byte])?);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_found_only_where_the_log_reads_back_as_it() {
        let text = "é \"a\"\t\\ </b>\u{1b}[0m\r\n";
        for json in [r#"é \"a\"\t\\ </b>\u001b[0m\r\n"#, r#"é \"a\"\t\\ \u003C\/b>\u001B[0m\r\n"#] {
            assert_eq!(serde_json::from_str::<String>(&format!("\"{json}\"")).unwrap(), text);
            assert_eq!(escaped_length(format!("{json}more\"}}").as_bytes(), text), Some(json.len()));
            assert_eq!(escaped_length(&json.as_bytes()[..json.len() - 1], text), None);
        }
        assert_eq!(escaped_length(br#"a","b"#, r#"a","b"#), None);
        assert_eq!(escaped_length(br"a\nb", r"a\nb"), None);
        assert_eq!(escaped_length(b"key=secret", "key=[masked]"), None);
    }
}
