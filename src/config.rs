//! `config.toml`, which is optional and typed by people.

use std::io::ErrorKind;
use std::ops::Range;
use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Result, anyhow};
use regex::Regex;
use serde::{Deserialize, Deserializer, de};
use toml_edit::{Document, Item, TableLike};

use crate::context::SMALLEST_BUDGET;

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// More home directories to read logs from.
    pub homes: Vec<String>,
    pub disabled_tools: Vec<ToolId>,
    /// Folders whose sessions are neither archived nor shown.
    pub exclude: Vec<String>,
    /// Groups of folders that each count as one project.
    pub same_project: Vec<Vec<String>>,
    pub secret_patterns: Vec<Pattern>,
    /// This machine's name, in place of its host name.
    pub machine: Option<String>,
    /// The folder or `s3://` address that `push` and `pull` use.
    pub remote: Option<String>,
    /// What the session-start hook supplies. The last entry that fits a project counts.
    pub inject: Vec<Injection>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Injection {
    /// A folder of the project; without one, every project.
    pub project: Option<String>,
    pub enabled: Option<bool>,
    /// In bytes. With 0, nothing is supplied.
    #[serde(default, deserialize_with = "budget")]
    pub budget: Option<usize>,
}

fn budget<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<usize>, D::Error> {
    match usize::deserialize(deserializer)? {
        1..SMALLEST_BUDGET => Err(de::Error::custom(format!("a context needs at least {SMALLEST_BUDGET} bytes"))),
        bytes => Ok(Some(bytes)),
    }
}

/// The id of a supported tool. People may also give the name of its command, such as `claude`.
#[derive(Clone, Copy, Debug)]
pub struct ToolId(pub &'static str);

impl FromStr for ToolId {
    type Err = anyhow::Error;

    fn from_str(given: &str) -> Result<Self> {
        let ids = || adapters::ALL.iter().map(|adapter| adapter.id());
        let is_given = |name: &str| name.eq_ignore_ascii_case(given.trim());
        let found =
            adapters::ALL.iter().find(|adapter| is_given(adapter.id()) || is_given(adapter.client().program.name));
        let found = found.map(|adapter| Self(adapter.id()));
        found.ok_or_else(|| anyhow!("unknown tool {given:?}; the tools are {}", ids().collect::<Vec<_>>().join(", ")))
    }
}

impl<'de> Deserialize<'de> for ToolId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Parsing(Self::from_str))
    }
}

#[derive(Clone)]
pub struct Pattern(pub Regex);

impl Pattern {
    fn new(pattern: &str) -> Result<Self> {
        let regex = Regex::new(pattern).map_err(|error| {
            let error = error.to_string();
            anyhow!("not a regular expression: {}", error.rsplit("error: ").next().unwrap_or_default())
        })?;
        anyhow::ensure!(!regex.is_match(""), "{pattern:?} matches empty text; make it require a character");
        Ok(Self(regex))
    }
}

impl<'de> Deserialize<'de> for Pattern {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Parsing(Self::new))
    }
}

/// Parses a string while it is being read, so that a mistake has the string's line and not its list's.
struct Parsing<T>(fn(&str) -> Result<T>);

impl<T> de::Visitor<'_> for Parsing<T> {
    type Value = T;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        self.0(text).map_err(E::custom)
    }
}

impl Config {
    pub fn read(path: &Path) -> Result<Self> {
        match std::fs::read_to_string(path) {
            Ok(text) => Self::parse(&text).with_context(|| path.display().to_string()),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(Self::default()),
            Err(error) => Err(error).with_context(|| format!("cannot read {} as UTF-8 text", path.display())),
        }
    }

    fn parse(text: &str) -> Result<Self> {
        let mut text = text.trim_start_matches('\u{feff}').to_owned();
        let document =
            Document::parse(text.clone()).map_err(|error| located(&text, &[], error.span(), error.message()))?;
        let mut keys = Vec::new();
        collect_keys(document.as_table(), &mut keys);
        for key in &keys {
            text.replace_range(key.clone(), &text[key.clone()].to_ascii_lowercase().replace('-', "_"));
        }
        let config: Self =
            toml_edit::de::from_str(&text).map_err(|error| located(&text, &keys, error.span(), error.message()))?;
        // It would name another folder in each working directory.
        if let Some(folder) = config.folders().find(|folder| is_relative(folder)) {
            let start = ['"', '\''].iter().find_map(|quote| text.find(&format!("{quote}{folder}{quote}")));
            let message = format!("{folder:?} is a relative path; write it in full, or start it with ~/");
            return Err(located(&text, &keys, start.map(|start| start..start), &message));
        }
        Ok(config)
    }

