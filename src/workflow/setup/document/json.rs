//! JSON, with comments and trailing commas. The parser's own editor reflows the lines around a change, and so could
//! not undo it.

use std::ops::Range;

use jsonc_parser::common::Ranged;
use jsonc_parser::errors::ParseError;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions, ParseResult, Scanner, ScannerOptions, ast, parse_to_ast};
use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{PrettyFormatter, Serializer};

use super::{Document, Format};
use crate::base::error::{Result, failure};

const DIALECT: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};
const USUAL_INDENT: &str = "  ";
/// The empty object that is put first in a file that has no value yet.
const ROOT: &str = "{}\n";

pub struct Json;

impl Format for Json {
    fn parse(&self, text: &str) -> Result<Value> {
        let parsed =
            tree(text).map_err(|error| failure!("line {} is not JSON: {}", error.line_display(), error.kind()))?;
        Ok(parsed.value.map(Value::from).unwrap_or_default())
    }

    fn add(&self, document: &Document, parent: &[String], name: Option<&str>, value: &Value) -> Option<String> {
        let mut text =
            if document.value.is_null() { format!("{ROOT}{}", document.text) } else { document.text.clone() };
        let holder = Holder::at(&text, parent)?;
        let inside = &text[holder.inside.clone()];
        let outer = indent_at(&text, holder.inside.start - 1);
        let indent = format!("{outer}{}", indent_unit(&text));
        let label = name.map(|name| format!("{}: ", Value::from(name))).unwrap_or_default();
        let own_line = format!("\n{indent}{label}{}", pretty(value, &indent, indent_unit(&text))?);
        let mut new = match inside {
            _ if !inside.is_empty() && !inside.contains('\n') => format!(" {label}{value}"),
            _ if inside.trim().is_empty() => format!("{own_line}\n{outer}"),
            _ => own_line,
        };
        let last = holder.members.last();
        new.extend(last.and_then(|last| last.comma).map(|_| ','));
        text.insert_str(holder.inside.start + inside.trim_end().len(), &new);
        if let Some(last) = last.filter(|last| last.comma.is_none()) {
            text.insert(last.whole.end, ',');
        }
        Some(text)
    }

    fn replace(&self, document: &Document, path: &[String], value: &Value) -> Option<String> {
        let (text, (key, parent)) = (&document.text, path.split_last()?);
        let holder = Holder::at(text, parent)?;
        let old = holder.members[holder.position(key)?].value.clone();
        let new = match text[old.clone()].contains('\n') {
            true => pretty(value, indent_at(text, old.start), indent_unit(text))?,
            false => value.to_string(),
        };
        Some(format!("{}{new}{}", &text[..old.start], &text[old.end..]))
    }

    fn remove(&self, document: &Document, path: &[String]) -> Option<String> {
        let (text, (key, parent)) = (&document.text, path.split_last()?);
        let holder = Holder::at(text, parent)?;
        let position = holder.position(key)?;
        let member = &holder.members[position];
        let (before, after) = (text[..member.whole.start].trim_end(), &text[member.whole.end..]);
        let mut cut = before.len()..member.whole.end;
        if before.len() == holder.inside.start && after.trim_start().len() == text.len() - holder.inside.end {
            let closing = format!("\n{}", indent_at(text, holder.inside.start - 1));
            cut.end += if after.starts_with(&closing) { closing.len() } else { 0 };
        } else if ends_in_line_comment(&before[member.previous_end..])
            && text[cut.start..member.whole.start].contains('\n')
            && !after.trim_start_matches(',').trim_start_matches([' ', '\t']).starts_with('\n')
        {
            // What follows on our line must not end up in the comment above.
            cut.start = member.whole.start;
        }
        let comma = member.comma.or_else(|| holder.members[..position].last()?.comma);
        let mut cuts: Vec<_> = comma.map(|comma| comma..comma + 1).into_iter().chain([cut]).collect();
        cuts.sort_by_key(|cut| std::cmp::Reverse(cut.start));
        let mut text = text.clone();
        cuts.into_iter().for_each(|cut| text.replace_range(cut, ""));
        Some(text)
    }

    fn remove_root(&self, text: &str) -> String {
        text.strip_prefix(ROOT).unwrap_or(text).to_owned()
    }
}

/// Where an object or array is in the text.
struct Holder {
    /// Between its brackets.
    inside: Range<usize>,
    members: Vec<Member>,
}

struct Member {
    /// Its name, or in an array its position.
    key: String,
    /// Where the bracket or comma before it ends. Only space and comments follow.
    previous_end: usize,
    whole: Range<usize>,
    value: Range<usize>,
    /// The comma after it.
    comma: Option<usize>,
}

impl Holder {
    fn at(text: &str, path: &[String]) -> Option<Self> {
        let parsed = tree(text).ok()?;
        let (mut node, tokens) = (parsed.value.as_ref()?, parsed.tokens.as_ref()?);
        for key in path {
            node = children(node)?.into_iter().rfind(|(name, ..)| name == key)?.2;
        }
        let member = |(key, start, value): (String, usize, &ast::Value)| {
            let next = tokens.get(tokens.partition_point(|token| token.range.start < value.end()));
            let comma = next.filter(|next| matches!(next.token, Token::Comma)).map(|next| next.range.start);
            let previous_end = tokens[tokens.partition_point(|token| token.range.start < start) - 1].range.end;
            Member { key, previous_end, whole: start..value.end(), value: value.start()..value.end(), comma }
        };
        let members = children(node)?.into_iter().map(member).collect();
        Some(Self { inside: node.start() + 1..node.end() - 1, members })
    }

    /// Of two members with one name, clients take the last.
    fn position(&self, key: &str) -> Option<usize> {
        self.members.iter().rposition(|member| member.key == key)
    }
}

/// The key, start and value of each member or item.
fn children<'a>(node: &'a ast::Value<'a>) -> Option<Vec<(String, usize, &'a ast::Value<'a>)>> {
    match node {
        ast::Value::Object(object) => {
            let members = object.properties.iter();
            Some(members.map(|member| (member.name.as_str().to_owned(), member.range.start, &member.value)).collect())
        }
        ast::Value::Array(array) => {
            Some(array.elements.iter().enumerate().map(|(n, item)| (n.to_string(), item.start(), item)).collect())
        }
        _ => None,
    }
}

fn tree(text: &str) -> Result<ParseResult<'_>, ParseError> {
    parse_to_ast(text, &CollectOptions { tokens: true, ..CollectOptions::default() }, &DIALECT)
}

fn pretty(value: &Value, indent: &str, unit: &str) -> Option<String> {
    let mut bytes = Vec::new();
    value.serialize(&mut Serializer::with_formatter(&mut bytes, PrettyFormatter::with_indent(unit.as_bytes()))).ok()?;
    Some(String::from_utf8(bytes).ok()?.replace('\n', &format!("\n{indent}")))
}

fn ends_in_line_comment(comments: &str) -> bool {
    let mut scanner = Scanner::new(comments, &ScannerOptions::default());
    matches!(std::iter::from_fn(|| scanner.scan().ok()?).last(), Some(Token::CommentLine(_)))
}

fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

fn indent_at(text: &str, offset: usize) -> &str {
    indent_of(text[..offset].rsplit('\n').next().unwrap_or_default())
}

/// One level of the file's indentation: that of its first indented member or item.
fn indent_unit(text: &str) -> &str {
    let members = text.lines().filter(|line| line.trim_start().starts_with(['"', '{']));
    members.map(indent_of).find(|indent| !indent.is_empty()).unwrap_or(USUAL_INDENT)
}
