//! What a turn changed takes one line, with the request, plan or statement that led to it.

use super::{context, line, page};
use crate::events::{SHOP, world_of};
use crate::mcp::client::{assert_has, assert_lacks};
use crate::support::{Log, World, field};

const CENTS: &str = "All tests pass.\n\n- `Cart.total` now sums cents instead of floats.\n\
                     - Removed the `round_up` helper, because nothing calls it any more.";

/// The history of `log`, and a later session that leads the context.
fn followed(log: Log) -> World {
    world_of(&[log, Log::codex(2, SHOP).prompt("Add gift cards").edit("gift.py", "a", "b").reply("It is in.")])
}

#[test]
fn a_change_takes_one_line_that_names_its_request() {
    let log = Log::claude(1, SHOP).prompt("Fix the rounding on large invoices").edit("cart.py", "a", "b").reply(CENTS);
    let page = page(&followed(log), SHOP);
    assert_has(line(&page, "sums cents"), &["\"Fix the rounding on large invoices\" → ", "`round_up`"]);
    assert_eq!(page.matches("round_up").count(), 1);
    assert_lacks(&page, "All tests pass");
}

#[test]
fn the_persons_decision_and_what_came_of_it_share_a_line() {
    let log = Log::claude(1, SHOP).prompt("we should store cents rather than floats in the cart totals");
    let page = page(&followed(log.edit("cart.py", "a", "b").reply(CENTS)), SHOP);
    assert_has(line(&page, "we should store cents"), &["→ `Cart.total` now sums cents"]);
    assert_eq!(page.matches("sums cents").count(), 1);
}

#[test]
fn a_change_that_states_no_choice_is_listed_but_is_no_decision() {
    let reply = "Added an Atom feed of the twenty newest products at `/feed.xml`.";
    let world = followed(Log::claude(1, SHOP).prompt("Add a feed").edit("feed.py", "a", "b").reply(reply));
    let told = context(&world, SHOP);
    assert_eq!((&told["changes"][0]["text"], &told["decisions"]), (&reply.into(), &serde_json::json!([])));
    world.run(&["resolve", "--dismiss", told["changes"][0]["id"].as_str().unwrap()]);
    assert_lacks(&page(&world, SHOP), "Atom feed");
}

#[test]
fn edits_that_were_undone_or_removed_are_not_told() {
    let done = || Log::claude(1, SHOP).prompt("Fix the rounding").edit("cart.py", "a", "b").reply(CENTS);
    let undone = done().prompt("hm, please revert that").edit("cart.py", "b", "a").reply("Reverted.");
    assert_lacks(&page(&followed(undone), SHOP), "sums cents");
    let in_part = done().prompt("revert the blue colour of the footer").edit("a.css", "b", "a").reply("Reverted.");
    assert_has(&page(&followed(in_part), SHOP), &["sums cents"]);

    let banner = "Added a `Banner` with the seasonal discount above the product grid.";
    let log = Log::claude(1, SHOP).prompt("Add a banner").edit("home.py", "a", "b").reply(banner);
    let log = log.prompt("Take it out again").edit("home.py", "b", "a");
    let page = page(
        &followed(log.reply("Removed the seasonal discount from `home.py`, so the page now loads no image.")),
        SHOP,
    );
    assert_has(&page, &["Removed the seasonal discount"]);
    assert_lacks(&page, "Added a `Banner`");
}

#[test]
fn a_goal_says_when_only_the_agent_calls_it_done() {
    let begun = || Log::claude(1, SHOP).prompt("Fix the rounding").edit("cart.py", "a", "b");
    let world = world_of(&[begun().reply(CENTS)]);
    assert_has(&page(&world, SHOP), &["Goal (reported done): Fix the rounding"]);
    assert_eq!(context(&world, SHOP)["goal"]["caveats"][0], "reported done");
    assert_has(&page(&world_of(&[begun().reply("Refunds are still wrong.")]), SHOP), &["Goal (current)"]);
}

#[test]
fn a_rule_that_is_added_to_go_aheads_is_told_once() {
    let told =
        |number, go_ahead| Log::codex(number, SHOP).prompt(go_ahead).edit("cart.py", "a", "b").reply("It is in.");
    let world =
        world_of(&[told(1, "ok, add coupons and make small commits"), told(2, "yes, go on, with small commits")]);
    let rules = context(&world, SHOP)["rules"].take();
    assert_eq!((field(&rules, "text"), &rules[0]["times"]), (vec!["yes, go on, with small commits"], &2.into()));
}

#[test]
fn talk_rewording_and_a_last_step_that_only_commits_stay_out() {
    let advice = "I would keep the `Cart` class rather than split it, because it is small.";
    let log = Log::claude(1, SHOP).prompt("What do you make of the cart?").run("ls", "", 0).reply(advice);
    let log = log.prompt("i think the title should just say Webshop").edit("README.md", "a", "b");
    let page = page(&world_of(&[log.reply("Now let me commit everything.").run("git status", "", 0)]), SHOP);
    for absent in ["rather than split", "The person's decisions", "let me commit"] {
        assert_lacks(&page, absent);
    }
}

#[test]
fn a_later_change_to_the_same_thing_replaces_the_earlier() {
    let change = |number, reply| {
        Log::claude(number, SHOP).prompt("Fix the start").edit("a.py", "a", "b").edit("b.py", "a", "b").reply(reply)
    };
    let fatal =
        change(1, "A missing `SESSION_KEY` now stops the server at startup, and the random fallback is removed.");
    let lenient =
        change(2, "In demo mode the server now makes a random `SESSION_KEY` at startup, so that guests can log in.");
    let page = page(&world_of(&[fatal, lenient]), SHOP);
    assert_has(&page, &["In demo mode"]);
    assert_lacks(&page, "stops the server");
}

#[test]
fn a_decision_declared_in_mid_turn_stands_beside_the_report() {
    let decided = "I decided to use SQLite rather than a flat file, because two servers write at once.";
    let log = Log::claude(1, SHOP).prompt("Fix the rounding").reply(decided).edit("cart.py", "a", "b").reply(CENTS);
    assert_has(&page(&followed(log), SHOP), &[decided]);
}
