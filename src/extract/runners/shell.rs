//! Splits a shell script into its simple commands. It accepts anything, as logs hold scripts that no shell would.

/// The words of each command, without quotes, comments and here-documents.
pub fn commands(script: &str) -> Vec<Vec<String>> {
    let mut split = Split::default();
    let mut rest = script;
    while let Some(c) = rest.chars().next() {
        rest = &rest[c.len_utf8()..];
        match c {
            '\'' | '"' => {
                let (quoted, after) = rest.split_at(closing(rest, c));
                split.word.push_str(quoted);
                rest = after.get(1..).unwrap_or_default();
            }
            '\\' if rest.starts_with('\n') => rest = &rest[1..],
            '\\' if rest.starts_with(['\'', '"', ';', '|', '&', '(', ')', ' ']) => {
                split.word.push_str(&rest[..1]);
                rest = &rest[1..];
            }
            '#' if split.word.is_empty() => rest = &rest[rest.find('\n').unwrap_or(rest.len())..],
            '\n' => {
                split.end_command();
                for marker in std::mem::take(&mut split.here_documents) {
                    rest = after_line(rest, &marker);
                }
            }
            ';' | '|' | '(' | ')' | '`' => split.end_command(),
            '&' if !split.word.ends_with('>') => split.end_command(),
            ' ' | '\t' | '\r' => split.end_word(),
            _ => split.word.push(c),
        }
    }
    split.end_command();
    split.commands
}

#[derive(Default)]
struct Split {
    commands: Vec<Vec<String>>,
    words: Vec<String>,
    word: String,
    /// The lines that end the here-documents which start after this line.
    here_documents: Vec<String>,
}

impl Split {
    fn end_word(&mut self) {
        // A here-document's marker can follow its `<<` after a space.
        if self.word.is_empty() || self.word.ends_with("<<") || self.word.ends_with("<<-") {
            return;
        }
        let word = std::mem::take(&mut self.word);
        match word.strip_prefix("<<").filter(|marker| !marker.starts_with('<')) {
            Some(marker) => self.here_documents.push(marker.trim_start_matches(['-', '\\']).to_owned()),
            None => self.words.push(word),
        }
    }

    fn end_command(&mut self) {
        self.end_word();
        if !self.words.is_empty() {
            self.commands.push(std::mem::take(&mut self.words));
        }
    }
}

/// Where the quotation that `text` starts in ends.
fn closing(text: &str, quote: char) -> usize {
    let mut escaped = false;
    let end = text.find(|c| {
        let closes = c == quote && !escaped;
        escaped = quote == '"' && c == '\\' && !escaped;
        closes
    });
    end.unwrap_or(text.len())
}

fn after_line<'a>(mut text: &'a str, wanted: &str) -> &'a str {
    while let Some((line, rest)) = text.split_once('\n') {
        if line.trim() == wanted {
            return rest;
        }
        text = rest;
    }
    ""
}
