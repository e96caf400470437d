//! Sessions are cut into pieces of work, and each piece's end decides what it leaves behind.

use super::life_cycles::assert_status;
use super::{SHOP, commit, event, pytest, texts, world_of};
use crate::support::Log;

const REVIEW: &str = "1. High: totals overflow on large carts.\n2. Medium: coupons apply twice.\n\
                      3. Low: the receipt shows the wrong currency.";

fn reviewed() -> Log {
    Log::codex(1, SHOP).prompt("Review the branch").run("git diff", "", 0).reply(REVIEW)
}

#[test]
fn a_goal_is_done_once_its_work_has_ended_and_the_person_moves_on() {
    let theme = Log::claude(1, SHOP).prompt("Add a dark theme").edit("a.css", "a", "b").reply("The theme is in.");
    let cut_off = Log::claude(2, SHOP).prompt("Add coupons").edit("cart.py", "a", "b");
    let world = world_of(&[theme, cut_off, Log::codex(3, SHOP).prompt("Add a feed").edit("feed.py", "a", "b")]);
    assert_status(event(&world, "goal", "dark theme"), "done", "the person moved on");
    assert_status(event(&world, "goal", "coupons"), "current", "");
}

#[test]
fn committing_a_plan_is_not_doing_the_work() {
    let planned = Log::claude(1, SHOP).prompt("Move the orders to Postgres").edit("docs/plans/orders.md", "a", "b");
    let world = world_of(&[commit(planned, "Plan the move").reply("The plan is committed.")]);
    assert_status(event(&world, "goal", "orders"), "current", "");
}

#[test]
fn a_request_for_other_files_is_new_work_and_a_correction_is_not() {
    let log = Log::claude(1, SHOP).prompt("Add a dark theme").edit("a.css", "a", "b").reply("The theme is in.");
    let log = log.prompt("Make the links of the dark theme a little lighter").edit("a.css", "b", "c").reply("Lighter.");
    let log = log.prompt("Add an Atom feed of the twenty newest products").edit("feed.py", "a", "b").reply("Added.");
    let world = world_of(&[log]);
    assert_eq!(texts(&world, "goal"), ["Add a dark theme", "Add an Atom feed of the twenty newest products"]);
    assert_eq!(texts(&world, "checkpoint"), ["Lighter.", "Added."]);
}

#[test]
fn two_prompts_with_no_reply_between_are_one_request() {
    let log =
        Log::claude(1, SHOP).prompt("Add a dark theme").prompt("Make its links a little lighter than the headings are");
    assert_eq!(texts(&world_of(&[log.edit("a.css", "a", "b").reply("It is in.")]), "goal"), ["Add a dark theme"]);
}

#[test]
fn a_next_step_is_overtaken_once_a_later_session_continues_its_work() {
    let begun =
        Log::claude(1, SHOP).prompt("Add coupons").edit("cart.py", "a", "b").reply("Next step: parse the codes.");
    let later = |request| Log::codex(2, SHOP).prompt(request).edit("codes.py", "a", "b");
    assert_status(event(&world_of(&[begun.clone(), later("Add a feed")]), "next_action", "codes"), "open", "");
    assert_status(event(&world_of(&[begun, later("Continue")]), "next_action", "codes"), "superseded", "went on");
}

#[test]
fn a_prompt_that_was_sent_to_the_wrong_chat_decides_nothing() {
    let log =
        Log::claude(1, SHOP).prompt("we should rename the cart page to basket, to match the app").reply("Which cart?");
    assert_eq!(texts(&world_of(std::slice::from_ref(&log)), "decision").len(), 1);
    assert_eq!(texts(&world_of(&[log.prompt("sorry, wrong chat")]), "decision"), [""; 0]);
}

#[test]
fn findings_close_once_they_were_ordered_fixed_and_the_edits_hold() {
    let edited = reviewed().prompt("Fix the high and medium ones").edit("cart.py", "a", "b");
    let world = world_of(std::slice::from_ref(&edited));
    assert_status(event(&world, "bug", "overflow"), "open", "");
    world.save(&edited.run("pytest", &pytest(9, &[]), 0).reply("High: totals no longer overflow on large carts."));
    assert_status(event(&world, "bug", "overflow"), "done", "ordered fixed");
    assert_status(event(&world, "bug", "coupons"), "done", "ordered fixed");
    assert_status(event(&world, "bug", "currency"), "open", "");
    assert_eq!(texts(&world, "bug").len(), 3, "a summary of fixes is no new finding");
}

