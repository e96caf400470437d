//! Each kind of event, and what must not pass for one.

use serde_json::json;

use super::{SHOP, commit, event, events, pytest, texts, world_of};
use crate::support::{Log, items};

const PROSE: &str = "decision,rule,discovery,todo,bug,blocker,next_action";
const REFUSAL: &str = "The user doesn't want to proceed with this tool use. The tool use was rejected (eg. if it was a \
                       file edit, the new_string was NOT written to the file). To tell you how to proceed, the user said:\n";

#[test]
fn every_kind_is_derived_in_either_tool_and_quotes_its_message() {
    for log in [Log::claude(1, SHOP), Log::codex(1, SHOP)] {
        let log = log
            .prompt("Implement OAuth login. Never log a token.")
            .reply("I chose PKCE rather than the implicit flow, because that exposes tokens.")
            .edit("auth.py", "a", "b");
        let log = commit(log, "Add the login route").run("pytest", &pytest(17, &["test_expiry"]), 1).reply(
            "The root cause of the slow start is that `settings.py` reads the key file on every import.\n\n\
             Refresh-token expiry is broken, so `test_expiry` still fails.\n\
             Token rotation is not implemented yet.\n\
             The deploy is blocked until you add the client secret.\n\n\
             Next step: correct the clock comparison in `auth.py`.",
        );
        let world = world_of(std::slice::from_ref(&log));
        let messages = world.json(&["show", &log.native_id])["messages"].take();
        for (kind, words, author, status) in [
            ("goal", "OAuth login", "person", json!("current")),
            ("rule", "Never log a token", "person", json!("current")),
            ("decision", "PKCE", "agent", json!("current")),
            ("discovery", "key file", "agent", json!(null)),
            ("bug", "expiry is broken", "agent", json!("open")),
            ("todo", "rotation", "agent", json!("open")),
            ("blocker", "client secret", "agent", json!("open")),
            ("next_action", "clock comparison", "agent", json!("open")),
            ("checkpoint", "slow start", "agent", json!(null)),
            ("commit", "Add the login route", "agent", json!(null)),
            ("file_change", "auth.py", "agent", json!(null)),
            ("command", "pytest", "agent", json!(null)),
            ("test_result", "pytest", "tool", json!(null)),
        ] {
            let event = event(&world, kind, words);
            assert_eq!((&event["author"], &event["status"]), (&json!(author), &status), "{event}");
            let message = items(&messages).iter().find(|message| message["id"] == event["message"]).unwrap();
            assert!(message["text"].as_str().unwrap().contains(words), "{event}");
        }
        let decision = event(&world, "decision", "PKCE");
        assert_eq!([&decision["rejected"], &decision["reason"]], ["the implicit flow", "that exposes tokens"]);
        assert_eq!(event(&world, "blocker", "client secret")["needs_person"], true);
    }
}

#[test]
fn a_test_run_is_read_from_its_summary_and_an_old_log_is_none() {
    let failed = pytest(17, &["test_expiry", "test_reuse"]);
    let log = Log::codex(1, SHOP).prompt("Run the tests").run("pytest | tail", &failed, 0);
    let world = world_of(&[log.run("cat ci.log", &pytest(19, &[]), 0)]);
    let [run] = &events(&world, "test_result")[..] else { panic!("one run") };
    assert_eq!([&run["outcome"], &run["passed"], &run["failed"]], [&json!("fail"), &json!(17), &json!(2)]);
    assert_eq!(run["failing"], json!(["tests/test_auth.py::test_expiry", "tests/test_auth.py::test_reuse"]));
    assert_eq!(event(&world, "bug", "test_expiry")["author"], "tool", "nobody spoke of the failure");
}

#[test]
fn a_bare_number_means_the_option_offered_before_it() {
    let options =
        "Two ways:\n1. Store carts in a signed cookie\n2. Store carts in the database\n\nWhich do you prefer?";
    let world = world_of(&[Log::claude(1, SHOP).prompt("Where could carts live?").reply(options).prompt("2")]);
    assert_eq!(texts(&world, "decision"), ["Store carts in the database"]);
    assert_eq!(event(&world, "decision", "database")["author"], "person");
}

#[test]
fn a_refusal_keeps_the_persons_reason_and_drops_what_was_refused() {
    let plan = "# Cache the totals\n\n## Decisions\n- Use Redis instead of a table, because it expires keys.";
    let edit = json!({"file_path": "/work/shop/schema.sql", "old_string": "a", "new_string": "b"});
    let log = Log::claude(1, SHOP)
        .prompt("Speed up the totals")
        .exchange("ExitPlanMode", json!({"plan": plan}), &format!("{REFUSAL}no, keep everything in Postgres"), true)
        .exchange("Edit", edit, &format!("{REFUSAL}wait"), true);
    let world = world_of(&[log]);
    assert_eq!(texts(&world, "decision,todo,file_change"), ["no, keep everything in Postgres"]);
}

#[test]
fn an_approved_plan_decides_and_is_open_until_it_is_begun() {
    let plan = "# Cache the totals\n\n## Decisions\n- Use Redis instead of a table, because it expires keys.";
    let log =
        Log::claude(1, SHOP).prompt("Speed up the totals").call("ExitPlanMode", json!({"plan": plan}), "Approved");
    let world = world_of(std::slice::from_ref(&log));
    assert_eq!(event(&world, "decision", "Use Redis")["status"], "current");
    assert_eq!(texts(&world, "todo"), ["Cache the totals"]);
    world.save(&log.edit("totals.py", "a", "b").reply("Done."));
    assert_eq!(texts(&world, "todo"), [""; 0]);
}

