use schema::{Action, Kind};
use serde_json::{Value, json};

use super::Antigravity;
use crate::test_home::TestHome;
use crate::{Adapter, Parsed, SourceKind};

const CLIPPED: &str = ".gemini/antigravity/brain/s/.system_generated/logs/transcript.jsonl";

fn read(steps: &[Value]) -> Parsed {
    let home = TestHome::new();
    home.write_lines(CLIPPED, steps);
    home.read(&Antigravity, "s")
}

fn prompt(index: u32, text: &str) -> Value {
    let content = format!("<USER_REQUEST>\n{text}\n</USER_REQUEST>");
    json!({"step_index": index, "source": "USER_EXPLICIT", "type": "USER_INPUT", "created_at": text, "content": content})
}

fn run(index: u32, command: &str) -> Value {
    let arguments = json!({"CommandLine": json!(command).to_string(), "Cwd": "\"/srv/app\""});
    json!({"step_index": index, "source": "MODEL", "type": "PLANNER_RESPONSE", "tool_calls": [{"name": "run_command", "args": arguments}]})
}

fn result(index: u32, content: &str) -> Value {
    json!({"step_index": index, "source": "MODEL", "type": "RUN_COMMAND", "content": content})
}

#[test]
fn steps_are_sorted_and_only_an_ended_command_has_an_exit_code() {
    let failed =
        result(2, "Created At: now\n\n\t\t\t\tThe command failed with exit code: 2\n\t\t\t\tOutput:\n\t\t\t\tno rule");
    let session = read(&[prompt(0, "Build"), failed, run(1, "make"), run(3, "serve"), result(4, "Running as a task")]);
    assert_eq!(session.actions(), [Action::Run("make".into()), Action::Exit(2), Action::Run("serve".into())]);
    assert!(session.texts(Kind::ToolResult)[0].ends_with("\nno rule"));
    assert_eq!(session.header.cwd.as_deref(), Some("/srv/app"));
}

#[test]
fn a_command_in_the_background_ends_with_its_notice() {
    let content = "<SYSTEM_MESSAGE>\n[Message] sender=s/task-1 content=Task id \"s/task-1\" finished with result:\n\n\
        The command exited with code 1.\nOutput:\n1 failed\n</SYSTEM_MESSAGE>";
    let notice = json!({"step_index": 2, "source": "SYSTEM", "type": "SYSTEM_MESSAGE", "content": content});
    let started = result(1, "Tool is running as a background task with task id: s/task-1\nTask Description: pytest");
    let want = [Action::Running("s/task-1".into()), Action::Poll("s/task-1".into()), Action::Exit(1)];
    assert_eq!(read(&[run(0, "pytest"), started, notice]).outcomes(), want);
}

#[test]
fn a_prompt_that_reuses_a_number_rewinds() {
    assert_eq!(
        read(&[prompt(0, "One"), prompt(1, "Two"), run(2, "make"), prompt(1, "Three")]).rewound(),
        ["Two", "make"]
    );
}

#[test]
fn the_folder_can_come_from_the_cache_and_a_conversation_without_a_transcript_is_reported() {
    let home = TestHome::new();
    home.write_lines(CLIPPED, &[prompt(0, "One")]);
    home.write(".gemini/antigravity/cache/last_conversations.json", json!({"/srv/other": "t", "/srv/site": "s"}));
    ["s", "old"].iter().for_each(|id| home.write(&format!(".gemini/antigravity/conversations/{id}.pb"), "x"));
    assert_eq!(home.read(&Antigravity, "s").header.cwd.as_deref(), Some("/srv/site"));
    let mut unreadable = home.sources(&Antigravity);
    unreadable.retain(|source| matches!(Antigravity.identify(&source.path), Ok(Some(SourceKind::Unreadable(_)))));
    assert!(matches!(&unreadable[..], [source] if source.path.ends_with("old.pb")));
}