#[test]
fn another_session_closes_findings_only_if_it_was_told_to_fix_them() {
    let work = |number, request| commit(Log::claude(number, SHOP).prompt(request).edit("cart.py", "a", "b"), "Work");
    let world = world_of(&[reviewed(), work(2, "Add gift wrapping")]);
    assert_status(event(&world, "bug", "overflow"), "open", "");
    world.save(&work(3, "Address the review findings"));
    assert_status(event(&world, "bug", "overflow"), "done", "edited and committed");
}

#[test]
fn a_todo_list_that_the_work_left_behind_is_abandoned() {
    let listed = Log::codex(1, SHOP).prompt("Add coupons").todos(&[("Write the parser", "pending")]);
    let world = world_of(&[commit(listed.edit("cart.py", "a", "b"), "Add coupons").reply("Committed.")]);
    assert_status(event(&world, "todo", "parser"), "superseded", "abandoned");
    assert_status(event(&world, "goal", "coupons"), "done", "committed in");
}

#[test]
fn narration_counts_only_as_the_sole_statement_of_a_choice_that_edits_follow() {
    let choice = "I chose integer cents rather than floats for the totals, because floats round badly.";
    let closing = "Totals are now integer cents instead of floats, because floats round badly.";
    let begun = || Log::claude(1, SHOP).prompt("Fix the rounding").reply(choice);
    for (log, wanted) in [
        (begun().edit("cart.py", "a", "b").reply("Done."), vec![choice]),
        (begun().edit("cart.py", "a", "b").reply(closing), vec![closing]),
        (begun().run("ls", "", 0).reply("Nothing had to change."), vec![]),
    ] {
        assert_eq!(texts(&world_of(&[log]), "decision"), wanted);
    }
}

#[test]
fn a_go_ahead_and_words_pasted_from_the_agent_are_not_the_persons_decisions() {
    let advice = "I would not remove the legacy importer, because old carts need it.";
    let log = Log::claude(1, SHOP).prompt("What could go?").reply(&format!("{advice}\n\nWant me to list the rest?"));
    let log = log.prompt(&format!("{advice}\n\nWhich carts?")).reply("Those of last year. Shall I go on?");
    let world = world_of(&[log.prompt("yes, let's do that").edit("a.py", "a", "b").reply("Done.")]);
    assert!(super::events(&world, "decision,rule").iter().all(|event| event["author"] == "agent"));
}

#[test]
fn a_change_of_mind_supersedes_the_decision_that_it_names() {
    let log = Log::claude(1, SHOP).prompt("I want the receipt sorted by price").edit("a.py", "a", "b").reply("Done.");
    let log = log.prompt("I changed my mind, the receipt should be sorted as things were added").edit("a.py", "b", "c");
    assert_status(event(&world_of(&[log]), "decision", "by price"), "superseded", "by");
}

#[test]
fn a_test_run_is_followed_into_the_background_and_into_its_log_file() {
    let output = serde_json::json!({"file_path": "/tmp/tasks/b7k2x9q.output"});
    let log = Log::claude(1, SHOP).prompt("Run the tests");
    let log =
        log.run("pytest", "Command running in background with ID: b7k2x9q", 0).call("Read", output, &pytest(7, &[]));
    let log = log.run("pytest > /tmp/run.log 2>&1 &", "", 0).run("tail /tmp/run.log", &pytest(6, &["test_sum"]), 0);
    let runs = super::events(&world_of(&[log]), "test_result");
    assert_eq!(runs.iter().map(|run| &run["passed"]).collect::<Vec<_>>(), [7, 6]);
}

#[test]
fn a_run_inside_a_script_counts_once_however_late_its_summary_comes() {
    let script = |log: Log, id: &str, source: &str, output: &str| {
        let item = |payload| serde_json::json!({"type": "response_item", "payload": payload});
        log.record(item(
            serde_json::json!({"type": "custom_tool_call", "name": "exec", "call_id": id, "input": source}),
        ))
        .record(item(serde_json::json!({"type": "custom_tool_call_output", "call_id": id, "output": output})))
    };
    let start = r#"await tools.exec_command({cmd: "./lint.sh"}); await tools.exec_command({cmd: "pytest"})"#;
    let log = script(Log::codex(1, SHOP).prompt("Run the tests"), "a", start, "process=4711");
    let log = script(log, "b", "await tools.write_stdin({session_id: 4711})", &pytest(7, &[]));
    let log = script(log, "c", start, &pytest(8, &[]));
    let runs = super::events(&world_of(&[log]), "test_result");
    assert_eq!(runs.iter().map(|run| &run["passed"]).collect::<Vec<_>>(), [7, 8]);
}
