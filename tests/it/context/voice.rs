//! The person's words last, and those of a script do not lead.

use serde_json::json;

use super::{context, line, page};
use crate::events::{SHOP, world_of};
use crate::mcp::client::{assert_has, assert_lacks};
use crate::support::{Log, field, items};

fn work(number: u32, request: &str) -> Log {
    Log::codex(number, SHOP).prompt(request).edit("cart.py", "a", "b").reply("It is in.")
}

fn bot(number: u32) -> Log {
    let prompt =
        format!("Summarize the following change for the nightly digest, in one sentence. Never guess. #{number}");
    Log::claude(number, SHOP).prompt(&prompt).run("git show", "", 0).edit("digest.md", "a", "b").reply("A digest.")
}

#[test]
fn soft_corrections_and_a_typed_todo_outlast_many_sessions() {
    let first = work(1, "Add coupons")
        .prompt("don't touch the tax tables, accounting owns them")
        .reply("Understood.")
        .prompt("I'd rather we store discounts as percentages, since prices change")
        .edit("cart.py", "b", "c")
        .prompt("todo: ask whether coupons expire");
    let later = (2..60).map(|number| work(number, &format!("Build report {number}")));
    let page = page(&world_of(&[first].into_iter().chain(later).collect::<Vec<_>>()), SHOP);
    let section = |heading: &str| page.split_once(heading).unwrap().1.split("\n\n").next().unwrap();
    assert_has(section("## The person's rules"), &["tax tables"]);
    assert_has(section("## The person's decisions"), &["as percentages"]);
    assert_has(section("## Open work"), &["coupons expire"]);
}

#[test]
fn an_instruction_repeated_across_sessions_is_one_rule_that_says_how_often() {
    let told = |number| work(number, &format!("Build report {number}")).prompt("use pnpm here, not npm").reply("Yes.");
    let world = world_of(&[told(1), told(2), told(3)]);
    let rules = context(&world, SHOP)["rules"].take();
    assert_eq!((field(&rules, "text"), &rules[0]["times"]), (vec!["use pnpm here, not npm"], &json!(3)));
    assert_has(line(&page(&world, SHOP), "pnpm"), &["said in 3 sessions"]);
}

#[test]
fn automated_sessions_are_marked_and_folded_and_lead_nothing() {
    let world = world_of(&[work(1, "Add coupons"), bot(2), bot(3), bot(4)]);
    let marks: Vec<_> = world.sessions().iter().map(|session| session["automated"] == true).collect();
    assert_eq!(marks, [true, true, true, false]);
    let list = world.run(&["list"]);
    assert_has(&list, &["[3 automated]", "Add coupons"]);
    assert_eq!(
        (list.matches("Summarize").count(), world.run(&["list", "-n", "0"]).matches("Summarize").count()),
        (1, 3)
    );

    let told = context(&world, SHOP);
    assert_eq!([&told["goal"]["text"], &told["state"]["text"]], ["Add coupons", "It is in."]);
    assert_eq!(items(&told["rules"]).len(), 0, "a script's prompt is no person's rule");
    let resume = world.run(&["resume", "--project", SHOP]);
    assert_has(&resume, &["Add coupons", "3 automated sessions"]);
    assert_lacks(&resume, "Summarize");
}

#[test]
fn a_short_prompt_that_a_person_retypes_is_not_automated() {
    let world = world_of(&[work(1, "Fix the lint"), work(2, "Fix the lint"), work(3, "Fix the lint")]);
    assert!(world.sessions().iter().all(|session| session["automated"] == false));
}

#[test]
fn a_time_in_the_future_makes_nothing_the_newest() {
    let skewed = Log::claude(1, SHOP).prompt("Add an exporter").edit("a.py", "a", "b").at("2999-01-01T00:00:00Z");
    let world = world_of(&[skewed.reply("The exporter is half done."), work(30, "Add invoices")]);
    assert_eq!(field(&json!(world.sessions()), "title"), ["Add invoices", "Add an exporter"]);
    assert_eq!(context(&world, SHOP)["state"]["text"], "It is in.");
}

#[test]
fn after_a_compaction_the_hook_leads_with_the_running_session() {
    let running = Log::claude(1, SHOP).prompt("Speed up the search. Never add an index.").edit("a.py", "a", "b");
    let world = world_of(&[running.clone(), work(2, "Add gift cards")]);
    let told = |source: &str| {
        let input = json!({"cwd": SHOP, "session_id": running.native_id, "source": source});
        let mut hook = world.command(&["hook", "claude-code", "session-start", "--within", "60000"]);
        hook.stdin(std::fs::File::open(world.write("input.json", input.to_string())).unwrap());
        crate::support::stdout(&mut hook)
    };
    assert_has(&told("compact"), &["Goal (current): Speed up the search", "Never add an index"]);
    assert_has(&told("startup"), &["Goal (current): Add gift cards"]);
}
