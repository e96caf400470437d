use schema::Action;
use serde_json::json;

use super::Kilo;
use crate::Adapter;
use crate::test_home::TestHome;

const DATABASE: &str = ".local/share/kilo/kilo.db";
const SESSION: &str = "ses_3b90c1d27ffeKilnFiring01";

#[test]
fn a_command_in_the_background_is_tied_to_its_later_output() {
    let home = TestHome::new();
    home.fixture(DATABASE);
    let db = home.database(DATABASE, "DELETE FROM part");
    let inputs = [json!({"action": "start", "command": "make"}), json!({"action": "logs", "id": "bgp_1"})];
    for (id, input) in inputs.iter().enumerate() {
        let state = json!({"status": "completed", "input": input, "output": "", "metadata": {"processID": "bgp_1"}});
        let part = json!({"type": "tool", "tool": "background_process", "callID": id.to_string(), "state": state});
        db.execute("INSERT INTO part VALUES (?, 'msg_k2', ?, 1, ?)", (id as i64, SESSION, part.to_string())).unwrap();
    }
    let running = Action::Running("bgp_1".into());
    let want = [Action::Run("make".into()), running.clone(), Action::Poll("bgp_1".into()), running];
    assert_eq!(home.read(&Kilo, SESSION).actions(), want);
}

#[test]
fn the_extensions_earlier_tasks_are_read_but_not_reopened() {
    let home = TestHome::new();
    home.fixture(DATABASE);
    let task = "AppData/Roaming/Cursor/User/globalStorage/kilocode.kilo-code/tasks/t/api_conversation_history.json";
    home.write(task, json!([{"role": "user", "content": "<task>\nAdd paging\n</task>"}]));
    assert_eq!(home.read(&Kilo, "t").lines(), ["user: Add paging"]);
    assert_eq!(["t", SESSION].map(|session| Kilo.reopens(&home.log(&Kilo, session).log)), [false, true]);
}
