//! Tells what a person typed from what Hermes logs in their name. Nothing marks its own texts but their wording.

use crate::text::number_after;

/// Openings of text that nobody typed.
const NOT_TYPED: &[&str] = &[
    "[Your active task list was preserved",
    "[ASYNC DELEGATION",
    "[SYSTEM:",
    "[System:",
    "[IMPORTANT:",
    "[Continuing toward ",
    "[The work looks complete, but",
    "[Session was just handed off",
    "[Background process ",
    "You just executed tool calls but returned an empty response.",
    "You've reached the maximum number of tool-calling iterations allowed.",
    "Continue from the compressed conversation context above.",
];

/// Openings of a bracketed note that stands before the typed text, with a blank line after it.
const NOTES: &[&str] = &["[System note:", "[Note: model was just switched", "[The user attached ", "[The user sent "];

const SKILL_OPENINGS: [&str; 2] = ["[IMPORTANT: The user has invoked the ", "[SYSTEM: The user has invoked the "];
const SKILL_INSTRUCTION: &str = "The user has provided the following instruction alongside the skill invocation: ";
const BUNDLE_INSTRUCTION: &str = "\nUser instruction: ";

/// The injected text, then the typed. Either may be empty.
pub fn split(text: &str) -> (&str, &str) {
    let mut typed = text;
    while NOTES.iter().any(|opening| typed.starts_with(opening)) {
        typed = typed.split_once("]\n\n").map_or("", |(_, after)| after);
    }
    if SKILL_OPENINGS.iter().any(|opening| typed.starts_with(opening)) {
        (text, skill_instruction(typed).unwrap_or_default().trim())
    } else if NOT_TYPED.iter().any(|opening| typed.starts_with(opening)) {
        (text, "")
    } else {
        (text[..text.len() - typed.len()].trim_end(), typed)
    }
}

/// The words after a skill's command. They follow the text of a single skill, and precede that of a bundle.
fn skill_instruction(text: &str) -> Option<&str> {
    if text.lines().next()?.contains(" skill bundle,") {
        text.split_once(BUNDLE_INSTRUCTION)?.1.split("\n\n[Loaded as part of the ").next()
    } else {
        text.rsplit_once(SKILL_INSTRUCTION)?.1.split("\n\n[Runtime note:").next()
    }
}

/// A tool's result, and what the person typed while the tool ran, which Hermes appends to it.
pub fn split_steering(result: &str) -> (&str, &str) {
    let marked = result.trim_end().strip_suffix("[/OUT-OF-BAND USER MESSAGE]");
    let parts = marked.and_then(|marked| marked.rsplit_once("\n\n[OUT-OF-BAND USER MESSAGE"));
    let parts = parts.and_then(|(output, rest)| Some((output, rest.split_once("]\n")?.1.trim())));
    parts.unwrap_or((result, ""))
}

/// The notice that a background command has ended.
pub struct ProcessEnd<'a> {
    pub handle: &'a str,
    pub exit_code: Option<i32>,
    pub output: &'a str,
}

impl<'a> ProcessEnd<'a> {
    pub fn of(text: &'a str) -> Option<Self> {
        let openings = ["[IMPORTANT: Background process ", "[SYSTEM: Background process "];
        let (verdict, rest) = openings.iter().find_map(|opening| text.strip_prefix(opening))?.split_once('\n')?;
        let (_, output) = rest.split_once("\nOutput:\n").filter(|_| verdict.contains("(exit code "))?;
        Some(Self {
            handle: verdict.split(' ').next()?,
            exit_code: number_after(verdict, "(exit code "),
            output: output.strip_suffix(']').unwrap_or(output),
        })
    }
}
