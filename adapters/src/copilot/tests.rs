use schema::{Action, Change, Kind, Relation, Role, TitleSource, TodoState};
use serde_json::{Value, json};

use super::Copilot;
use crate::test_home::TestHome;
use crate::{Parsed, Undone};

const FOLDER: &str = ".copilot/session-state/s";

fn read(events: &[(&str, Value)]) -> Parsed {
    let event = |(n, (kind, data)): (usize, &(&str, Value))| json!({"type": kind, "id": format!("e{n}"), "data": data});
    let home = TestHome::new();
    home.write_lines(&format!("{FOLDER}/events.jsonl"), &events.iter().enumerate().map(event).collect::<Vec<_>>());
    home.read(&Copilot, "s")
}

/// The three events of one call. Every call has the same id.
fn tool(name: &str, arguments: Value, output: &str) -> [(&'static str, Value); 3] {
    [
        ("assistant.message", json!({"toolRequests": [{"toolCallId": "c", "name": name, "arguments": arguments}]})),
        ("tool.execution_start", json!({"toolCallId": "c", "toolName": name, "arguments": arguments})),
        ("tool.execution_complete", json!({"toolCallId": "c", "success": true, "result": {"content": output}})),
    ]
}

#[test]
fn each_file_of_a_session_has_its_role() {
    let mut home = TestHome::new();
    home.home = home.home.clone().with("COPILOT_HOME", home.path("moved"));
    for name in ["events.jsonl", "plan.md", "files/a/events.jsonl", "checkpoints/001-a.md", "rewind-file-snapshots/a"] {
        home.write(&format!("{FOLDER}/{name}"), "");
    }
    home.write("moved/session-state/flat.jsonl", "");
    let kept = home.kept(&Copilot).unwrap();
    assert_eq!(
        kept.iter().map(|kept| (&*kept.log.session, &*kept.log.name, kept.log.role)).collect::<Vec<_>>(),
        [
            ("s", "events.jsonl", Role::Transcript),
            ("flat", "flat.jsonl", Role::Transcript),
            ("s", "files/a/events.jsonl", Role::Supplement),
            ("s", "plan.md", Role::Supplement),
            ("s", "checkpoints/001-a.md", Role::Attachment),
        ]
    );
}

#[test]
fn a_call_is_read_once_and_its_outcome_from_the_last_line() {
    let waiting = "<command with shellId: 4 is still running after 30 seconds.>";
    let events = [
        tool("bash", json!({"command": "make"}), waiting),
        tool("read_bash", json!(r#"{"shellId": "4"}"#), "no rule\n<shellId: 4 completed with exit code 2>"),
    ];
    let session = read(&events.concat());
    assert_eq!(session.messages.len(), 4);
    assert_eq!(session.messages[3].text, "no rule");
    assert_eq!(
        session.actions(),
        [Action::Run("make".into()), Action::Running("4".into()), Action::Poll("4".into()), Action::Exit(2)]
    );
}

#[test]
fn writing_the_plan_is_no_change_to_the_project() {
    let create = |path| tool("create", json!({"path": path, "file_text": "x"}), "Created");
    let session = read(&[create(r"C:\Users\dev\.copilot\session-state\s\plan.md"), create("plan.md")].concat());
    assert_eq!(session.actions(), [Action::Edit { path: "plan.md".into(), change: Change::Created }]);
}

#[test]
fn only_the_persons_prompts_are_theirs() {
    let session = read(&[
        ("user.message", json!({"content": "Typed", "transformedContent": "<now/> Typed"})),
        ("user.message", json!({"content": "Skill", "source": "skill-pdf"})),
        ("user.message", json!({"content": "Onward", "isAutopilotContinuation": true})),
        ("user.message", json!({"content": "Task", "parentToolCallId": "c"})),
        ("session.novelty", json!({})),
    ]);
    assert_eq!(session.lines(), ["user: Typed", "injected: Skill", "injected: Onward", "injected: Task"]);
    assert_eq!(session.messages[3].subagent.as_deref(), Some("c"));
    assert_eq!(session.unknown["session.novelty"], 1);
}

#[test]
fn a_fork_names_its_latest_origin() {
    let notes = [
        r#"Forked from "A" (a) as "B" (b)."#,
        r#"Forked from "B (fork)" (b) as "S" (s)."#,
        r#"Forked this session into "T" (t)."#,
    ];
    let header = read(&notes.map(|note| ("session.info", json!({"infoType": "fork", "message": note})))).header;
    assert_eq!((header.relation, header.parent.as_deref()), (Some(Relation::Fork), Some("b")));
}

#[test]
fn a_name_is_read_in_every_style_of_yaml() {
    let home = TestHome::new();
    for name in ["It's: done", "'It''s: done'", r#""It\u0027s: done""#, "|-\n  It's:\n\n  done"] {
        home.write(&format!("{FOLDER}/workspace.yaml"), format!("id: s\nname: {name}\nuser_named: true\n"));
        assert_eq!(home.read(&Copilot, "s").header.title, Some((TitleSource::Person, "It's: done".into())), "{name}");
    }
}

#[test]
fn todos_and_artifacts_are_messages() {
    let home = TestHome::new();
    home.write(&format!("{FOLDER}/files/chart.png"), "PNG\0\0");
    home.write(&format!("{FOLDER}/plan.md"), "# Plan");
    let todos = "CREATE TABLE todos (id, title, status); INSERT INTO todos VALUES ('a', 'Ship', 'blocked')";
    home.database(&format!("{FOLDER}/session.db"), todos);
    let session = home.read(&Copilot, "s");
    assert_eq!(session.lines(), ["tool_result: ", "tool_result: # Plan", "tool_result: todos\n[ ] Ship"]);
    assert_eq!(session.actions()[0], Action::Artifact("files/chart.png".into()));
    assert!(matches!(&session.actions()[2], Action::SetTodos(todos) if todos[0].state == TodoState::Blocked));
}

#[test]
fn a_skills_text_is_no_prompt_and_a_rewind_keeps_what_precedes_it() {
    let session = read(&[
        ("user.message", json!({"content": "<skill-context name=\"lint\">Always lint.</skill-context>"})),
        ("user.message", json!({"content": "Lint it"})),
        ("session.auto_mode_resolved", json!({})),
        ("session.info", json!({"infoType": "rewind"})),
    ]);
    assert_eq!((session.texts(Kind::User), session.unknown.len()), (vec!["Lint it"], 0));
    assert_eq!(session.rewinds[0].undone, Undone::After(Some(session.messages[1].key.clone())));
}

#[test]
fn only_another_repository_moves_the_work() {
    let moved_to = |cwd: &str, root: &str| {
        let start = ("session.start", json!({"context": {"cwd": "/srv/app", "gitRoot": "/srv/app"}}));
        read(&[
            start,
            ("user.message", json!({"content": "Hi"})),
            ("session.context_changed", json!({"cwd": cwd, "gitRoot": root})),
        ])
        .header
        .moved_to
    };
    assert_eq!(moved_to("/srv/app/src", "/srv/app"), None);
    assert_eq!(moved_to("/srv/site/src", "/srv/site").as_deref(), Some("/srv/site"));
}
