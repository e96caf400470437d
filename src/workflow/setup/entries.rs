//! Finds, adds, updates and removes our entries in the text of a client's file.

use std::collections::BTreeSet;
use std::path::Path;

use adapters::client::{Content, SERVER};
use serde_json::{Value, json};

use super::document::{Document, is_empty};
use super::{instructions, launch};
use crate::base::error::{Result, ensure};
use crate::base::files;

/// The text by which a file that is wholly ours is recognized.
pub const SIGNATURE: &str = "Written by `session-memory install`";

/// The key of the list of hooks, where a client nests its hooks in groups.
const GROUP: &str = "hooks";

/// `text` with the entry in it and up to date. The members that had to be created on the way are added to `made`.
pub fn add(path: &Path, text: &str, content: &Content, made: &mut BTreeSet<String>) -> Result<String> {
    let (keys, value, new) = match content {
        Content::Rule => return instructions::with_rule(text),
        Content::File(ours) => {
            ensure!(text.is_empty() || text.contains(SIGNATURE), "it is not ours; move it away");
            return Ok(ours.clone());
        }
        Content::Required { key, value } => (&[][..], value, (Some(*key), value.clone())),
        Content::Server { keys, value } => (&keys[..], value, (Some(SERVER), value.clone())),
        Content::Hook { keys, value, grouped: true, .. } => (&keys[..], value, (None, json!({GROUP: [value]}))),
        Content::Hook { keys, value, .. } => (&keys[..], value, (None, value.clone())),
    };
    let mut document = Document::parse(path, text)?;
    match (find(&document, content), content) {
        (Some(_), Content::Required { .. }) => {}
        (Some(found), _) => document.replace(&found, &overlay(document.get(&found), value))?,
        (None, _) => {
            insert(&mut document, keys, new, made)?;
            if let Content::Required { key, .. } = content {
                made.insert((*key).to_owned());
            }
        }
    }
    Ok(document.text)
}

/// Adds a named member or a list's item below `keys`, with whichever of those are missing.
fn insert(
    document: &mut Document,
    keys: &[&str],
    (mut name, mut value): (Option<&str>, Value),
    made: &mut BTreeSet<String>,
) -> Result<()> {
    let mut parent = keys;
    while let Some((key, above)) = parent.split_last().filter(|_| !document.has(&owned(parent))) {
        made.insert(parent.join("/"));
        value = name.map_or_else(|| json!([value]), |name| json!({name: value}));
        (name, parent) = (Some(*key), above);
    }
    // The empty path stands for the document's top level.
    if document.get(&[]).is_null() {
        made.insert(String::new());
    }
    document.add(&owned(parent), name, &value)
}

/// `text` without the entries, and without those members in `made` that are then empty.
pub fn remove_all(
    path: &Path,
    text: &str,
    contents: &[&Content],
    made: &BTreeSet<String>,
    is_our_file: bool,
) -> Result<String> {
    match contents {
        [Content::Rule] => return files::without_block(text, instructions::BLOCK),
        [Content::File(_)] => return Ok(if text.contains(SIGNATURE) { String::new() } else { text.to_owned() }),
        // Nothing of ours is in the file, so it does not matter whether it can be parsed.
        _ if !text.contains(SERVER) && !text.contains(" hook ") && made.is_empty() => return Ok(text.to_owned()),
        _ => {}
    }
    let mut document = Document::parse(path, text)?;
    for content in contents.iter().filter(|content| !matches!(content, Content::Required { .. })) {
        while let Some(mut found) = find(&document, content) {
            // Our group goes too, unless a client has put a person's hook into it.
            if matches!(content, Content::Hook { grouped: true, .. }) && document.count(&found[..found.len() - 1]) == 1
            {
                found.truncate(found.len() - 2);
            }
            document.remove(&found)?;
        }
    }
    // In reverse, a member comes before the one that holds it.
    for member in made.iter().rev().filter(|member| !member.is_empty()) {
        let keys: Vec<_> = member.split('/').map(str::to_owned).collect();
        if document.has(&keys) && is_empty(document.get(&keys)) {
            document.remove(&keys)?;
        }
    }
    for content in contents {
        // A required key stays in a file that we created, if a person has since added something that relies on it.
        if let Content::Required { key, .. } = content
            && made.contains(*key)
            && (!is_our_file || document.count(&[]) == 1)
            && let Some(found) = find(&document, content)
        {
            document.remove(&found)?;
        }
    }
    if made.contains("") && is_empty(document.get(&[])) {
        document.remove_root()?;
    }
    Ok(document.text)
}

/// The entry as the file has it.
pub fn read(path: &Path, content: &Content) -> Result<Option<Value>> {
    let document = Document::parse(path, &files::TextFile::read(path)?.text)?;
    Ok(find(&document, content).map(|found| document.get(&found).clone()))
}

/// The keys and positions that lead to our entry.
fn find(document: &Document, content: &Content) -> Option<Vec<String>> {
    let items = |list: Vec<String>| (0..document.count(&list)).map(move |n| [&list[..], &[n.to_string()]].concat());
    match content {
        Content::Server { keys, .. } => Some(owned(&[keys, &[SERVER][..]].concat())).filter(|path| document.has(path)),
        Content::Required { key, .. } => Some(owned(&[key])).filter(|path| document.has(path)),
        Content::Hook { keys, mark, grouped, .. } => {
            let is_ours = |path: &Vec<String>| {
                let mut fields = document.get(path).as_object().into_iter().flat_map(|hook| hook.values());
                fields.any(|field| command_line(field).contains(mark))
            };
            if !grouped {
                return items(owned(keys)).find(is_ours);
            }
            items(owned(keys)).flat_map(|group| items([group, owned(&[GROUP])].concat())).find(is_ours)
        }
        Content::Rule | Content::File(_) => None,
    }
}

/// A command, or a list of arguments as it would follow the program's name.
fn command_line(field: &Value) -> String {
    match field {
        Value::Array(arguments) => arguments.iter().filter_map(Value::as_str).flat_map(|word| [" ", word]).collect(),
        other => other.as_str().unwrap_or_default().to_owned(),
    }
}

/// Our value, with what the person added to it, such as a timeout or a variable.
fn overlay(present: &Value, ours: &Value) -> Value {
    let (Some(present), Some(ours)) = (present.as_object(), ours.as_object()) else { return ours.clone() };
    let mut merged = present.clone();
    merged.retain(|key, _| ours.contains_key(key) || !(launch::is_carried(key) || key == "args"));
    for (key, value) in ours {
        // Clients drop an empty map when they rewrite their file.
        if present.contains_key(key) || !is_empty(value) {
            merged.insert(key.clone(), overlay(present.get(key).unwrap_or(&Value::Null), value));
        }
    }
    merged.into()
}

fn owned(keys: &[&str]) -> Vec<String> {
    keys.iter().map(|key| (*key).to_owned()).collect()
}
