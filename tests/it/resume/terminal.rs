//! `resume` on a terminal, which util-linux's `script` provides.

use std::io::Write;
use std::process::Stdio;

use super::Desk;
use crate::support::Log;

/// What the terminal showed.
fn type_in(desk: &Desk, keys: &str) -> String {
    let mut script = desk.program("script");
    script.args(["-qec", "session-memory resume", "/dev/null"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut running = script.spawn().unwrap();
    let mut keyboard = running.stdin.take().unwrap();
    keyboard.write_all(keys.as_bytes()).unwrap();
    let done = running.wait_with_output().unwrap();
    let shown = String::from_utf8_lossy(&done.stdout).into_owned();
    assert!(done.status.success(), "{shown}");
    shown
}

#[test]
fn it_asks_which_and_launches_the_tool_in_the_sessions_folder() {
    let desk = Desk::new();
    let codex = desk.work(Log::codex(1, &desk.top), "Add carts");
    let claude = desk.work(Log::claude(2, &desk.top), "Add coupons");
    assert!(type_in(&desk, "q\n").contains("Continue which?") && desk.launched().is_empty());
    type_in(&desk, "\n");
    assert_eq!(desk.launched(), ["claude", &desk.top, "--resume", &claude.native_id]);
    type_in(&desk, "add carts\n");
    assert_eq!(desk.launched(), ["codex", &desk.top, "resume", &codex.native_id]);
    type_in(&desk, "1, 2\n");
    assert!(desk.launched()[3].contains("Add carts") && desk.launched()[3].contains("Add coupons"));
}

#[test]
fn it_restores_a_log_only_when_told_to() {
    let desk = Desk::new();
    let log = desk.work(Log::claude(1, &desk.top), "Add coupons");
    desk.world.run(&["sync"]);
    desk.world.lose_logs();
    type_in(&desk, "1\nn\n");
    assert!(desk.launched()[3].contains("Add coupons") && !desk.world.home.join(log.path()).exists());
    type_in(&desk, "1\n\n");
    assert!(desk.launched()[2] == "--resume" && desk.world.home.join(log.path()).exists());
}
