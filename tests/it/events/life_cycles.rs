//! Later work, in any tool, changes the status of earlier items, and names the cause.

use serde_json::{Value, json};

use super::{SHOP, commit, event, pytest, world_of};
use crate::mcp::client::Client;
use crate::support::{Log, World};

#[track_caller]
pub fn assert_status(event: Value, status: &str, cause: &str) {
    assert_eq!(event["status"], status, "{event}");
    let given = event["cause"].as_str().unwrap_or_default();
    assert!(given.contains(cause) && given.is_empty() == cause.is_empty(), "{event}");
}

fn login() -> Log {
    Log::claude(1, SHOP).prompt("Implement OAuth login").edit("auth.py", "a", "b")
}

#[test]
fn a_completed_todo_closes_its_namesake_in_the_same_project_only() {
    let listed = [("Add token rotation", "pending"), ("Add login tests", "pending"), ("Write the guide", "pending")];
    let world = world_of(&[
        login().todos(&listed),
        Log::codex(2, SHOP)
            .prompt("Continue")
            .todos(&[("add token rotation", "completed"), ("Add logout tests", "completed")]),
        Log::codex(3, "/work/blog").prompt("Continue").todos(&[("Write the guide", "completed")]),
    ]);
    assert_status(event(&world, "todo", "Add token rotation"), "done", "completed in session");
    assert_status(event(&world, "todo", "login tests"), "open", "");
    assert_status(event(&world, "todo", "guide"), "open", "");
}

#[test]
fn a_todo_that_leaves_its_list_is_superseded() {
    let world = world_of(&[login().todos(&[("Try Redis", "pending")]).todos(&[("Try files", "pending")])]);
    assert_status(event(&world, "todo", "Redis"), "superseded", "dropped from the todo list");
}

#[test]
fn a_later_commit_or_report_closes_the_work_that_it_names() {
    let closing = "Login works.\n\nRemaining:\n- Refresh token rotation is not implemented yet.\n\
                   - The logout route still needs a CSRF check.\n- The admin page still needs paging.";
    let later = Log::codex(2, SHOP).prompt("Continue").edit("auth.py", "b", "c");
    let later = commit(later, "Implement refresh token rotation").reply("I added a CSRF check to the logout route.");
    let world = world_of(&[login().reply(closing), later]);
    assert_status(event(&world, "todo", "rotation"), "done", "committed in 60126d0");
    assert_status(event(&world, "todo", "CSRF"), "done", "reported done in session");
    assert_status(event(&world, "todo", "paging"), "open", "");
}

#[test]
fn only_a_passing_run_of_the_same_tests_closes_a_bug() {
    let failing =
        login().run("pytest", &pytest(17, &["test_expiry"]), 1).reply("Expiry is broken: `test_expiry` fails.");
    let world = world_of(&[failing]);
    let passes =
        |number, command, passed| Log::codex(number, SHOP).prompt("Go on").run(command, &pytest(passed, &[]), 0);
    world.save(&passes(2, "pytest tests/test_cart.py", 4));
    world.save(&Log::codex(3, SHOP).on_branch("old").prompt("Go on").run("pytest", &pytest(18, &[]), 0));
    assert_status(event(&world, "bug", "Expiry"), "open", "");
    world.save(&passes(4, "uv run pytest -q", 18));
    assert_status(event(&world, "bug", "Expiry"), "done", "its tests passed in");
}

#[test]
fn passing_tests_close_a_next_step_that_was_only_to_fix_them() {
    for (step, status) in [("fix the failing test", "done"), ("fix the failing test, then rotate the tokens", "open")] {
        let failing = login().run("pytest", &pytest(17, &["test_expiry"]), 1).reply(&format!("Next step: {step}."));
        let world = world_of(&[failing, Log::codex(2, SHOP).prompt("Go on").run("pytest", &pytest(18, &[]), 0)]);
        assert_eq!(event(&world, "next_action,bug", "Next step")["status"], status, "{step}");
    }
}

#[test]
fn a_reversal_supersedes_a_decision_or_a_rule() {
    let first = Log::claude(1, SHOP).prompt("Let's use Redis for the cache instead of files. Always squash commits.");
    let second = Log::codex(2, SHOP).prompt("Let's use SQLite instead of Redis.").prompt("Never squash commits.");
    let world = world_of(&[first.edit("cache.py", "a", "b"), second.edit("cache.py", "b", "c")]);
    let reversal = event(&world, "decision", "SQLite");
    assert_status(event(&world, "decision", "use Redis"), "superseded", &reversal["id"].as_str().unwrap()[..6]);
    assert_status(reversal, "current", "");
    assert_status(event(&world, "rule", "Always squash"), "superseded", "reversed by");
    assert_status(event(&world, "rule", "Never squash"), "current", "");
}

