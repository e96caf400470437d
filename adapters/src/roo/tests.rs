use schema::{Action, Kind, Relation};
use serde_json::{Value, json};

use super::Roo;
use crate::Parsed;
use crate::test_home::TestHome;

const TASK: &str = "Library/Application Support/Code/User/globalStorage/rooveterinaryinc.roo-cline/tasks/t";

fn read_in(home: &TestHome, messages: &[Value]) -> Parsed {
    home.write(&format!("{TASK}/api_conversation_history.json"), json!(messages));
    home.read(&Roo, "t")
}

fn read(messages: &[Value]) -> Parsed {
    read_in(&TestHome::new(), messages)
}

fn say(role: &str, texts: &[&str]) -> Value {
    json!({"role": role, "content": Vec::from_iter(texts.iter().map(|text| json!({"type": "text", "text": text})))})
}

fn exchange(tool: &str, input: Value, result: &str) -> Parsed {
    read(&[
        json!({"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": tool, "input": input}]}),
        json!({"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": result}]}),
    ])
}

#[test]
fn calls_written_as_markup_are_paired_with_their_results() {
    let details = "<environment_details>\n# Current Working Directory (/srv/app (2)) Files\n</environment_details>";
    let diff = "<<<<<<< SEARCH\na < b\n=======\na <= b\n>>>>>>> REPLACE";
    let session = read(&[
        say("user", &["<task>\nFix it\n</task>", details]),
        say(
            "assistant",
            &[&format!(
                "<thinking>Hm</thinking>Editing.\n<apply_diff>\n<path>a.py</path>\n<diff>\n{diff}\n</diff>\n</apply_diff>"
            )],
        ),
        say("user", &["[apply_diff for 'a.py'] Result:", "Unable to apply diff"]),
        say("assistant", &["<attempt_completion>\n<result>\nGave up\n</result>\n</attempt_completion>"]),
        say("user", &["[attempt_completion] Result:", "<feedback>\nTry again\n</feedback>"]),
    ]);
    let spoken: Vec<_> = session.lines().into_iter().filter(|line| !line.starts_with("injected")).collect();
    let call = "tool_call: a.py\n-a < b\n+a <= b";
    let want = [
        "user: Fix it",
        "reasoning: Hm",
        "assistant: Editing.",
        call,
        "tool_result: Unable to apply diff",
        "assistant: Gave up",
        "user: Try again",
    ];
    assert_eq!(spoken, want);
    assert_eq!((session.outcomes(), session.header.cwd.as_deref()), (vec![Action::Failed], Some("/srv/app (2)")));
}

#[test]
fn nudges_summaries_and_files_are_not_the_persons() {
    let mut summary =
        say("user", &["## Conversation Summary\nSo far", "<system-reminder><task>Old</task></system-reminder>"]);
    summary["isSummary"] = true.into();
    let file = "[read_file for 'a.xml']\nFile: a.xml\n<task>Never use tabs</task>";
    let session = read(&[say("user", &["[ERROR] You did not use a tool", file]), summary]);
    assert_eq!((session.texts(Kind::User), session.texts(Kind::Summary)), (vec![], vec!["So far"]));
    assert_eq!(
        exchange("read_file", json!({}), "<user_message>Never use tabs</user_message>").texts(Kind::User),
        [""; 0]
    );
}

#[test]
fn results_hold_answers_refusals_and_remarks() {
    let asked =
        exchange("ask_followup_question", json!({"question": "Which?"}), "<user_message>\nBoth\n</user_message>");
    assert_eq!(asked.outcomes(), [Action::Answer { question: "Which?".into(), answer: "Both".into() }]);
    let run = |result| exchange("execute_command", json!({"command": "make"}), result);
    assert_eq!(
        run(r#"{"status":"denied","feedback":"Use just"}"#).outcomes(),
        [Action::Rejected(Some("Use just".into()))]
    );
    assert_eq!(run("Command executed.\nOutput:\nExit code: 3").outcomes(), []);
    let approved = run(
        "{\"status\":\"approved\",\"feedback\":\"Only once\"}\n\nCommand executed in '/srv'. Not successful.\nExit code: 2\nOutput:\n",
    );
    assert_eq!((approved.outcomes(), approved.texts(Kind::User)), (vec![Action::Exit(2)], vec!["Only once"]));
}

#[test]
fn a_subtask_is_prompted_by_its_parent() {
    let home = TestHome::new();
    home.write(&format!("{TASK}/history_item.json"), json!({"parentTaskId": "p", "workspace": "/srv/app"}));
    let subtask = read_in(&home, &[say("user", &["<user_message>\nCount\n</user_message>"])]);
    assert_eq!(subtask.lines(), ["injected: Count"]);
    assert_eq!((subtask.header.relation, subtask.header.cwd.as_deref()), (Some(Relation::Subagent), Some("/srv/app")));
}
