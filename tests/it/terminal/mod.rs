//! What only a terminal gets: the pager, wrapped and coloured text, narrow tables and the picker.
#![cfg(unix)]

mod picker;

use crate::support::terminal::Terminal;
use crate::support::{Log, World};

fn shop() -> World {
    let world = World::new();
    let reply = format!("Run `make check` first. {}", "Coupons stack with seasonal discounts. ".repeat(5));
    let log = Log::claude(1, "/work/storefront-frontend").on_branch("feature/coupons");
    world.save(&log.prompt("Add coupons to the cart and to the checkout page").run("ls", "cart.py", 0).reply(&reply));
    world
}

#[test]
fn long_output_goes_through_the_pager_unless_that_is_turned_off() {
    let world = shop();
    let shown = |pager: &str, args: &[&str]| Terminal::run(world.command(args).env("PAGER", pager), 80).finish();
    let paged = shown("sed \"s/^/$LESS /\"", &["search", "coupons"]);
    assert!(paged.lines().all(|line| line.starts_with("FRX")) && paged.contains("Read on with"), "{paged}");
    assert!(!shown("sed s/^/paged/", &["--no-pager", "search", "coupons", "-zeppelin"]).contains("paged"));
    let without = shown("no-such-pager", &["list"]);
    assert!(without.contains("cannot run PAGER") && without.contains("Add coupons"), "{without}");
    assert_eq!(shown("true", &["show", "last"]), "");
}

#[test]
fn prose_wraps_at_words_and_markdown_is_coloured() {
    let world = shop();
    let mut terminal = Terminal::run(&world.command(&["show", "last", "--conversation"]), 50);
    let shown = terminal.finish();
    let (screen, rows) = (terminal.screen(), terminal.screen().rows(0, 50).collect::<Vec<_>>());
    assert!(!shown.contains("cart.py"), "{shown}");
    assert_eq!(rows.iter().map(|row| row.matches("seasonal").count()).sum::<usize>(), 5, "{shown}");
    let row = rows.iter().position(|row| row.starts_with("Run `make")).unwrap() as u16;
    assert!(!screen.row_wrapped(row));
    assert_ne!(screen.cell(row, 5).unwrap().fgcolor(), screen.cell(row, 0).unwrap().fgcolor());
}

#[test]
fn colour_is_forced_and_turned_off() {
    let world = shop();
    assert!(world.run(&["list", "--color", "always"]).contains('\x1b'));
    let mut terminal = Terminal::run(&world.command(&["list", "--color=never"]), 80);
    terminal.finish();
    assert_eq!(terminal.screen().cell(1, 0).unwrap().fgcolor(), vt100::Color::Default);
}

#[test]
fn eighty_columns_keep_the_tool_the_project_and_the_title() {
    let shown = Terminal::run(&shop().command(&["list"]), 80).finish();
    let row = shown.lines().nth(1).unwrap();
    assert!(
        row.contains("claude-code  storefront-fron…  Add coupons to the cart") && row.chars().count() <= 80,
        "{shown}"
    );
}
