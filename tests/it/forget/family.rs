//! Sessions that hold, or point at, one another's messages.

use serde_json::json;

use crate::support::Log;

/// A Codex thread, and a fork that shares its first turn by reference.
pub fn codex_family() -> (Log, Log) {
    let shared = Log::codex(1, "/work/shop").prompt("Price the marmalade").reply("Three pounds.");
    let before = shared.records.len();
    let parent = numbered(shared.prompt("Now the zucchiniwhistle").reply("Two pounds."), 0);
    let mut fork = numbered(Log::codex(2, "/work/shop").prompt("And the chutney?").reply("Four pounds."), before);
    fork.records[0]["payload"]["forked_from_id"] = json!(parent.native_id);
    fork.records[0]["payload"]["history_base"] = json!({"end_ordinal_exclusive": before});
    (parent, fork)
}

fn numbered(mut log: Log, first: usize) -> Log {
    for (ordinal, record) in (first..).zip(&mut log.records) {
        record["ordinal"] = json!(ordinal);
    }
    log
}

/// The path and the text of a Claude Code subagent's log.
pub fn subagent(parent: &Log, name: &str, work: &Log) -> (String, String) {
    let mut work = work.clone();
    for record in &mut work.records {
        (record["isSidechain"], record["agentId"]) = (json!(true), json!(name));
        record["sessionId"] = json!(parent.native_id);
    }
    (parent.path().replace(".jsonl", &format!("/subagents/agent-{name}.jsonl")), work.text())
}
