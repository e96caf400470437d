//! `config.toml`, which is optional and typed by people.

mod curate;
pub mod rates;

use std::io::ErrorKind;
use std::path::Path;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, de};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::base::error::{Context, Error, Result, bail, ensure, failure};
use crate::base::mask::Pattern;
use crate::base::text;

/// The fewest bytes that a context can be cut to.
pub const SMALLEST_BUDGET: usize = 500;

const KEYS: &[&str] = &[
    "homes",
    "disabled_tools",
    "exclude",
    "same_project",
    "secret_patterns",
    "machine",
    "remote",
    "inject",
    "chat_platforms",
    "curate",
    "prices",
];
const INJECTION_KEYS: &[&str] = &["project", "enabled", "budget"];

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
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
    /// What the session-start hook supplies. The last entry that matches a project wins.
    pub inject: Vec<Injection>,
    /// The chat services, such as `telegram`, through which a tool may be given the archive.
    pub chat_platforms: Vec<String>,
    pub curate: curate::Curate,
    /// Rates that go before the built-in ones.
    pub prices: Vec<rates::Rate>,
}

#[derive(Clone, Deserialize)]
pub struct Injection {
    /// A folder of the project; without one, every project.
    pub project: Option<String>,
    pub enabled: Option<bool>,
    /// In bytes. With 0, nothing is supplied.
    #[serde(default, deserialize_with = "budget")]
    pub budget: Option<usize>,
}

fn budget<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<usize>, D::Error> {
    let not_a_size = |_| de::Error::custom("expected a number of bytes, without quotes");
    match usize::deserialize(deserializer).map_err(not_a_size)? {
        1..SMALLEST_BUDGET => Err(de::Error::custom(format!("a context needs at least {SMALLEST_BUDGET} bytes"))),
        bytes => Ok(Some(bytes)),
    }
}

/// The id of a supported tool. People may also give the name of its command, such as `claude`.
#[derive(Clone, Copy, Debug)]
pub struct ToolId(pub &'static str);

impl FromStr for ToolId {
    type Err = crate::base::error::Error;

    fn from_str(given: &str) -> Result<Self> {
        let ids = || adapters::ALL.iter().map(|adapter| adapter.id());
        let is_given = |name: &str| name.eq_ignore_ascii_case(given.trim());
        let found =
            adapters::ALL.iter().find(|adapter| is_given(adapter.id()) || is_given(adapter.client().program.name));
        let found = found.map(|adapter| Self(adapter.id()));
        found.ok_or_else(|| {
            Error::invalid(
                "tool",
                format!("unknown tool {given:?}; the tools are {}", ids().collect::<Vec<_>>().join(", ")),
            )
        })
    }
}

impl<'de> Deserialize<'de> for ToolId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Parsing(Self::from_str))
    }
}

impl<'de> Deserialize<'de> for Pattern {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Parsing(Self::new))
    }
}

/// Parses a string inside the deserializer, so that an error points at the string's line and not at its list's.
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
        match adapters::read_text(path) {
            Ok(text) => Self::parse(text::without_bom(&text)).with_context(|| path.display().to_string()),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(Self::default()),
            Err(error) => Err(error).with_context(|| format!("cannot read {} as UTF-8 text", path.display())),
        }
    }

    fn parse(text: &str) -> Result<Self> {
        let mistake =
            |error: toml::de::Error| located(text, error.span().map_or(0, |span| span.start), error.message());
        let mut table = DeTable::parse(text).map_err(mistake)?;
        fold_keys(table.get_mut(), KEYS, text)?;
        let config = Self::deserialize(toml::de::Deserializer::from(table)).map_err(mistake)?;
        ensure!(
            config.prices.iter().all(|rate| !rate.model.trim().is_empty()),
            "each entry of `[[prices]]` needs a `model`"
        );
        // A relative path would name a different folder in each working directory.
        if let Some(folder) = config.folders().find(|folder| is_relative(folder)) {
            let start = ['"', '\''].iter().find_map(|quote| text.find(&format!("{quote}{folder}{quote}")));
            let message = format!("{folder:?} is a relative path; write it in full, or start it with ~/");
            return Err(located(text, start.unwrap_or(0), &message));
        }
        Ok(config)
    }

    fn folders(&self) -> impl Iterator<Item = &String> {
        let injected = self.inject.iter().flat_map(|entry| &entry.project);
        self.homes.iter().chain(&self.exclude).chain(self.same_project.iter().flatten()).chain(injected)
    }
}

/// Accepts both Unix and Windows absolute paths, as logs may come from another system.
fn is_relative(folder: &str) -> bool {
    !matches!(folder.as_bytes(), [b'/' | b'\\', ..] | [b'~'] | [b'~', b'/' | b'\\', ..] | [_, b':', ..])
}

/// Lets people write a key in any letter case and with `-` for `_`, and refuses one that is not `known`.
fn fold_keys(table: &mut DeTable, known: &[&'static str], text: &str) -> Result<()> {
    for (key, mut value) in std::mem::take(table) {
        let (given, line) = (key.get_ref().to_ascii_lowercase().replace('-', "_"), line_of(text, key.span().start));
        let similarity = |name: &str| strsim::jaro_winkler(&given, name);
        let nearest = known.iter().copied().max_by(|a, b| similarity(a).total_cmp(&similarity(b))).unwrap_or_default();
        ensure!(nearest == given, "line {line}: unknown key `{given}`; did you mean `{nearest}`?");
        let keys_of_entries = match nearest {
            "inject" => Some(INJECTION_KEYS),
            "prices" => Some(rates::KEYS),
            _ => None,
        };
        match (value.get_mut(), keys_of_entries) {
            (DeValue::Table(_), Some(_)) => bail!("line {line}: write `[[{nearest}]]`, with two pairs of brackets"),
            (DeValue::Table(table), _) if nearest == "curate" => fold_keys(table, curate::KEYS, text)?,
            (DeValue::Array(items), Some(keys)) => {
                for item in items.iter_mut() {
                    if let DeValue::Table(entry) = item.get_mut() {
                        fold_keys(entry, keys, text)?;
                    }
                }
            }
            _ => {}
        }
        let is_first = table.insert(Spanned::new(key.span(), nearest.into()), value).is_none();
        ensure!(is_first, "line {line}: `{nearest}` is set twice; keep one");
    }
    Ok(())
}

fn line_of(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

/// Prefixes an error message with its line and the key that it is under.
fn located(text: &str, offset: usize, message: &str) -> Error {
    let line = line_of(text, offset);
    let key = text.lines().take(line).filter_map(|line| Some(line.split_once('=')?.0.trim())).last();
    failure!("line {line}{}: {}", key.map(|key| format!(", `{key}`")).unwrap_or_default(), message.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error(text: &str) -> String {
        Config::parse(text).err().expect("a mistake").to_string()
    }

    #[test]
    fn a_file_as_people_save_it_reads_like_a_clean_one() {
        let config = Config::parse("\r\n# mine\r\nDisabled-Tools = [\"Claude\"]\r\n\r\nHOMES = ['/Backup']").unwrap();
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
