//! Picks from a pasted error the line that tells it from others, and recognises that line in a command's output.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::words;

/// With fewer words and no colon, a line is a topic, such as "login error", and no message.
const FEWEST_WORDS: usize = 3;

static ERROR: LazyLock<Regex> = LazyLock::new(|| {
    let signs = "error|exception|panic|fatal|fail|cannot|can't|could not|couldn't|unable to|not found|no such|no module|\
                 undefined|not defined|denied|refused|invalid|unexpected|unknown|unresolved|missing|mismatch|timed out|\
                 not used|unused|not permitted|expected|:[0-9]+:[0-9]+: ";
    Regex::new(&format!("(?i-u){signs}")).unwrap()
});

/// Lines that a tool prints for any error.
static BOILERPLATE: LazyLock<Regex> = LazyLock::new(|| {
    let lines = r"could not compile|aborting due to|exit (code|status)|exited with|\*\*\* \[|for more information|build failed|test result:|^\s*(at|file|raise|throw) ";
    Regex::new(&format!("(?i-u){lines}")).unwrap()
});

/// The words of an error message, without the paths and numbers that differ from run to run.
pub struct Signature(Vec<String>);

impl Signature {
    /// `None` if the text holds no error message.
    pub fn of(pasted: &str) -> Option<Self> {
        let lines: Vec<_> = pasted.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        let message = |(index, line): (usize, &&str)| {
            // After a colon, as in "panicked at src/main.rs:4:5:", the message is on the next line.
            let next = lines.get(index + 1).filter(|_| line.ends_with(':'));
            Self(stable_words(line).chain(next.into_iter().flat_map(|next| stable_words(next))).collect())
        };
        let mut errors =
            lines.iter().enumerate().filter(|(_, line)| ERROR.is_match(line) && !BOILERPLATE.is_match(line));
        let fewest = |line: &str| FEWEST_WORDS - usize::from(line.contains(": "));
        errors.find_map(|error| Some(message(error)).filter(|signature| signature.0.len() >= fewest(error.1)))
    }

    /// The words as a query. They are in lower case and hold no punctuation, so neither FTS5 nor a search takes one for
    /// an operator.
    pub fn words(&self) -> String {
        self.0.join(" ")
    }

    /// The line of `output` at which the signature's words start, if they occur there in sequence.
    pub fn line_in<'a>(&self, output: &'a str) -> Option<&'a str> {
        let words: Vec<_> = output.lines().flat_map(|line| stable_words(line).map(move |word| (word, line))).collect();
        words
            .windows(self.0.len())
            .find(|window| window.iter().map(|(word, _)| word).eq(&self.0))
            .map(|window| window[0].1.trim())
    }
}

fn stable_words(line: &str) -> impl Iterator<Item = String> {
    // A quoted path, such as that of a missing module, is what the error is about.
    let is_location = |piece: &&str| piece.contains(['/', '\\']) && !piece.starts_with(['\'', '"', '`']);
    let pieces = line.split_whitespace().filter(move |piece| !is_location(piece));
    let words = pieces.flat_map(|piece| words::spans(piece).map(move |span| &piece[span]));
    words.filter(|word| !word.starts_with(|c: char| c.is_ascii_digit())).map(words::fold)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(pasted: &str) -> Option<String> {
        Signature::of(pasted).map(|signature| signature.words())
    }

    #[test]
    fn the_message_is_picked_from_what_surrounds_it() {
        let python = "Traceback (most recent call last):\n  File \"/a/errors.py\", line 3, in load\n    raise KeyError(name)\nKeyError: 'tax' is unset";
        assert_eq!(words(python).unwrap(), "keyerror tax is unset");
        assert_eq!(
            words("thread 'main' panicked at src/a.rs:4:5:\nempty cart").unwrap(),
            "thread main panicked at empty cart"
        );
        assert_eq!(words("./cart/total.go:12:2: undefined: roundTo").unwrap(), "undefined roundto");
    }

    #[test]
    fn a_topic_and_a_closing_line_are_no_error() {
        for text in ["login error", "how do carts expire", "error: could not compile `shop` due to 2 previous errors"] {
            assert_eq!(words(text), None);
        }
    }

    #[test]
    fn it_is_found_under_other_paths_and_numbers_but_not_among_other_words() {
        let signature = Signature::of("/a/b.c:3: error: no member named total").unwrap();
        assert!(signature.line_in("ok\n/x/y.c:90: error: no member named total\n").unwrap().starts_with("/x"));
        assert_eq!(signature.line_in("error: no member named sum\ntotal"), None);
    }
}
