//! Asks a person in a terminal to choose by one key.

use std::io::IsTerminal;

use console::{Key, Term};

use crate::base::error::Result;

pub fn is_available() -> bool {
    std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}

/// One of the letters in `keys`, or `None` for `q` and Escape. Other keys are ignored.
pub fn choose(question: &str, keys: &str) -> Result<Option<char>> {
    let terminal = Term::stderr();
    terminal.write_str(&format!("{question} "))?;
    let chosen = loop {
        match terminal.read_key()? {
            Key::Escape | Key::Char('q' | 'Q' | '\u{4}') => break None,
            Key::Char(key) if keys.contains(key.to_ascii_lowercase()) => break Some(key.to_ascii_lowercase()),
            _ => {}
        }
    };
    terminal.write_line(&chosen.unwrap_or('q').to_string())?;
    Ok(chosen)
}