    fn folders(&self) -> impl Iterator<Item = &String> {
        let injected = self.inject.iter().flat_map(|entry| &entry.project);
        self.homes.iter().chain(&self.exclude).chain(self.same_project.iter().flatten()).chain(injected)
    }
}

/// By the rules of any system, as logs may come from another.
fn is_relative(folder: &str) -> bool {
    !matches!(folder.as_bytes(), [b'/' | b'\\', ..] | [b'~'] | [b'~', b'/' | b'\\', ..] | [_, b':', ..])
}

fn collect_keys(table: &dyn TableLike, keys: &mut Vec<Range<usize>>) {
    for (name, item) in table.iter() {
        keys.extend(table.key(name).and_then(|key| key.span()));
        match item {
            Item::ArrayOfTables(tables) => tables.iter().for_each(|table| collect_keys(table, keys)),
            _ => item.as_table_like().into_iter().for_each(|table| collect_keys(table, keys)),
        }
    }
}

/// Names the mistake's line and key, and for an unknown key the nearest known one.
fn located(text: &str, keys: &[Range<usize>], span: Option<Range<usize>>, message: &str) -> anyhow::Error {
    let start = span.map_or(0, |span| span.start.min(text.len()));
    let line = 1 + text.as_bytes()[..start].iter().filter(|&&byte| byte == b'\n').count();
    if let Some(names) = message.strip_prefix("unknown field ") {
        let mut quoted = names.split('`').skip(1).step_by(2);
        let given = quoted.next().unwrap_or_default();
        let nearest = quoted.max_by(|a, b| strsim::jaro_winkler(given, a).total_cmp(&strsim::jaro_winkler(given, b)));
        return anyhow!("line {line}: unknown key `{given}`; did you mean `{}`?", nearest.unwrap_or_default());
    }
    let written = text.lines().nth(line - 1).unwrap_or_default().trim();
    if written.starts_with("[inject]") {
        return anyhow!("line {line}: write `[[inject]]`, with two pairs of brackets");
    }
    let before = keys.iter().filter(|key| key.start <= start).max_by_key(|key| key.start).map(|key| &text[key.clone()]);
    let key = before.or_else(|| written.split_once('=').map(|(key, _)| key.trim()));
    let message = message.replace("a sequence", "a list in brackets").replace("usize", "a whole number without quotes");
    anyhow!("line {line}{}: {}", key.map(|key| format!(", `{key}`")).unwrap_or_default(), message.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error(text: &str) -> String {
        Config::parse(text).err().expect("a mistake").to_string()
    }

    #[test]
    fn a_file_as_people_save_it_reads_like_a_clean_one() {
        let config =
            Config::parse("\u{feff}\r\n# mine\r\nDisabled-Tools = [\"Claude\"]\r\n\r\nHOMES = ['/Backup']").unwrap();
        assert_eq!((config.disabled_tools[0].0, config.homes[0].as_str()), ("claude-code", "/Backup"));
    }

    #[test]
    fn a_mistake_names_its_line_and_key() {
        assert_eq!(error("homes = []\nexcludes = []"), "line 2: unknown key `excludes`; did you mean `exclude`?");
        assert!(error("\nhomes = 'x'").starts_with("line 2, `homes`: invalid type"));
        assert!(error("secret_patterns = [\n'(']").starts_with("line 2, `secret_patterns`: not a regular expression"));
        assert!(error("disabled_tools = ['vim']").contains("`disabled_tools`: unknown tool \"vim\""));
        assert!(
            error("homes = []\nexclude = ['$HOME/x']").starts_with("line 2, `exclude`: \"$HOME/x\" is a relative path")
        );
        assert!(error("[inject]\nenabled = false").starts_with("line 1: write `[[inject]]`"));
        assert_eq!(error("[[inject]]\nbudget = 30"), "line 2, `budget`: a context needs at least 500 bytes");
        assert!(error("homes = [oops]").starts_with("line 1, `homes`"));
    }
}
