//! Knows this program's own words when they come back in a client's log, so that the archive never quotes itself.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use schema::{Kind, ParsedMessage};
use serde::{Deserialize, Serialize};

use super::own_calls::{self, OwnCall};
use crate::base::markers::{BLOCK_END, BLOCK_START};

/// How many calls may await their results, and how many other servers are remembered.
const REMEMBERED: usize = 32;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct OwnOutputFilter {
    /// By the call's id, newest first.
    calls: VecDeque<(String, OwnCall)>,
    /// The servers whose last reply showed that they only share a tool's name with ours.
    other_servers: VecDeque<String>,
}

impl OwnOutputFilter {
    /// Marks a call to this program, or its answer, as injected. From any other message, cuts out what this program
    /// wrote and returns that as a message of its own.
    pub fn set_apart(&mut self, message: &mut ParsedMessage) -> Option<ParsedMessage> {
        let own_call = self.own_call(message);
        if own_call.as_ref().is_some_and(|own_call| self.is_all_ours(message, own_call)) {
            message.kind = Kind::Injected;
            message.actions.clear();
        }
        if message.kind == Kind::Injected {
            return None;
        }
        let is_result = message.kind == Kind::ToolResult;
        let blocks = marked_blocks(&message.text, is_result);
        let mut ours = cut_out(&mut message.text, blocks);
        if is_result && own_call == Some(OwnCall::Mixed) {
            let listings = listings(&message.text);
            ours += &cut_out(&mut message.text, listings);
        }
        let own_words = || ParsedMessage::new(format!("{}:own", message.key), Kind::Injected, &ours, message.at);
        (!ours.is_empty()).then(|| ParsedMessage { rewound: message.rewound, ..own_words() })
    }

    /// What a call is, or what the call of a result was.
    fn own_call(&mut self, message: &ParsedMessage) -> Option<OwnCall> {
        let id = message.call.as_ref()?;
        if message.kind == Kind::ToolCall {
            self.calls.retain(|(call, _)| call != id);
            self.calls.push_front((id.clone(), own_calls::classify(message)?));
            self.calls.truncate(REMEMBERED);
        }
        self.calls.iter().find(|(call, _)| call == id).map(|(_, own_call)| own_call.clone())
    }

    fn is_all_ours(&mut self, message: &ParsedMessage, own_call: &OwnCall) -> bool {
        match (own_call, message.kind) {
            (OwnCall::Whole, _) | (OwnCall::Inseparable, Kind::ToolResult) => true,
            (OwnCall::Unsure(server), Kind::ToolCall) => !self.other_servers.contains(server),
            (OwnCall::Unsure(server), _) => {
                let is_ours = is_our_reply(&message.text);
                self.other_servers.retain(|other| other != server);
                if !is_ours {
                    self.other_servers.push_front(server.clone());
                    self.other_servers.truncate(REMEMBERED);
                }
                is_ours
            }
            (OwnCall::Mixed | OwnCall::Inseparable, _) => false,
        }
    }
}

/// A reply of recalled text is marked, and one that confirms a session names its project.
fn is_our_reply(text: &str) -> bool {
    static CONFIRMATION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:Session [0-9a-f]{8} is \w+|No recorded session was open)\..*Project: ").unwrap()
    });
    text.contains(BLOCK_START) || CONFIRMATION.is_match(text)
}

/// Output is often cut off inside a block, which then runs to its end. A person or a model that names the opening
/// marker writes on after it.
fn marked_blocks(text: &str, is_output: bool) -> Vec<Range<usize>> {
    let (mut blocks, mut from) = (Vec::new(), 0);
    while let Some(start) = memchr::memmem::find(&text.as_bytes()[from..], BLOCK_START.as_bytes()).map(|at| from + at) {
        let unclosed = if is_output { text.len() } else { start + BLOCK_START.len() };
        from = text[start..].find(BLOCK_END).map_or(unclosed, |end| start + end + BLOCK_END.len());
        blocks.push(start..from);
    }
    blocks
}

/// The entries that `search`, `list` and `events` print: a line that opens with a short id and two spaces, and the
/// indented lines below it.
fn listings(text: &str) -> Vec<Range<usize>> {
    static ENTRY: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?m)^[0-9a-f]{8}  .*\n?(?:  .*\n?)*").unwrap());
    ENTRY.find_iter(text).map(|entry| entry.range()).collect()
}

/// Removes the ranges, which are in order, and returns what they held.
fn cut_out(text: &mut String, ranges: Vec<Range<usize>>) -> String {
    if ranges.is_empty() {
        return String::new();
    }
    let (mut kept, mut removed, mut from) = (String::new(), String::new(), 0);
    for range in ranges {
        kept += &text[from..range.start];
        from = range.end;
        removed += &text[range];
    }
    *text = (kept + &text[from..]).trim().to_owned();
    removed
}

#[cfg(test)]
mod tests {
    use schema::Action;

    use super::*;

    /// The kinds that a call and its result end up with.
    fn kinds(filter: &mut OwnOutputFilter, tool: &str, reply: &str) -> [Kind; 2] {
        [ParsedMessage::call("1", tool, "", None), ParsedMessage::result("1", reply, None)].map(|mut message| {
            filter.set_apart(&mut message);
            message.kind
        })
    }

    #[test]
    fn a_server_under_another_name_is_known_by_its_replies() {
        let filter = &mut OwnOutputFilter::default();
        assert_eq!(
            kinds(filter, "mcp__mem__get_context", &format!("{BLOCK_START} -->{BLOCK_END}")),
            [Kind::Injected; 2]
        );
        assert_eq!(
            kinds(filter, "mcp__mem__end_session", "Session 1a2b3c4d is closed. Project: /a"),
            [Kind::Injected; 2]
        );
        assert_eq!(kinds(filter, "mcp__wiki__search_memory", "a page")[1], Kind::ToolResult);
        assert_eq!(kinds(filter, "mcp__wiki__search_memory", "a page"), [Kind::ToolCall, Kind::ToolResult]);
    }

    #[test]
    fn of_a_mixed_command_lines_output_only_ours_is_cut() {
        let line = "session-memory search tax; git log --oneline";
        let mut filter = OwnOutputFilter::default();
        filter.set_apart(&mut ParsedMessage::call("1", "Bash", line, None).with([Action::Run(line.into())]));
        let mut result = ParsedMessage::result("1", "1a2b3c4d  Tax\n          a hit\n\n9f8e7d6c Round up", None);
        let ours = filter.set_apart(&mut result).unwrap();
        assert_eq!(
            (result.text.as_str(), ours.text.as_str()),
            ("9f8e7d6c Round up", "1a2b3c4d  Tax\n          a hit\n")
        );
    }

    #[test]
    fn blocks_that_it_wrote_are_cut_out() {
        let mut read = ParsedMessage::result("1", format!("mine\n{BLOCK_START} -->ours{BLOCK_END}\ntoo"), None);
        let block = OwnOutputFilter::default().set_apart(&mut read).unwrap();
        assert_eq!((read.text.as_str(), block.kind), ("mine\n\ntoo", Kind::Injected));
        assert!(block.text.contains("ours"));
    }
}
