//! Parses Markdown without losing what was typed. Strict Markdown drops a line such as `[ERROR]: refused` and a table's
//! extra cells, and takes the marks in `__init__.py`, `2*3*4` and `C:\.cache` for its own.

use std::ops::Range;
use std::sync::LazyLock;

use pulldown_cmark::{CodeBlockKind, CowStr, Event, Parser, Tag, TagEnd};
use regex::{Captures, Regex};

use super::DIALECT;

/// Unicode's noncharacters, which stand in for `|` and `:` while the text is parsed.
const BAR: &str = "\u{FDD0}";
const COLON: &str = "\u{FDD1}";

pub fn events(text: &str) -> Vec<Event<'static>> {
    let source = with_stand_ins(text);
    let mut reader = Reader { source: &source, events: Vec::new(), end: 0, in_code: false, in_table: false };
    for (event, range) in Parser::new_ext(&source, DIALECT).into_offset_iter() {
        reader.read(event, range);
    }
    reader.events
}

/// Hides the bars inside code, which would end a table's cell, and the colons that would define a link.
fn with_stand_ins(text: &str) -> String {
    static CODE: LazyLock<Regex> = LazyLock::new(|| Regex::new("`[^`\n]*`").unwrap());
    let hide_bars = |code: &Captures| code[0].replace('|', BAR).replace(&format!("\\{BAR}"), "\\|");
    CODE.replace_all(text, hide_bars).replace("]:", &format!("]{COLON}"))
}

fn restored(text: &str) -> CowStr<'static> {
    text.replace(BAR, "|").replace(COLON, ":").into()
}

struct Reader<'a> {
    source: &'a str,
    events: Vec<Event<'static>>,
    /// Where the last text or cell ended.
    end: usize,
    in_code: bool,
    in_table: bool,
}

impl Reader<'_> {
    fn read(&mut self, event: Event, range: Range<usize>) {
        let typed = &self.source[range.clone()];
        match event {
            Event::Text(text) if self.in_code => self.text(&text),
            Event::Text(text) => {
                let is_escaped = range.start > self.end && self.source[..range.start].ends_with('\\');
                if is_escaped && !(self.in_table && text.starts_with('|')) {
                    self.text("\\");
                }
                self.text(if typed.starts_with('&') { typed } else { &text });
                self.end = range.end;
            }
            Event::Html(text) | Event::InlineHtml(text) => self.text(&text),
            Event::Code(code) => self.events.push(Event::Code(restored(&code))),
            Event::HardBreak if typed.starts_with('\\') => self.text("\\\n"),
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) if self.is_part_of_a_word(&range, 1) => {
                self.text(&typed[..1])
            }
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) if self.is_part_of_a_word(&range, 2) => {
                self.text(&typed[..2])
            }
            Event::Start(Tag::Strikethrough) | Event::End(TagEnd::Strikethrough) if !typed.starts_with("~~") => {
                self.text("~")
            }
            Event::Start(tag) => self.start(tag),
            Event::End(tag) => self.finish(tag, range),
            other => self.events.push(other.into_static()),
        }
    }

    fn start(&mut self, mut tag: Tag) {
        self.in_code = matches!(tag, Tag::CodeBlock(_));
        self.in_table |= matches!(tag, Tag::Table(_));
        let mut title = None;
        match &mut tag {
            // Only the first word after a fence names the language.
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) if info.contains([' ', ',']) => self.events.extend([
                Event::Start(Tag::Paragraph),
                Event::Code(restored(info)),
                Event::End(TagEnd::Paragraph),
            ]),
            Tag::Link { dest_url, title: given, .. } | Tag::Image { dest_url, title: given, .. } => {
                *dest_url = restored(dest_url);
                title = Some(format!("{given}: ")).filter(|_| !given.is_empty());
            }
            _ => {}
        }
        self.events.push(Event::Start(tag.into_static()));
        title.inspect(|title| self.text(title));
    }

    fn finish(&mut self, tag: TagEnd, range: Range<usize>) {
        self.in_code = false;
        match tag {
            TagEnd::Table => self.in_table = false,
            TagEnd::TableCell => self.end = range.end,
            TagEnd::TableRow => {
                let extra = self.source.get(self.end..range.end).unwrap_or_default().trim().trim_matches('|').trim();
                if !extra.is_empty() {
                    let cell =
                        [Event::Start(Tag::TableCell), Event::Text(restored(extra)), Event::End(TagEnd::TableCell)];
                    self.events.extend(cell);
                }
            }
            _ => {}
        }
        self.events.push(Event::End(tag));
    }

    fn text(&mut self, text: &str) {
        self.events.push(Event::Text(restored(text)));
    }

    /// Whether the marks of emphasis, `width` on each side, belong to a name, a path or a sum.
    fn is_part_of_a_word(&self, range: &Range<usize>, width: usize) -> bool {
        let (before, after) = (&self.source[..range.start], &self.source[range.end..]);
        let (typed, is_word) = (&self.source[range.clone()], |c: char| c.is_ascii_alphanumeric());
        let has_extension = after.strip_prefix('.').is_some_and(|rest| rest.starts_with(is_word));
        let is_glob = typed.trim_start_matches('*').starts_with('/') && typed.trim_end_matches('*').ends_with('/');
        let is_in_path = typed.starts_with('_') && before.ends_with(['/', '\\', '.']);
        before.ends_with(is_word)
            || (width == 1 && after.starts_with(is_word))
            || (has_extension && (width == 1 || typed.starts_with('_')))
            || typed.starts_with("__")
            || is_glob
            || is_in_path
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The text, with `<` and `>` for the start and end of each element within a paragraph or a table's body.
    fn shown(text: &str) -> String {
        let show = |event: Event| match event {
            Event::Text(text) | Event::Code(text) => text.into_string(),
            Event::SoftBreak => "\n".to_owned(),
            Event::Start(Tag::Emphasis | Tag::Strong | Tag::Strikethrough | Tag::TableCell) => "<".to_owned(),
            Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::TableCell) => ">".to_owned(),
            _ => String::new(),
        };
        events(text).into_iter().map(show).collect()
    }

    #[test]
    fn names_paths_sums_and_log_lines_stay_as_typed() {
        for text in [
            "Edit __init__.py and pkg/_a_/b",
            "[ERROR]: ECONNREFUSED\n[ERROR]: again",
            r"C:\Users\me\.config\_cache and \\server\share",
            "2*3*4, 2**10 or 3**4",
            "src/**/a/**/*.ts and *.js,*.css",
            "PATH=~/a:~/b &amp; more",
            "make \\\nall",
        ] {
            assert_eq!(shown(text), text);
        }
    }

    #[test]
    fn emphasis_is_still_emphasis() {
        assert_eq!(
            shown("**Done:** *all* of _it_, ~~not~~ **a**/**b**. 是**对**的"),
            "<Done:> <all> of <it>, <not> <a>/<b>. 是<对>的"
        );
    }

    #[test]
    fn a_table_loses_no_cell() {
        let table = "| a | b |\n|---|---|\n| `x | y` | z |\n| 1 | 2 | 3 |\n| `p \\| q` | r \\| s |\n| 4 |";
        assert_eq!(shown(table), "<a><b><x | y><z><1><2><3><p | q><r | s><4><>");
    }
}