#[test]
fn a_reversal_reaches_a_decision_behind_many_others_that_share_a_word() {
    let decide = |number, text: &str| Log::claude(number, SHOP).prompt(text).edit("shop.py", "a", "b");
    let mut logs = vec![decide(1, "Let's use Redis for the cache instead of files.")];
    logs.extend((2..20).map(|n| decide(n, &format!("Let's use db{n} for queue{n} instead of redis-{n}-mock."))));
    logs.push(decide(20, "Let's use SQLite for the cache instead of Redis."));
    assert_status(event(&world_of(&logs), "decision", "use Redis"), "superseded", "reversed by");
}

#[test]
fn a_goal_is_done_on_evidence_and_not_on_the_agents_word() {
    let claimed = login().reply("Done. Login is implemented.");
    let world = world_of(std::slice::from_ref(&claimed));
    assert_status(event(&world, "goal", "OAuth"), "current", "");
    let committed = commit(claimed.prompt("commit it"), "Add login").reply("Committed.");
    world.save(&committed);
    assert_status(event(&world, "goal", "OAuth"), "done", "committed in 60126d0");
    world.save(&committed.prompt("hm, not quite").edit("auth.py", "b", "c").reply("Changed it."));
    assert_status(event(&world, "goal", "OAuth"), "current", "");
}

#[test]
fn a_commit_does_not_finish_a_goal_with_failing_tests_or_open_todos() {
    for unfinished in [login().run("pytest", &pytest(1, &["test_expiry"]), 1), login().todos(&[("Rotate", "pending")])]
    {
        let world = world_of(&[commit(unfinished, "Start on login").reply("Committed.")]);
        assert_status(event(&world, "goal", "OAuth"), "current", "");
    }
}

#[test]
fn continue_takes_up_the_goal_of_another_tool() {
    let resumed = Log::codex(2, SHOP).prompt("Continue").edit("auth.py", "b", "c");
    let world = world_of(&[login(), commit(resumed, "Finish login").reply("Committed.")]);
    assert_eq!(super::texts(&world, "goal"), ["Implement OAuth login"]);
    assert_status(event(&world, "goal", "OAuth"), "done", "committed in");
}

#[test]
fn a_goal_stalls_after_seven_days_only_if_the_project_moved_on() {
    let other =
        |number, project, time| Log::codex(number, project).at(time).prompt("Add a dark theme").edit("a.css", "a", "b");
    let world =
        world_of(&[login(), other(2, SHOP, "2026-03-08T09:00:00Z"), other(3, "/work/blog", "2026-04-01T09:00:00Z")]);
    assert_status(event(&world, "goal", "OAuth"), "current", "");
    world.save(&other(4, SHOP, "2026-03-10T09:00:00Z"));
    assert_status(event(&world, "goal", "OAuth"), "stalled", "no progress since 2026-03-02");
}

#[test]
fn a_recorded_item_replaces_its_derived_twin_within_a_session() {
    let world = World::new();
    let shop = world.repository("shop");
    let log = Log::codex(1, &shop).prompt("Implement OAuth login").edit("auth.py", "a", "b");
    world.save(&log.clone().reply("I chose PKCE rather than the implicit flow, because that exposes tokens."));
    let mut client = Client::named(&world, &shop, "codex-mcp-client");
    client.meta = json!({"threadId": log.native_id});
    let text = "Chose PKCE rather than the implicit flow, which exposes tokens";
    client.call("append_event", json!({"kind": "decision", "text": text}));
    assert_status(event(&world, "decision", "I chose"), "superseded", "recorded as");
    assert_status(event(&world, "decision", text), "current", "");
}

#[test]
fn a_plan_stopped_without_a_word_is_open_until_a_fresh_session_takes_it_up() {
    let plan = "# Cache the cart totals\n\nAdd a table.";
    let refusal = "The user doesn't want to proceed with this tool use. The tool use was rejected.";
    let log = Log::claude(1, SHOP).prompt("Speed it up").exchange("ExitPlanMode", json!({"plan": plan}), refusal, true);
    let world = world_of(std::slice::from_ref(&log));
    assert_status(event(&world, "todo", "Cache"), "open", "");
    world.save(&Log::claude(2, SHOP).prompt(&format!("Implement the following plan:\n\n{plan}")));
    assert_status(event(&world, "todo", "Cache"), "superseded", "taken up as goal");
    world.save(&log.prompt("What else is there?").reply("An index."));
    assert_eq!(super::texts(&world, "todo"), [""; 0]);
}
