//! Finds, adds and removes this program's blocks in a text.

use std::ops::Range;

use crate::base::error::{Result, bail};
use crate::base::markers::{BLOCK_END, BLOCK_START};

/// Lines that this program wrote, between two marker lines.
pub struct Block<'a> {
    /// The first word after `BLOCK_START`.
    pub name: &'a str,
    /// The rest of the opening marker, after the name.
    pub remark: &'a str,
    pub body: &'a str,
    /// From the first marker to the last, without the newline after it.
    pub span: Range<usize>,
}

/// The blocks of a text, in order. An unclosed block is an error, because we cannot tell where the person's own text
/// resumes.
pub fn blocks(text: &str) -> Result<Vec<Block<'_>>> {
    let (mut found, mut open, mut offset) = (Vec::new(), None, 0);
    for (number, line) in text.split_inclusive('\n').enumerate() {
        let label = line.trim().strip_prefix(BLOCK_START).and_then(|rest| rest.strip_suffix("-->"));
        if let Some(label) = label.filter(|label| !label.contains("-->")) {
            if open.is_some() {
                break;
            }
            open = Some((number, label.trim(), offset..offset + line.len()));
        } else if line.trim() == BLOCK_END
            && let Some((_, label, marker)) = open.take()
        {
            let (name, remark) = label.split_once(' ').unwrap_or((label, ""));
            let span = marker.start..offset + line.trim_end().len();
            found.push(Block { name, remark, body: &text[marker.end..offset], span });
        }
        offset += line.len();
    }
    if let Some((number, ..)) = open {
        bail!("the block that starts on line {} is not closed; put a line `{BLOCK_END}` where it ends", number + 1);
    }
    Ok(found)
}

/// `body` between markers, with no newline at the end. `label` is the block's name, optionally followed by a remark.
pub fn block(label: &str, body: &str) -> String {
    let lines: String = body.trim_end().lines().map(|line| format!("{line}\n")).collect();
    format!("{BLOCK_START} {label} -->\n{lines}{BLOCK_END}")
}

/// `text` with the block of this name replaced, or added at its end. `without_block` undoes that exactly.
pub fn with_block(text: &str, name: &str, body: &str) -> Result<String> {
    let block = block(name, body);
    Ok(match blocks(text)?.iter().find(|old| old.name == name) {
        Some(old) => format!("{}{block}{}", &text[..old.span.start], &text[old.span.end..]),
        None if text.is_empty() => format!("{block}\n"),
        None if text.ends_with('\n') => format!("{text}\n{block}\n"),
        None => format!("{text}\n\n{block}"),
    })
}

/// `text` without the block of this name, and without the blank line that was added before it.
pub fn without_block(text: &str, name: &str) -> Result<String> {
    let Some(old) = blocks(text)?.into_iter().find(|old| old.name == name) else { return Ok(text.to_owned()) };
    let (before, after) = (&text[..old.span.start], &text[old.span.end..]);
    Ok(match after.strip_prefix('\n') {
        None => before.strip_suffix("\n\n").unwrap_or(before).to_owned() + after,
        Some(after) if before.ends_with("\n\n") || before == "\n" => before[..before.len() - 1].to_owned() + after,
        Some(after) => before.to_owned() + after,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_without_its_end_is_refused() {
        let text = format!("mine\n{BLOCK_START} x -->\nours\nmine too\n{}\n", block("y", "ours"));
        assert!(with_block(&text, "x", "new").unwrap_err().to_string().contains("line 2 is not closed"));
    }
}
