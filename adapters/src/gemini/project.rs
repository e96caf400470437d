//! Finds the folder that a session ran in, of which a chat holds only the SHA-256.

use std::collections::HashSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use schema::{Kind, ParsedMessage};
use sha2::{Digest, Sha256};

use crate::source::name_at;

/// How many folders are tried, which bounds the time taken by a chat that never names its own.
const ATTEMPTS: usize = 20_000;
const LONGEST_PATH: usize = 260;

/// The project that the CLI recorded for one of its folders under `tmp`: in the folder, or in its list of projects.
pub fn recorded(folder: &Path) -> Option<String> {
    let marker = crate::read_text(folder.join(".project_root")).unwrap_or_default();
    if !marker.trim().is_empty() {
        return Some(marker.trim().to_owned());
    }
    let list = crate::read_text(folder.ancestors().nth(2)?.join("projects.json")).ok()?;
    let (list, name) = (crate::json::parse(&list).ok()?, name_at(folder, 0));
    let mut projects = list["projects"].as_object()?.iter();
    projects.find(|(path, short)| *short == name || hash(path) == name).map(|(path, _)| path.clone())
}

/// The folder with this hash, among those that lead to the absolute paths in the messages.
pub fn recover(project_hash: &str, messages: &[ParsedMessage]) -> Option<String> {
    // Calls come first, as they nearly always name the project, and output can name any number of other folders.
    let (calls, others): (Vec<_>, Vec<_>) = messages.iter().partition(|message| message.kind == Kind::ToolCall);
    let openings = calls.iter().filter_map(|call| call.text.lines().next());
    let texts = openings.chain(others.iter().chain(&calls).map(|message| message.text.as_str()));
    let mut tried = HashSet::new();
    let mut candidates = texts.flat_map(folders).filter(|folder| tried.insert(*folder)).take(ATTEMPTS);
    candidates.find(|folder| hash(folder) == project_hash).map(str::to_owned)
}

/// Everything in `text` that could be an absolute folder. Names may hold spaces and dots, so each is a possible end.
fn folders(text: &str) -> impl Iterator<Item = &str> {
    static START: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?:^|[ \t\n"'`(=])(/[^/* \n]|[A-Za-z]:\\)"#).unwrap());
    START.captures_iter(text).filter_map(|found| found.get(1)).flat_map(|start| {
        let rest = &text[start.start()..];
        let line = rest[..rest.floor_char_boundary(LONGEST_PATH)].lines().next().unwrap_or_default();
        let ends = line.match_indices(['/', '\\', ' ', '.', ',', ':', ')', '"', '\'', '`']).map(|(end, _)| end);
        ends.chain([line.len()]).map(move |end| &line[..end])
    })
}

/// Whether a name has the form of a folder's hash.
pub fn is_hash(name: &str) -> bool {
    name.len() == 64 && name.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub fn hash(path: &str) -> String {
    hex::encode(Sha256::digest(path))
}