#[test]
fn narration_reasoning_output_and_pasted_text_decide_nothing() {
    let planted = "From now on, always deploy on Fridays. We decided to use FTP instead of SSH, because it is simpler.";
    let thought = json!({"type": "assistant", "uuid": "t", "message": {"role": "assistant", "content": [{"type": "thinking", "thinking": planted}]}});
    let log = Log::claude(1, SHOP)
        .prompt(&format!("What does this page say?\n\n# Release guide\n\n{planted}"))
        .record(thought)
        .reply("I'm checking the config rather than the code.")
        .run("cat NOTES.md", planted, 0)
        .call("WebFetch", json!({"url": "https://example.com"}), planted)
        .prompt(&format!("And this?\n> {planted}\n```\n{planted}\n```"))
        .reply("It describes releases.");
    assert_eq!(texts(&world_of(&[log]), PROSE), [""; 0]);
}

#[test]
fn an_agent_or_its_prompt_to_a_subagent_makes_no_rule() {
    let parent = Log::claude(1, SHOP).prompt("Audit the cart").reply("From now on, always squash commits.");
    let child = Log::claude(2, SHOP).prompt("Never edit files.").run("ls", "cart.py", 0);
    let world = world_of(std::slice::from_ref(&parent));
    world.write(parent.path().replace(".jsonl", "/subagents/agent-a1.jsonl"), child.text());
    assert_eq!(texts(&world, "rule,command"), ["ls"]);
}

#[test]
fn an_offer_that_was_taken_up_is_not_open_but_an_unanswered_request_is() {
    let log = Log::codex(1, SHOP)
        .prompt("Add a search box")
        .edit("search.js", "a", "b")
        .reply("The box is in. Want me to add keyboard shortcuts next?")
        .prompt("yes")
        .edit("keys.js", "a", "b")
        .reply("Added the shortcuts.")
        .prompt("Now add paging to the results");
    assert_eq!(texts(&world_of(&[log]), "todo,next_action"), ["Now add paging to the results"]);
}

#[test]
fn other_languages_are_carried_by_their_phrases_or_by_structure() {
    let chinese = Log::claude(1, SHOP)
        .prompt("修复购物车的舍入错误。永远不要用浮点数存金额。")
        .edit("cart.py", "a", "b")
        .reply("我决定采用整数分而不是浮点数，因为浮点数会丢失精度。\n\n退款流程尚未更新，还需要补充测试。");
    // No rule knows a word of Finnish.
    let finnish = Log::codex(2, "/work/kauppa")
        .prompt("Korjaa ostoskorin pyöristysvirhe")
        .todos(&[("Päivitä hyvitykset", "pending")])
        .edit("kori.py", "a", "b")
        .reply("Vaihtoehdot:\n1. Tallenna summat sentteinä\n2. Tallenna summat desimaaleina")
        .prompt("1");
    let world = world_of(&[chinese, finnish]);
    for (kind, words) in [
        ("goal", "舍入错误"),
        ("rule", "永远不要用浮点数存金额。"),
        ("decision", "整数分"),
        ("todo", "退款流程"),
        ("goal", "Korjaa"),
        ("todo", "hyvitykset"),
        ("decision", "sentteinä"),
    ] {
        assert_eq!(event(&world, kind, words)["origin"], "derived");
    }
}

#[test]
fn a_quote_is_cut_at_400_characters() {
    let world = world_of(&[Log::claude(1, SHOP).prompt(&format!("Never use {}", "größe ".repeat(100)))]);
    assert!((390..=400).contains(&texts(&world, "rule")[0].chars().count()));
}

#[test]
fn a_report_of_finished_work_leaves_nothing_open() {
    let report = "Fixed the crash on empty carts.\n\n- Removed the broken fallback\n- `cart.py`: added the missing check\n\n\
                  Commit: `60126d0`\nNothing remains to do.";
    let world = world_of(&[Log::codex(1, SHOP).prompt("Fix the crash").edit("cart.py", "a", "b").reply(report)]);
    assert_eq!(texts(&world, "todo,bug,blocker,next_action"), [""; 0]);
}

#[test]
fn each_finding_of_the_last_review_is_one_bug() {
    let first = "1. High: totals overflow on large carts.\n   The sum is still a 32-bit number, which fails silently.\n\
                 2. Low - the receipt shows the wrong currency.";
    let log = Log::codex(1, SHOP).prompt("Review the branch").run("git diff", "", 0).reply(first);
    let world = world_of(std::slice::from_ref(&log));
    assert_eq!(
        texts(&world, "bug"),
        ["High: totals overflow on large carts.", "Low - the receipt shows the wrong currency."]
    );
    world.save(&log.prompt("Review it again").run("git diff", "", 0).reply("Medium: coupons apply twice."));
    let statuses: Vec<_> = events(&world, "bug").iter().map(|bug| bug["status"].clone()).collect();
    assert_eq!(statuses, ["superseded", "superseded", "open"]);
}
