//! Small operations on the text of messages that several tools need.

use percent_encoding::percent_decode_str;
use schema::Time;

/// A short hash, for keys and change tokens.
pub fn hash(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex()[..16].to_owned()
}

/// What a prompt has in common with another tool's import of it, which keeps its time to the second.
pub fn prompt_hash(folder: Option<&str>, at: Option<Time>, typed: &str) -> Option<String> {
    Some(hash(format!("{} {} {typed}", folder?, at?.millis() / 1000).as_bytes()))
}

/// Separates the reasoning that a model wrote in tags from the reply after it. Only tags at the start count, because a
/// reply may speak of them. An unclosed tag means that the model is still reasoning.
pub fn split_thinking(text: &str) -> (String, &str) {
    const TAGS: [(&str, &str); 3] =
        [("<think>", "</think>"), ("<thinking>", "</thinking>"), ("<REASONING_SCRATCHPAD>", "</REASONING_SCRATCHPAD>")];
    let (mut thoughts, mut reply) = (Vec::new(), text);
    while let Some((rest, close)) =
        TAGS.iter().find_map(|(open, close)| Some((reply.trim_start().strip_prefix(open)?, close)))
    {
        let (thought, after) = rest.split_once(close).unwrap_or((rest, ""));
        thoughts.push(thought.trim());
        reply = after.trim_start();
    }
    (thoughts.join("\n\n"), reply)
}

/// The text between `<tag>` and `</tag>`.
pub fn inside<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    Some(rest.rsplit_once(&format!("</{tag}>")).map_or(rest, |(inner, _)| inner))
}

/// Separates what a person typed from the blocks that a client put around it. Only the named tags are cut out,
/// because people paste markup too. Returns the typed text, then the blocks.
pub fn cut_tags(text: &str, tags: &[&str]) -> (String, String) {
    let (mut typed, mut blocks) = (String::new(), Vec::new());
    let mut unclosed = Vec::new();
    let mut rest = text;
    while let Some(open) = rest.find('<') {
        let (before, from) = rest.split_at(open);
        typed.push_str(before);
        let opens = |tag: &&&str| from[1..].strip_prefix(**tag).is_some_and(|after| after.starts_with(['>', ' ']));
        let length = tags.iter().find(opens).filter(|tag| !unclosed.contains(tag)).and_then(|tag| {
            let close = format!("</{tag}>");
            let end = from.find(&close);
            unclosed.extend(end.is_none().then_some(tag));
            Some(end? + close.len())
        });
        match length {
            Some(length) => blocks.push(&from[..length]),
            None => typed.push('<'),
        }
        rest = &from[length.unwrap_or(1)..];
    }
    typed.push_str(rest);
    (typed.trim().to_owned(), blocks.join("\n"))
}

/// The path that a `file://` or remote-editor URI names. A plain path stays as it is.
pub fn path_of_uri(uri: &str) -> String {
    let Some((_, rest)) = uri.split_once("://") else { return uri.to_owned() };
    let path = percent_decode_str(rest.find('/').map_or("", |slash| &rest[slash..])).decode_utf8_lossy();
    let has_drive = path.as_bytes().get(2) == Some(&b':') && path.as_bytes()[1].is_ascii_alphabetic();
    path[usize::from(has_drive)..].to_owned()
}

/// The number that follows `label`.
pub fn number_after(text: &str, label: &str) -> Option<i32> {
    let (_, rest) = text.split_once(label)?;
    let end = rest.find(|c: char| !c.is_ascii_digit() && c != '-').unwrap_or(rest.len());
    rest[..end].parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_known_closed_tags_are_cut() {
        let (typed, blocks) = cut_tags("<note a=1>x</note> fix <div>it</div> <note>open", &["note"]);
        assert_eq!((typed.as_str(), blocks.as_str()), ("fix <div>it</div> <note>open", "<note a=1>x</note>"));
    }

    #[test]
    fn only_leading_tags_hold_reasoning() {
        assert_eq!(split_thinking("<think>a</think>\n<think>\nb\n</think>\nDone."), ("a\n\nb".into(), "Done."));
        assert_eq!(split_thinking("<think>still"), ("still".into(), ""));
        assert_eq!(split_thinking("Use <think>x</think>."), (String::new(), "Use <think>x</think>."));
    }

    #[test]
    fn uris_become_paths() {
        assert_eq!(path_of_uri("file:///srv/my%20app"), "/srv/my app");
        assert_eq!(path_of_uri("file:///c%3A/code/app"), "c:/code/app");
        assert_eq!(path_of_uri("vscode-remote://ssh-remote%2Bbox/srv/app"), "/srv/app");
        assert_eq!(path_of_uri("/srv/100%25"), "/srv/100%25");
    }
}
