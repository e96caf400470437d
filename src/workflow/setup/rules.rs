//! Writes the person's rules into the instruction file that a team shares. They go outside this program's blocks, as
//! from then on they are the team's to edit.

use adapters::project_files::COMMON_INSTRUCTIONS;
use schema::{Author, Event};

use crate::base::error::Result;
use crate::base::files::{self, Checkout, TextFile};
use crate::base::{quotation, text};

const HEADING: &str = "## Rules";

pub fn file(checkout: &Checkout) -> Result<TextFile> {
    checkout.text_file(COMMON_INSTRUCTIONS)
}

/// The rules that the person gave, and that no memory file holds yet.
pub fn unwritten(rules: Vec<Event>, file: &TextFile) -> Vec<Event> {
    let is_new = |rule: &Event| rule.detail.source.is_none() && !quotation::occurs_in(&file.text, &rule.text);
    rules.into_iter().filter(|rule| rule.author == Author::Person && is_new(rule)).collect()
}

/// `text` with the rule at the end of its section, which is added if there is none.
pub fn with_rule(text: &str, rule: &str) -> Result<String> {
    let bullet = format!("- {}\n", text::one_line(rule).replace("<!--", "<! --"));
    let text = if text.is_empty() || text.ends_with('\n') { text.to_owned() } else { format!("{text}\n") };
    let (blocks, mut offset, mut in_code, mut end) = (files::blocks(&text)?, 0, false, None);
    for line in text.split_inclusive('\n') {
        let is_ours = blocks.iter().any(|block| block.span.contains(&offset));
        offset += line.len();
        in_code ^= line.trim_start().starts_with("```");
        match end {
            Some(_) if is_ours || !in_code && line.starts_with('#') => break,
            Some(_) if !line.trim().is_empty() => end = Some(offset),
            None if !is_ours && !in_code && line.trim().eq_ignore_ascii_case(HEADING) => end = Some(offset),
            _ => {}
        }
    }
    Ok(match end {
        Some(end) => format!("{}{bullet}{}", &text[..end], &text[end..]),
        None => format!("{text}{}{HEADING}\n\n{bullet}", if text.is_empty() { "" } else { "\n" }),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_joins_the_teams_section_and_never_one_of_our_blocks() {
        let ours = files::block("x", "## Rules\n\n- ours");
        assert_eq!(with_rule(&ours, "a\nb").unwrap(), format!("{ours}\n\n## Rules\n\n- a b\n"));
        let theirs = |more| format!("## RULES\n\n- old\n```\n# no heading\n```\n{more}\n{ours}\n\n## Next\n");
        assert_eq!(with_rule(&theirs(""), "new").unwrap(), theirs("- new\n"));
    }
}
