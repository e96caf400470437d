//! Masks secrets. It runs on every text before that is cut, indexed or derived from.

mod judge;
mod rules;
mod triggers;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use regex::bytes::{Regex, RegexBuilder};
use rules::RULES;
use triggers::Triggers;

use crate::config::Pattern;

const MASK: &str = "[masked]";

/// A rule that fails at the start of a longer run without a break is not tried again within it. Text made of
/// triggers would otherwise take quadratic time.
const LONG_RUN: usize = 256;

/// One pass finds the rules' triggers, and a rule's pattern runs only where its trigger is.
struct Scanner {
    triggers: Triggers,
    patterns: Vec<OnceLock<Regex>>,
}

static SCANNER: LazyLock<Scanner> =
    LazyLock::new(|| Scanner { triggers: Triggers::new(), patterns: RULES.iter().map(|_| OnceLock::new()).collect() });

impl Scanner {
    fn secrets(&self, text: &str) -> Vec<Range<usize>> {
        let mut secrets: Vec<Range<usize>> = Vec::new();
        let mut resumes_at = [0; RULES.len()];
        for (start, n) in self.triggers.find(text.as_bytes()) {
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

/// An escape parts words although it ends in a letter or a digit: `\n` in printed JSON, `%3D` in a URL, a colour.
fn ends_within_word(text: &[u8]) -> bool {
    match text {
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', b'0'..=b'7', _] | [.., b'0'..=b'9' | b'[', b'm'] => false,
        _ => text.last().is_some_and(u8::is_ascii_alphanumeric),
    }
}

#[derive(Clone, Default)]
pub struct Masker {
    extra: Vec<Pattern>,
}

impl Masker {
    pub fn new(extra: &[Pattern]) -> Self {
        Self { extra: extra.to_vec() }
    }

    pub fn mask<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let mut secrets = SCANNER.secrets(text);
        secrets.extend(self.extra.iter().flat_map(|pattern| pattern.0.find_iter(text).map(|found| found.range())));
        // A person's pattern may match nothing at all, and that everywhere.
        secrets.retain(|secret| !secret.is_empty());
        if secrets.is_empty() {
            return Cow::Borrowed(text);
        }
        secrets.sort_by_key(|secret| secret.start);
        let (mut masked, mut done) = (String::with_capacity(text.len()), 0);
        for secret in secrets {
            if secret.start >= done {
                masked.extend([&text[done..secret.start], MASK]);
            }
            done = done.max(secret.end);
        }
        Cow::Owned(masked + &text[done..])
    }

    pub fn mask_in_place(&self, text: &mut String) {
        if let Cow::Owned(masked) = self.mask(text) {
            *text = masked;
        }
    }

    /// Masks every string in `value`.
    pub fn mask_json(&self, value: &mut serde_json::Value) {
        match value {
            serde_json::Value::String(text) => self.mask_in_place(text),
            serde_json::Value::Array(items) => items.iter_mut().for_each(|item| self.mask_json(item)),
            serde_json::Value::Object(fields) => fields.values_mut().for_each(|field| self.mask_json(field)),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A sample's `§N` stands for N random-looking characters, so that no credential's likeness is in the source.
    fn expand(sample: &str) -> (String, String) {
        let (before, rest) = sample.split_once('§').expect("a sample holds a secret");
        let digits = rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len());
        let body: String = "7B4C2F3DA5E6".chars().cycle().take(rest[..digits].parse().unwrap()).collect();
        (format!("{before}{body}{}", &rest[digits..]), body)
    }

    #[test]
    fn each_rule_masks_its_samples_alone_and_in_prose() {
        let masker = Masker::default();
        for (text, body) in RULES.iter().flat_map(|rule| rule.masks).map(|sample| expand(sample)) {
            assert!(!masker.mask(&text).contains(&body), "{text}");
            let masked = masker.mask(&format!("déjà before {text} after")).into_owned();
            assert!(
                masked.starts_with("déjà before ") && masked.ends_with(" after") && !masked.contains(&body),
                "{masked}"
            );
            assert_eq!(masker.mask(&masked), masked, "masking twice changes nothing");
        }
    }

    #[test]
    fn an_escape_before_a_token_does_not_hide_it() {
        for before in [r"a\n", "t%3D", "\x1b[32m", "密钥"] {
            let (text, _) = expand(&format!("{before}ghp_§36"));
            assert_eq!(Masker::default().mask(&text), format!("{before}{MASK}"));
        }
    }

    #[test]
    fn look_alikes_are_spared() {
        for text in RULES.iter().flat_map(|rule| rule.spares) {
            assert_eq!(Masker::default().mask(text), *text);
        }
    }

    #[test]
    fn a_persons_own_patterns_count_too() {
        let masker = Masker::new(&[Pattern(regex::Regex::new("(ACME-[0-9]+)?").unwrap())]);
        assert_eq!(masker.mask("use ACME-1234 here"), "use [masked] here");
    }
}
