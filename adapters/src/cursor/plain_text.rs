//! The `.txt` form of a transcript. Nothing in it is escaped, so its marks count only where they are plausible.

use schema::Kind;
use serde_json::Value;

use super::transcript::Transcript;
use crate::{Document, Parsed};

#[derive(Clone, Copy)]
enum Section<'a> {
    Prompt,
    Reply,
    Thinking,
    Call(&'a str),
    /// A result, which is always empty, or whatever precedes the first mark.
    Nothing,
}

pub fn parse(document: &Document, out: &mut Parsed) {
    let text = String::from_utf8_lossy(document.bytes);
    let lines: Vec<&str> = text.trim_start_matches('\u{feff}').lines().collect();
    let sections = sections(&lines);
    if sections.len() == 1 && !text.trim().is_empty() {
        out.problem(0, "the transcript has no `user:` or `assistant:` line");
    }
    let mut transcript = Transcript::new(document, out);
    for (section, lines) in sections {
        match section {
            Section::Prompt => transcript.prompt(&lines.join("\n"), out),
            Section::Reply => transcript.say(Kind::Assistant, &lines.join("\n"), out),
            Section::Thinking => {
                let (reasoning, reply) = lines.split_at(reply_start(&lines));
                transcript.say(Kind::Reasoning, &reasoning.join("\n"), out);
                transcript.say(Kind::Assistant, &reply.join("\n"), out);
            }
            Section::Call(tool) => transcript.call(tool, &arguments(tool, &lines), out),
            Section::Nothing => {}
        }
    }
    transcript.finish(out);
}

fn sections<'a>(lines: &[&'a str]) -> Vec<(Section<'a>, Vec<&'a str>)> {
    let mut sections = Vec::new();
    let (mut section, mut body) = (Section::Nothing, Vec::new());
    // A prompt may quote another transcript.
    let mut in_query = false;
    // Reasoning may quote any mark.
    let mut in_thought = false;
    for (number, &line) in lines.iter().enumerate() {
        // In YAML that a call writes, `user:` is followed by an indented line.
        let stands_alone = (number == 0 || lines[number - 1].is_empty())
            && !lines.get(number + 1).is_some_and(|next| next.starts_with("  "));
        let next = match (line, section) {
            _ if in_query || in_thought => None,
            ("<think>", Section::Reply | Section::Call(_) | Section::Nothing) if is_closed(&lines[number..]) => {
                Some((Section::Reply, Some(line)))
            }
            ("user:", _) if stands_alone => Some((Section::Prompt, None)),
            ("assistant:", _) if stands_alone => Some((Section::Reply, None)),
            (_, Section::Prompt) => None,
            _ => marked(line),
        };
        match next {
            Some((next, first)) => {
                sections.push((section, body));
                (section, body) = (next, Vec::from_iter(first));
            }
            None => body.push(line),
        }
        in_thought = matches!(section, Section::Reply)
            && (in_thought || line == "<think>" && is_closed(&lines[number..]))
            && !line.contains("</think>");
        in_query = matches!(section, Section::Prompt)
            && (in_query || line == "<user_query>")
            && !line.ends_with("</user_query>");
    }
    sections.push((section, body));
    sections
}

/// Whether the `<think>` that opens these lines is closed before the next one.
fn is_closed(lines: &[&str]) -> bool {
    lines[1..].iter().take_while(|line| **line != "<think>").any(|line| line.contains("</think>"))
}

/// The section that a line of the assistant's starts, and its first line.
fn marked(line: &str) -> Option<(Section<'_>, Option<&str>)> {
    let (mark, rest) = line.split_once(']')?;
    match mark {
        "[Thinking" => Some((Section::Thinking, Some(rest.trim_start()))),
        "[Tool call" => Some((Section::Call(rest.trim()), None)),
        "[Tool result" => Some((Section::Nothing, None)),
        _ => None,
    }
}

/// The reply follows the reasoning unmarked. Paragraphs of reasoning have blank lines between them, so the reply
/// starts where one line of prose directly follows another.
fn reply_start(lines: &[&str]) -> usize {
    let is_prose = |line: &str| {
        let numbered = line.split_once(". ").is_some_and(|(number, _)| number.parse::<u32>().is_ok());
        !line.is_empty() && !numbered && !["- ", "* ", " ", "\t", "|", "```"].iter().any(|mark| line.starts_with(mark))
    };
    let mut in_code = false;
    let start = lines.windows(2).position(|pair| {
        in_code ^= pair[0].starts_with("```");
        !in_code && is_prose(pair[0]) && !pair[0].ends_with(':') && is_prose(pair[1])
    });
    start.map_or(lines.len(), |before| before + 1)
}

/// Reads `  name: value` lines. A value goes on over the lines that follow, which may look like arguments too.
fn arguments(tool: &str, lines: &[&str]) -> Value {
    let is_name = |name: &str| match tool {
        "Write" => matches!(name, "path" | "contents"),
        "StrReplace" => matches!(name, "path" | "old_string" | "new_string" | "replace_all"),
        "ApplyPatch" => matches!(name, "patch" | "patch_content" | "input"),
        _ => !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-')),
    };
    let mut fields = serde_json::Map::new();
    let (mut name, mut value) = ("input", Vec::new());
    let close = |fields: &mut serde_json::Map<_, _>, name: &str, value: &[&str]| {
        fields.insert(name.to_owned(), Value::from(value.join("\n").trim_end()));
    };
    for line in lines {
        match line.strip_prefix("  ").and_then(|line| line.split_once(": ")) {
            Some((next, first))
                if is_name(next) && (value.is_empty() || next != name) && !fields.contains_key(next) =>
            {
                if !value.is_empty() {
                    close(&mut fields, name, &value);
                }
                (name, value) = (next, vec![first]);
            }
            _ => value.push(line),
        }
    }
    close(&mut fields, name, &value);
    Value::Object(fields)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn written_yaml_is_not_taken_for_arguments() {
        let lines =
            ["  path: ci.yml", "  contents: on: push", "  contents: read", "  path: dist", "  pages: write", ""];
        let contents = "on: push\n  contents: read\n  path: dist\n  pages: write";
        assert_eq!(arguments("Write", &lines), serde_json::json!({"path": "ci.yml", "contents": contents}));
    }

    #[test]
    fn reasoning_runs_over_paragraphs_lists_and_code() {
        let lines = ["Options:", "1. cache", "2. index", "", "```", "a", "b", "```", "An index.", "I'll add one."];
        assert_eq!(reply_start(&lines), 9);
        assert_eq!(reply_start(&lines[..9]), 9);
    }

    #[test]
    fn a_quoted_transcript_stays_in_its_prompt() {
        let text = "user:\n<user_query>\nExplain:\n\nassistant:\n[Tool call] Shell\n</user_query>\n\nassistant:\nSure.";
        let found = sections(&text.lines().collect::<Vec<_>>());
        assert!(matches!(found[..], [(Section::Nothing, _), (Section::Prompt, _), (Section::Reply, _)]));
    }
}
