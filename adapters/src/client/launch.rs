//! How a client starts this program, as a server and as a hook.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Launch {
    /// The absolute path of this program.
    pub program: String,
    /// The data folder, where that is not the usual one.
    pub data: Option<String>,
    /// The variables that say where logs and data are. Some clients pass none of their own on to a server.
    pub variables: BTreeMap<String, String>,
}

/// When a hook runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Moment {
    SessionStart,
    TurnEnd,
}

/// What reads a command line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shell {
    Posix,
    PowerShell,
    Cmd,
}

impl Launch {
    /// The entry of an MCP server, in the shape that most clients take.
    pub(crate) fn server(&self) -> Value {
        json!({"command": self.program, "args": ["mcp"], "env": self.variables})
    }

    pub(crate) fn hook_words<'a>(&'a self, tool: &'a str, moment: Moment) -> Vec<&'a str> {
        let data = self.data.iter().flat_map(|data| ["--data", data]);
        [&self.program, "hook", tool, moment.name()].into_iter().chain(data).collect()
    }

    pub(crate) fn hook(&self, tool: &str, moment: Moment, shell: Shell) -> String {
        shell.join(&self.hook_words(tool, moment))
    }
}

impl Moment {
    pub fn name(self) -> &'static str {
        match self {
            Self::SessionStart => "session-start",
            Self::TurnEnd => "turn-end",
        }
    }

    /// The words by which a hook of ours is known, wherever the program is and whatever its file is called.
    pub(crate) fn mark(self, tool: &str) -> String {
        format!(" hook {tool} {}", self.name())
    }
}

impl Shell {
    /// This shell on Windows, and a POSIX one elsewhere.
    pub const fn on_windows(self) -> Self {
        if cfg!(windows) { self } else { Self::Posix }
    }

    /// The command line that runs the first word with the others as its arguments.
    pub fn join(self, words: &[&str]) -> String {
        let line = words.iter().map(|word| self.quote(word)).collect::<Vec<_>>().join(" ");
        if self == Self::PowerShell { format!("& {line}") } else { line }
    }

    pub fn quote(self, word: &str) -> String {
        if !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c)) {
            return word.to_owned();
        }
        match self {
            // Within quotes, fish would take a backslash for an escape.
            Self::Posix => {
                let pieces: Vec<_> = word.split('\\').map(|piece| piece.replace('\'', r"'\''")).collect();
                format!("'{}'", pieces.join(r"'\\'"))
            }
            Self::PowerShell => {
                // PowerShell takes typographic quotes for plain ones.
                let is_quote = |c| matches!(c, '\'' | '\u{2018}'..='\u{201b}');
                let doubled = word.chars().flat_map(|c| std::iter::repeat_n(c, 1 + usize::from(is_quote(c))));
                format!("'{}'", String::from_iter(doubled))
            }
            // No path on Windows holds a double quote. Only outside quotes can a `%` be escaped.
            Self::Cmd => format!("\"{}\"", word.replace('%', "\"^%\"")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_shell_is_given_its_own_quoting() {
        let words = ["C:/O'Neil’s $x & %y%/sm", "hook"];
        assert_eq!(Shell::Posix.join(&words), r"'C:/O'\''Neil’s $x & %y%/sm' hook");
        assert_eq!(Shell::Posix.quote(r"a\'b"), r"'a'\\''\''b'");
        assert_eq!(Shell::PowerShell.join(&words), "& 'C:/O''Neil’’s $x & %y%/sm' hook");
        assert_eq!(Shell::Cmd.join(&words), r#""C:/O'Neil’s $x & "^%"y"^%"/sm" hook"#);
    }
}
