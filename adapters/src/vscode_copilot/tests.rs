use schema::{Action, Kind};
use serde_json::{Value, json};

use super::VsCodeCopilot;
use crate::Parsed;
use crate::test_home::TestHome;

fn read(changes: &[Value]) -> Parsed {
    let home = TestHome::new();
    home.write_lines("AppData/Roaming/Code - Insiders/User/workspaceStorage/w/chatSessions/s.jsonl", changes);
    home.read(&VsCodeCopilot, "s")
}

/// As one document, which earlier versions wrote.
fn read_request(request: Value) -> Parsed {
    let home = TestHome::new();
    home.write(".config/Code/User/globalStorage/emptyWindowChatSessions/s.json", json!({"requests": [request]}));
    home.read(&VsCodeCopilot, "s")
}

fn request(text: &str, at: i64) -> Value {
    json!({"requestId": text, "timestamp": at, "message": {"text": text}})
}

#[test]
fn a_request_that_was_removed_or_undone_is_rewound() {
    let session = read(&[
        json!({"kind": 0, "v": {"requests": [request("One", 1), request("Two", 2)]}}),
        json!({"kind": 2, "k": ["requests"], "i": 0, "v": [request("One", 1), request("Three", 3), request("Four", 4)]}),
        json!({"kind": 1, "k": ["requests", 2, "shouldBeRemovedOnSend"], "v": {"requestId": "Four"}}),
    ]);
    assert_eq!(session.texts(Kind::User), ["One", "Two", "Three", "Four"]);
    assert_eq!(session.rewound(), ["Two", "Four"]);
}

#[test]
fn a_change_that_leads_nowhere_is_counted() {
    let session =
        read(&[json!({"kind": 0, "v": {"requests": []}}), json!({"kind": 1, "k": ["requests", 9, "result"], "v": {}})]);
    assert_eq!(Vec::from_iter(session.unknown), [("change 1".to_owned(), 1)]);
}

#[test]
fn a_reply_without_rounds_is_put_together_from_its_parts() {
    let file = json!({"scheme": "file", "path": "/srv/app/a.py"});
    let parts = json!([
        {"kind": "thinking", "value": "Hm"},
        {"value": "See "}, {"kind": "inlineReference", "inlineReference": file}, {"value": "."},
        {"kind": "textEditGroup", "uri": file, "edits": [[{"text": "pass"}]]},
        {"value": "\n```\n"},
    ]);
    let session = read_request(json!({"message": {"text": "Continue"}, "confirmation": "Continue", "response": parts}));
    assert_eq!(
        session.lines(),
        ["injected: Continue", "reasoning: Hm", "assistant: See `a.py`.", "tool_call: /srv/app/a.py\n+pass"]
    );
    assert_eq!(session.header.cwd.as_deref(), Some("/srv/app"));
}

#[test]
fn a_call_gets_its_outcome_from_the_part_that_shows_it() {
    let call = |id, name, arguments: Value| json!({"id": id, "name": name, "arguments": arguments.to_string()});
    let calls = [
        call("a", "run_in_terminal", json!({"command": "make"})),
        call("b__vscode-7", "create_file", json!({"filePath": "a"})),
        call("c", "replace_string_in_file", json!({"filePath": "b"})),
    ];
    let terminal = json!({"commandLine": {"original": "make"}, "terminalCommandState": {"exitCode": 2}});
    let parts = json!([
        {"kind": "toolInvocationSerialized", "toolCallId": "b", "isConfirmed": {"type": 5}},
        {"kind": "toolInvocationSerialized", "toolCallId": "other", "toolSpecificData": terminal},
    ]);
    let results = json!({"c": {"content": [{"value": "String replacement failed: no match"}]}});
    let metadata = json!({"toolCallRounds": [{"toolCalls": calls}], "toolCallResults": results});
    let session = read_request(json!({"response": parts, "result": {"metadata": metadata}}));
    assert_eq!(session.outcomes(), [Action::Exit(2), Action::Rejected(None), Action::Failed]);
}
