use std::process::Command;

use crate::support::terminal::Terminal;
use crate::support::{BINARY, Log, World};

const DOWN: &str = "\x1b[B";

/// Two tools and two projects. The working directory is in the shop.
fn archive() -> (World, String) {
    let world = World::new();
    let shop = world.repository("shop");
    let output = format!("{}fatal: pool -x exhausted\n{}", "compiling\n".repeat(200), "linking\n".repeat(200));
    world
        .save(&Log::claude(1, &shop).prompt("Deploy the shop").run("make", &output, 1).reply("The pool is too small."));
    world.save(&Log::codex(2, &shop).prompt("Add coupons").reply("Coupons are in \x1b[2Jplace."));
    world.save(&Log::claude(3, "/work/blog").prompt("Write about deployment").reply("The post is drafted."));
    (world, shop)
}

fn open(world: &World, shop: &str) -> Terminal {
    let terminal = Terminal::run(world.command(&["search"]).current_dir(shop), 90);
    terminal.shows("3 sessions").shows("The post is drafted.");
    terminal
}

#[test]
fn results_follow_the_typing_and_the_filters() {
    let (world, shop) = archive();
    let terminal = open(&world, &shop);
    terminal.press(DOWN).shows("Coupons are in place.");
    terminal.press("depl").shows("2 found").hides("Add coupons");
    terminal.press("\t").shows("this project").shows("1 found").hides("Write about");
    terminal.press("\x15\x14\x14").shows("^T codex").shows("Add coupons").hides("Deploy the shop");
    terminal.press("\x13").shows("since today").shows("0 sessions");
}

#[test]
fn a_pasted_error_is_previewed_at_its_line_and_enter_reads_on() {
    let (world, shop) = archive();
    let mut terminal = open(&world, &shop);
    terminal
        .press("\x1b[200~fatal: pool -x\nexhausted\n\x1b[201~")
        .shows("1 found")
        .shows("\nfatal: pool")
        .shows("compiling");
    terminal.press("\x1b[6~").hides("compiling");
    let shown = terminal.press("\r").shows("The pool is too small.").screen();
    assert!(!shown.alternate_screen() && terminal.end().success());
}

#[test]
fn the_terminal_is_restored_after_escape_ctrl_c_and_a_signal() {
    let (world, shop) = archive();
    for ending in ["\x1b", "\x03", "TERM", "HUP"] {
        let script =
            r#"before=$(stty -g); sh -c 'echo $$ > ../pid; exec "$0" search' "$0"; [ "$before" = "$(stty -g)" ]"#;
        let mut terminal = Terminal::run(world.program("sh").args(["-c", script, BINARY]).current_dir(&shop), 90);
        assert!(terminal.shows("3 sessions").screen().alternate_screen());
        if ending.len() == 1 {
            terminal.press(ending);
        } else {
            let pid = std::fs::read_to_string(format!("{shop}/../pid")).unwrap();
            assert!(Command::new("sh").args(["-c", &format!("kill -s {ending} {pid}")]).status().unwrap().success());
        }
        assert_eq!(terminal.finish(), "", "{ending:?}");
        let screen = terminal.screen();
        assert!(!screen.alternate_screen() && !screen.bracketed_paste() && !screen.hide_cursor(), "{ending:?}");
    }
}

#[test]
fn without_a_terminal_a_query_is_needed() {
    assert!(World::new().fails(2, &["search"]).contains("give the words to search for"));
}
