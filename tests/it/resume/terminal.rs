//! `resume` on a terminal.

use super::Desk;
use crate::support::Log;
use crate::support::terminal::Terminal;

/// Waits for each text and presses its keys. Returns the last screen.
fn answer(desk: &Desk, args: &[&str], steps: &[(&str, &str)]) -> String {
    let mut terminal = Terminal::run(desk.program("session-memory").arg("resume").args(args), 200);
    steps.iter().for_each(|(text, keys)| _ = terminal.shows(text).press(keys));
    terminal.finish()
}

#[test]
fn the_picker_launches_the_tool_in_the_sessions_folder() {
    let desk = Desk::new();
    let codex = desk.work(Log::codex(1, &desk.top), "Add carts");
    let claude = desk.work(Log::claude(2, &desk.top), "Add coupons");
    desk.world.save(&Log::claude(3, &desk.top).prompt("hi").reply("Hello."));
    answer(&desk, &[], &[("Enter resume", "\x1b")]);
    assert!(desk.launched().is_empty());
    let shown = answer(&desk, &[], &[("Enter resume", "\r")]);
    assert_eq!(desk.launched(), ["claude", &desk.top, "--resume", &claude.native_id]);
    assert!(shown.contains(&format!("claude --resume {}", claude.native_id)), "{shown}");
    answer(&desk, &[], &[("Enter resume", "add carts\r")]);
    assert_eq!(desk.launched(), ["codex", &desk.top, "resume", &codex.native_id]);
}

#[test]
fn it_restores_a_log_only_when_told_to() {
    let desk = Desk::new();
    let log = desk.work(Log::claude(1, &desk.top), "Add coupons");
    desk.world.run(&["sync"]);
    desk.world.lose_logs();
    answer(&desk, &["1"], &[("Restore it", "n\n")]);
    assert!(desk.launched()[3].contains("Add coupons") && !desk.world.home.join(log.path()).exists());
    answer(&desk, &["1"], &[("Restore it", "\n")]);
    assert!(desk.launched()[2] == "--resume" && desk.world.home.join(log.path()).exists());
}

#[test]
fn it_asks_for_a_folder_where_the_project_is_gone() {
    let desk = Desk::new();
    let (log, clone) = (desk.work(Log::claude(1, "/gone/shop"), "Add coupons"), desk.world.repository("clone"));
    answer(&desk, &[&log.native_id], &[("In which folder", "nowhere\n"), ("is no folder", &format!("{clone}\n"))]);
    assert_eq!(desk.launched(), ["claude", &clone, "--resume", &log.native_id]);
}
