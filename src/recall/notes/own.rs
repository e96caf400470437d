//! Tells this program's lines from a person's, even where the person wrote inside one of its blocks.
//!
//! A block that we keep up to date lists a short fingerprint of each of its lines in its opening marker.

use crate::base::files::Block;
use crate::base::markers::{BLOCK_END, BLOCK_START};
use crate::base::{files, ids};

const FINGERPRINTS: &str = "lines=";
const FINGERPRINT_DIGITS: usize = 4;

/// `body` as a block whose lines can be told from those that a person adds or changes.
pub fn block(name: &str, body: &str) -> String {
    files::block(&format!("{name} {}", remark(body)), body)
}

/// The lines of a block that a person added or changed.
pub fn persons_lines<'a>(block: &Block<'a>) -> Vec<&'a str> {
    let Some(known) = block.remark.strip_prefix(FINGERPRINTS) else { return Vec::new() };
    let is_ours = |print: String| known.as_bytes().chunks(FINGERPRINT_DIGITS).any(|ours| ours == print.as_bytes());
    block.body.lines().filter(|line| !fingerprint(line).is_none_or(is_ours)).collect()
}

/// Whether the block was last written with this body, whatever a person or a formatter has done to it since.
pub fn says_the_same(block: &Block, body: &str) -> bool {
    block.remark == remark(body)
}

fn remark(body: &str) -> String {
    FINGERPRINTS.to_owned() + &body.lines().filter_map(fingerprint).collect::<String>()
}

/// `text` without what this program wrote.
pub fn persons_text(text: &str) -> String {
    let (mut kept, mut rest) = (String::new(), text);
    while let Some(start) = rest.find(BLOCK_START) {
        kept.push_str(&rest[..start]);
        let starts_line = kept.rsplit('\n').next().is_none_or(|before| before.trim().is_empty());
        // A marker in the middle of a line is only a mention. An unclosed block is taken to run to the end of the text.
        let length = match starts_line {
            true => rest[start..].find(BLOCK_END).map_or(rest.len() - start, |end| end + BLOCK_END.len()),
            false => BLOCK_START.len(),
        };
        for block in files::blocks(&rest[start..start + length]).unwrap_or_default() {
            kept.push_str(&persons_lines(&block).join("\n"));
        }
        rest = &rest[start + length..];
    }
    kept + rest
}

/// A line's fingerprint. Only letters and digits count, so that a reformatted line is still recognized as ours.
fn fingerprint(line: &str) -> Option<String> {
    let letters: String = line.chars().filter(|c| c.is_alphanumeric()).collect();
    (!letters.is_empty()).then(|| ids::hex(ids::hash(&[&letters]))[..FINGERPRINT_DIGITS].to_owned())
}
