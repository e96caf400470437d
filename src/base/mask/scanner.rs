//! Finds where the built-in rules match in a text.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use regex::bytes::{Regex, RegexBuilder};

use super::rules::RULES;
use super::triggers::Triggers;

/// What stands in place of a secret.
pub const MASK: &str = "[masked]";

/// If a rule fails at the start of an unbroken run longer than this, it is not tried again within the run. Text made of
/// triggers would otherwise take quadratic time.
const LONG_RUN: usize = 256;

/// One pass finds the rules' triggers, and a rule's pattern runs only where its trigger is.
struct Scanner {
    triggers: Triggers,
    patterns: Vec<OnceLock<Regex>>,
}

static SCANNER: LazyLock<Scanner> =
    LazyLock::new(|| Scanner { triggers: Triggers::new(), patterns: RULES.iter().map(|_| OnceLock::new()).collect() });

pub fn secrets(text: &str) -> Vec<Range<usize>> {
    SCANNER.secrets(text)
}

impl Scanner {
    fn secrets(&self, text: &str) -> Vec<Range<usize>> {
        let mut secrets: Vec<Range<usize>> = Vec::new();
        let mut resumes_at = [0; RULES.len()];
        let triggers = self.triggers.find(text.as_bytes());
        for (start, n) in triggers.flat_map(|(start, rules)| rules.iter().map(move |rule| (start, *rule))) {
            let is_covered = start < resumes_at[n] || secrets.last().is_some_and(|last| start < last.end);
            if is_covered || (RULES[n].starts_word && ends_within_word(&text.as_bytes()[..start])) {
                continue;
            }
            if let Some(secret) = self.secret_at(text, start, n) {
                secrets.push(secret);
                continue;
            }
            let parts_values = |byte: &u8| byte.is_ascii_whitespace() || b"\"'`\\,;&".contains(byte);
            let run = text.as_bytes()[start..].iter().take_while(|byte| !parts_values(byte)).count();
            if run > LONG_RUN {
                resumes_at[n] = start + run;
            }
        }
        secrets
    }

    fn secret_at(&self, text: &str, start: usize, n: usize) -> Option<Range<usize>> {
        let pattern = self.patterns[n].get_or_init(|| {
            RegexBuilder::new(&format!("^(?:{})", RULES[n].pattern)).unicode(false).build().expect("rules are tested")
        });
        let rest = &text.as_bytes()[start..];
        let found = pattern.is_match(rest).then(|| pattern.captures(rest))??;
        let secret = found.iter().flatten().last()?;
        let secret = text.floor_char_boundary(start + secret.start())..text.ceil_char_boundary(start + secret.end());
        let value = &text[secret.clone()];
        (value != MASK && (RULES[n].confirm)(&text[start..secret.start], value)).then_some(secret)
    }
}

/// Whether `text` ends in the middle of a word. An escape separates words even though it ends in a letter or a digit:
/// `\n` in printed JSON, `%3D` in a URL, or a colour code.
fn ends_within_word(text: &[u8]) -> bool {
    match text {
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', b'0'..=b'7', _] | [.., b'0'..=b'9' | b'[', b'm'] => false,
        _ => text.last().is_some_and(u8::is_ascii_alphanumeric),
    }
}
