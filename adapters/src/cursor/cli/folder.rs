//! Finds the folder of a chat that records none, as those of 2025 do. The MD5 that it is filed under confirms a guess.

use md5::{Digest, Md5};
use schema::{Kind, ParsedMessage};

use crate::paths::Paths;
use crate::text::inside;

/// What precedes the workspace's path, in `<user_info>` and in the results of searches.
const USER_INFO_LABELS: [&str; 2] = ["Workspace Path: ", "the user's workspace is "];
const RESULT_LABELS: [&str; 3] = ["workspace_path=\"", "workspace_path\":", "workspace_path: "];

pub fn hash(folder: &str) -> String {
    hex::encode(Md5::digest(folder))
}

/// The path in the chat whose hash is `filed_under`, or else the one that `<user_info>` states.
pub fn recover<'a>(messages: &'a [ParsedMessage], paths: &'a Paths, filed_under: Option<&str>) -> Option<&'a str> {
    let texts = |kind| messages.iter().filter(move |message| message.kind == kind).map(|message| message.text.as_str());
    let user_info = texts(Kind::Injected).find_map(|text| inside(text, "user_info")).unwrap_or_default();
    let stated = after_label(user_info, &USER_INFO_LABELS);
    let lines = stated.into_iter().chain(texts(Kind::ToolResult).filter_map(|text| after_label(text, &RESULT_LABELS)));
    let mut guesses = lines.flat_map(possible_paths).chain(paths.folders());
    let confirmed = filed_under.and_then(|filed_under| guesses.find(|guess| hash(guess) == filed_under));
    confirmed.or_else(|| Some(stated?.split(". ").next()?.trim_end().trim_end_matches('.')))
}

/// The rest of the line after one of the labels.
fn after_label<'a>(text: &'a str, labels: &[&str]) -> Option<&'a str> {
    let (_, rest) = labels.iter().find_map(|label| text.split_once(label))?;
    rest.trim_start_matches([' ', '"']).lines().next()
}

/// A dot or a quote can end the path or be part of it, so each is tried as its end.
fn possible_paths(line: &str) -> impl Iterator<Item = &str> {
    const MOST_ENDS: usize = 16;
    line.match_indices(['.', '"']).take(MOST_ENDS).map(|(end, _)| &line[..end]).chain([line.trim_end()])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hash_picks_the_folder_out_of_a_sentence_or_a_result() {
        let (folder, paths) = ("/srv/St. Ives/app.v2", Paths::default());
        for (kind, text) in [
            (
                Kind::Injected,
                format!("<user_info>The path of the user's workspace is {folder}. The shell is sh.</user_info>"),
            ),
            (Kind::ToolResult, format!("<workspace_result workspace_path=\"{folder}\">\na.py")),
        ] {
            let messages = [ParsedMessage::new("key", kind, text, None)];
            assert_eq!(recover(&messages, &paths, Some(&hash(folder))), Some(folder));
        }
        let elsewhere = [ParsedMessage::result("call", "workspace_path: /srv/other", None)];
        assert_eq!(recover(&elsewhere, &paths, Some(&hash(folder))), None);
    }
}
