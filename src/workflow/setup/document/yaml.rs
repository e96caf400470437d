//! YAML in block style, edited by lines: a node's members are the lines at its first member's indentation.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value};
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

use super::{Document, Format, is_empty};
use crate::base::error::{Result, bail, ensure, failure};

const DEEPEST: usize = 100;
const INDENT: usize = 2;
/// Comments out an empty value while our lines are below its key: `key: {}` becomes `key: #was {}`, which `remove`
/// undoes. The same goes for `[]`, `null` and `~`.
const SET_ASIDE: &str = "#was ";

pub struct Yaml;

impl Format for Yaml {
    /// Aliases are not followed, so that no file can expand without bound.
    fn parse(&self, text: &str) -> Result<Value> {
        let (mut parser, mut documents) = (Parser::new_from_str(text), Vec::new());
        loop {
            match next(&mut parser)? {
                Event::StreamEnd => break,
                Event::StreamStart | Event::DocumentStart | Event::DocumentEnd => {}
                event => documents.push(node(&mut parser, event, 0)?),
            }
        }
        ensure!(documents.len() <= 1, "it holds more than one YAML document");
        Ok(documents.pop().unwrap_or_default())
    }

    fn add(&self, document: &Document, parent: &[String], name: Option<&str>, value: &Value) -> Option<String> {
        static EMPTY: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^([^#]*?:\s+)(\{|\[|null|~)").unwrap());
        let mut lines = Lines::of(document);
        let holder = lines.find(document, parent)?;
        let (at, indent) = match lines.members(&holder, parent).last() {
            Some(last) => (last.end, lines.indent(last.start)),
            None if parent.is_empty() => (holder.end - usize::from(lines.0.last()?.is_empty()), 0),
            None => {
                let head = &mut lines.0[holder.start];
                *head = EMPTY.replace(head, format!("${{1}}{SET_ASIDE}${{2}}")).into_owned();
                (holder.start + 1, lines.indent(holder.start) + INDENT)
            }
        };
        Some(lines.spliced(at..at, render(name, value, indent)))
    }

    fn replace(&self, document: &Document, path: &[String], value: &Value) -> Option<String> {
        let (lines, (key, parent)) = (Lines::of(document), path.split_last()?);
        let old = lines.find(document, path)?;
        let new = render(document.get(parent).is_object().then_some(key), value, lines.indent(old.start));
        Some(lines.spliced(old, new))
    }

    fn remove(&self, document: &Document, path: &[String]) -> Option<String> {
        let (mut lines, (_, parent)) = (Lines::of(document), path.split_last()?);
        let (old, holder) = (lines.find(document, path)?, lines.find(document, parent)?);
        if document.count(parent) == 1 && !parent.is_empty() {
            lines.0[holder.start] = lines.0[holder.start].replacen(SET_ASIDE, "", 1);
        }
        Some(lines.spliced(old, Vec::new()))
    }
}

struct Lines(Vec<String>);

impl Lines {
    fn of(document: &Document) -> Self {
        Self(document.text.split('\n').map(str::to_owned).collect())
    }

    /// The lines of the node at `path`, from its key or dash on. The parser gives the members in the same order.
    fn find(&self, document: &Document, path: &[String]) -> Option<Range<usize>> {
        let Some((key, parent)) = path.split_last() else { return Some(0..self.0.len()) };
        let position = match document.get(parent) {
            Value::Object(members) => members.keys().position(|name| name == key)?,
            _ => key.parse().ok()?,
        };
        let members = self.members(&self.find(document, parent)?, parent);
        members.get(position).filter(|_| members.len() == document.count(parent)).cloned()
    }

    fn members(&self, node: &Range<usize>, path: &[String]) -> Vec<Range<usize>> {
        let body = node.start + usize::from(!path.is_empty())..node.end;
        let Some(first) = body.clone().find(|&line| self.has_content(line)) else { return Vec::new() };
        // A list's dashes can have the same indentation as its key, so indentation alone does not tell the members.
        let is_start = |&line: &usize| {
            self.has_content(line)
                && self.indent(line) == self.indent(first)
                && self.is_item(line) == self.is_item(first)
        };
        let starts: Vec<_> = body.filter(is_start).collect();
        let limits = starts.iter().skip(1).chain([&node.end]);
        // An indented `#` line stays with its member, since in a block scalar it is text and not a comment.
        let belongs = |&line: &usize| {
            self.has_content(line) || (!self.0[line].trim().is_empty() && self.indent(line) > self.indent(first))
        };
        starts
            .iter()
            .zip(limits)
            .map(|(&start, &limit)| start..(start..limit).rfind(belongs).unwrap_or(start) + 1)
            .collect()
    }

    fn has_content(&self, line: usize) -> bool {
        let line = &self.0[line];
        let is_marker = ["---", "...", "%"].iter().any(|marker| line.starts_with(marker));
        !(is_marker || line.trim().is_empty() || line.trim_start().starts_with('#'))
    }

    fn is_item(&self, line: usize) -> bool {
        self.0[line].split_whitespace().next() == Some("-")
    }

    fn indent(&self, line: usize) -> usize {
        self.0[line].bytes().take_while(|&byte| byte == b' ').count()
    }

    fn spliced(mut self, old: Range<usize>, new: Vec<String>) -> String {
        self.0.splice(old, new);
        self.0.join("\n")
    }
}

/// The lines of a map's member or, without a name, of a list's item. What is not laid out in lines is written as JSON,
/// which YAML reads alike.
fn render(name: Option<&str>, value: &Value, indent: usize) -> Vec<String> {
    let is_plain = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    let label = match name {
        Some(name) if is_plain(name) => format!("{:indent$}{name}:", ""),
        Some(name) => format!("{:indent$}{}:", "", Value::from(name)),
        None => format!("{:indent$}-", ""),
    };
    let mut below: Vec<_> = match value {
        Value::Object(members) if !is_empty(value) => {
            members.iter().flat_map(|(key, member)| render(Some(key), member, indent + INDENT)).collect()
        }
        Value::Array(items) if items.iter().any(Value::is_object) => {
            items.iter().flat_map(|item| render(None, item, indent + INDENT)).collect()
        }
        _ => return vec![format!("{label} {value}")],
    };
    match name {
        Some(_) => below.insert(0, label),
        // The dash takes the place of the first line's indentation: `- key: value`.
        None => below[0].replace_range(..label.len(), &label),
    }
    below
}

fn next(parser: &mut Parser<std::str::Chars>) -> Result<Event> {
    let token =
        parser.next_token().map_err(|error| failure!("line {} is not YAML: {}", error.marker().line(), error.info()));
    Ok(token?.0)
}

fn node(parser: &mut Parser<std::str::Chars>, first: Event, depth: usize) -> Result<Value> {
    ensure!(depth < DEEPEST, "it is nested more than {DEEPEST} deep");
    let is_map = match first {
        Event::Scalar(text, TScalarStyle::Plain, ..) => return Ok(plain(text)),
        Event::Scalar(text, ..) => return Ok(text.into()),
        Event::Alias(anchor) => return Ok(format!("*{anchor}").into()),
        Event::MappingStart(..) => true,
        Event::SequenceStart(..) => false,
        _ => bail!("it ends too early"),
    };
    let mut items = Vec::new();
    loop {
        match next(parser)? {
            Event::MappingEnd | Event::SequenceEnd => break,
            event => items.push(node(parser, event, depth + 1)?),
        }
    }
    if !is_map {
        return Ok(items.into());
    }
    let (mut members, mut items) = (Map::new(), items.into_iter());
    while let Some((key, value)) = items.next().zip(items.next()) {
        members.insert(key.as_str().map_or_else(|| key.to_string(), str::to_owned), value);
    }
    Ok(members.into())
}

/// A scalar without quotes. Rewriting our entry keeps what a person added to it, so `5` must not turn into `"5"`.
fn plain(text: String) -> Value {
    match text.as_str() {
        "" | "~" => Value::Null,
        _ => serde_json::from_str(&text).unwrap_or(Value::String(text)),
    }
}
