//! `config.toml`, which is optional and typed by people.

use std::io::ErrorKind;
use std::ops::Range;
use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Result, anyhow};
use regex::Regex;
use serde::Deserialize;
use toml_edit::{Document, Item, TableLike};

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
    /// In bytes.
    pub budget: Option<usize>,
}

/// The id of a supported tool.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String", bound = "")]
pub struct ToolId(#[serde(skip)] pub &'static str);

impl FromStr for ToolId {
    type Err = anyhow::Error;

    fn from_str(given: &str) -> Result<Self> {
        let ids = || adapters::ALL.iter().map(|adapter| adapter.id());
        let found = ids().find(|id| id.eq_ignore_ascii_case(given.trim())).map(Self);
        found.ok_or_else(|| anyhow!("unknown tool {given:?}; the tools are {}", ids().collect::<Vec<_>>().join(", ")))
    }
}

impl TryFrom<String> for ToolId {
    type Error = anyhow::Error;

    fn try_from(given: String) -> Result<Self> {
        given.parse()
    }
}

#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern(pub Regex);

impl TryFrom<String> for Pattern {
    type Error = anyhow::Error;

    fn try_from(pattern: String) -> Result<Self> {
        let regex = Regex::new(&pattern).map_err(|error| {
            let error = error.to_string();
            anyhow!("not a regular expression: {}", error.rsplit("error: ").next().unwrap_or_default())
        })?;
        anyhow::ensure!(!regex.is_match(""), "{pattern:?} matches empty text; make it require a character");
        Ok(Self(regex))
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
        toml_edit::de::from_str(&text).map_err(|error| located(&text, &keys, error.span(), error.message()))
    }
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
    let before = keys.iter().filter(|key| key.start <= start).max_by_key(|key| key.start).map(|key| &text[key.clone()]);
    let key = before.or_else(|| text.lines().nth(line - 1)?.split_once('=').map(|(key, _)| key.trim()));
    let message = message.replace("a sequence", "a list in brackets");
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
            Config::parse("\u{feff}\r\n# mine\r\nDisabled-Tools = [\"Codex\"]\r\n\r\nHOMES = ['/Backup']").unwrap();
        assert_eq!((config.disabled_tools[0].0, config.homes[0].as_str()), ("codex", "/Backup"));
    }

    #[test]
    fn a_mistake_names_its_line_and_key() {
        assert_eq!(error("homes = []\nexcludes = []"), "line 2: unknown key `excludes`; did you mean `exclude`?");
        assert!(error("\nhomes = 'x'").starts_with("line 2, `homes`: invalid type"));
        assert!(error("secret_patterns = [\n'(']").starts_with("line 2, `secret_patterns`: not a regular expression"));
        assert!(error("disabled_tools = ['vim']").contains("`disabled_tools`: unknown tool \"vim\""));
        assert!(error("homes = [oops]").starts_with("line 1, `homes`"));
    }
}
