//! Makes text safe to store and to show: it is cleaned first, and then its secrets are masked. In the other order, a
//! colour code inside a secret would hide it from the rules, and cleaning would then join it up.

mod judge;
mod message;
mod rules;
mod scanner;
mod triggers;

use std::borrow::Cow;
use std::fmt;
use std::ops::{Deref, Range};

pub use message::MaskedMessage;
use scanner::MASK;
use schemars::JsonSchema;
use serde::Serialize;

use super::text;

/// Text that has been cleaned and masked. Only a `Masker` makes one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[schemars(inline, description = "")]
pub struct Masked(String);

impl Masked {
    /// Cuts it to at most `characters`, and tells whether it was longer.
    pub fn truncate(&mut self, characters: usize) -> bool {
        self.0.char_indices().nth(characters).map(|(end, _)| end).inspect(|end| self.0.truncate(*end)).is_some()
    }
}

impl Deref for Masked {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Masked {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl From<Masked> for String {
    fn from(masked: Masked) -> Self {
        masked.0
    }
}

/// A regular expression from `secret_patterns` in `config.toml`.
#[derive(Clone)]
pub struct Pattern(pub regex::Regex);

impl Pattern {
    pub fn new(pattern: &str) -> crate::base::error::Result<Self> {
        let regex = regex::Regex::new(pattern).map_err(|error| {
            let error = error.to_string();
            crate::base::error::failure!(
                "not a regular expression: {}",
                error.lines().last().unwrap_or_default().trim_start_matches("error: ")
            )
        })?;
        crate::base::error::ensure!(!regex.is_match(""), "{pattern:?} matches empty text; make it require a character");
        Ok(Self(regex))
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

    pub fn mask(&self, text: impl Into<String>) -> Masked {
        let mut text = text.into();
        self.mask_in_place(&mut text);
        Masked(text)
    }

    /// Like `mask`, for a field that must stay a plain `String`.
    pub fn mask_in_place(&self, text: &mut String) {
        let Cow::Owned(mut clean) = text::printable(text) else { return replace(text, self.secrets(text)) };
        // Cleaning can also hide a secret, by joining it to the preceding word. So the original text is searched too.
        let before_cleaning = self.secrets(text).into_iter().map(|secret| text::printable(&text[secret]));
        let mut secrets = self.secrets(&clean);
        let mut searched = 0;
        for value in before_cleaning {
            if let Some(start) = clean[searched..].find(&*value).map(|start| searched + start) {
                secrets.push(start..start + value.len());
                searched = start;
            }
        }
        replace(&mut clean, secrets);
        *text = clean;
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

    fn secrets(&self, text: &str) -> Vec<Range<usize>> {
        let mut secrets = scanner::secrets(text);
        secrets.extend(self.extra.iter().flat_map(|pattern| pattern.0.find_iter(text).map(|found| found.range())));
        secrets
    }
}

fn replace(text: &mut String, mut secrets: Vec<Range<usize>>) {
    // A person's pattern may match the empty string, at every position.
    secrets.retain(|secret| !secret.is_empty());
    if secrets.is_empty() {
        return;
    }
    secrets.sort_by_key(|secret| secret.start);
    let (mut masked, mut done) = (String::with_capacity(text.len()), 0);
    for secret in secrets {
        if secret.start >= done {
            masked.extend([&text[done..secret.start], MASK]);
        }
        done = done.max(secret.end);
    }
    *text = masked + &text[done..];
}

/// Masks the text of derived rows as it is read. That text was masked when it was derived, so this does nothing unless
/// the rules have changed since, as with a new entry in `secret_patterns`.
#[derive(Clone, Default)]
pub struct RowMasker {
    newer_rules: Option<Masker>,
}

impl RowMasker {
    pub fn new(newer_rules: Option<Masker>) -> Self {
        Self { newer_rules }
    }

    pub fn text(&self, mut stored: String) -> Masked {
        self.newer_rules.iter().for_each(|masker| masker.mask_in_place(&mut stored));
        Masked(stored)
    }

    /// Masks a title or a quote. It may have been truncated in the middle of a secret, which no rule would then match,
    /// so under newer rules the word before the `…` is dropped.
    pub fn excerpt(&self, stored: String) -> Masked {
        let Masked(mut text) = self.text(stored);
        if self.newer_rules.is_some() && text.ends_with('…') {
            text.replace_range(
                text.trim_end_matches(|c: char| c == '…' || c.is_ascii_graphic()).trim_end().len()..,
                "…",
            );
        }
        Masked(text)
    }

    pub fn json(&self, stored: &mut serde_json::Value) {
        self.newer_rules.iter().for_each(|masker| masker.mask_json(stored));
    }
}

#[cfg(test)]
mod tests {
    use super::rules::RULES;
    use super::*;

    /// Expands a sample's `§N` to N random-looking characters. This keeps anything like a credential out of the source.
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
            let masked = masker.mask(format!("déjà before {text} after"));
            assert!(
                masked.starts_with("déjà before ") && masked.ends_with(" after") && !masked.contains(&body),
                "{masked}"
            );
            assert_eq!(masker.mask(&*masked), masked, "masking twice changes nothing");
        }
    }

    #[test]
    fn an_escape_before_a_token_does_not_hide_it() {
        for before in [r"a\n", "t%3D", "密钥"] {
            let (text, _) = expand(&format!("{before}ghp_§36"));
            assert_eq!(*Masker::default().mask(&text), format!("{before}{MASK}"));
        }
    }

    #[test]
    fn nothing_that_cleaning_removes_hides_a_secret_wherever_it_stands() {
        for (text, body) in ["x ghp_§36", "API_KEY=§32", r#"{"password": "§16"}"#].map(expand) {
            for hidden in ["\x1b[01;31m\x1b[K", "\x1b[m", "\x1b]8;;\x07", "\u{200b}", "\u{0}", "\u{202e}"] {
                for at in 0..=text.len() {
                    let masked = Masker::default().mask([&text[..at], hidden, &text[at..]].concat());
                    assert!(masked.contains(MASK) && !masked.contains(&body[4..10]), "{hidden:?} at {at}: {masked}");
                }
            }
        }
        let (joined, _) = expand("token\x1b[32mghp_§36");
        assert_eq!(&*Masker::default().mask(joined), "token[masked]");
    }

    #[test]
    fn a_cut_off_secret_leaves_an_old_excerpt() {
        let masker = Masker::new(&[Pattern::new("acme_[0-9]{12}").unwrap()]);
        assert_eq!(&*RowMasker::new(Some(masker)).excerpt("Deploy with acme_12345…".into()), "Deploy with…");
    }

    #[test]
    fn look_alikes_are_spared() {
        for text in RULES.iter().flat_map(|rule| rule.spares) {
            assert_eq!(&*Masker::default().mask(*text), *text);
        }
    }

    #[test]
    fn a_persons_own_patterns_count_too() {
        let masker = Masker::new(&[Pattern(regex::Regex::new("(ACME-[0-9]+)?").unwrap())]);
        assert_eq!(&*masker.mask("use ACME-1234 here"), "use [masked] here");
    }
}
