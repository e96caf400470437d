use serde_json::json;

use super::{cart, embedded, near, notes, titles, turn_on, two_sessions};
use crate::mcp::client::{Client, assert_has, assert_lacks};
use crate::support::{Log, World, field};
use crate::web::server::Server;

const CART: &str = "Speed up the cart";
const LOGIN: &str = "Repair the login";

#[test]
fn it_is_off_until_asked_for_and_then_finds_other_words_and_shows_the_passage() {
    let world = two_sessions();
    assert!(world.fails(1, &["search", "--meaning", "basket"]).contains("`session-memory embed` turns it on"));
    assert_eq!(world.json(&["search", "basket"]).get("nearest"), None);
    assert_eq!(turn_on(&world)["passages"], 6);

    let found = world.json(&["search", "--meaning", "sluggish trolley"]);
    assert_eq!(titles(&found["results"]), [CART]);
    let hit = &found["results"][0]["hits"][0];
    assert_eq!((&hit["kind"], &hit["snippet"]), (&json!("assistant"), &json!("The cart is no longer slow.")));
    assert!(
        world.run(&["show", &cart().native_id, "--around", hit["message"].as_str().unwrap()]).contains("no longer")
    );
    assert_eq!(world.json(&["search", "--meaning", "weather"])["match"], "none");
    assert_eq!(world.json(&["search", "--meaning", "?"])["match"], "none");
}

#[test]
fn the_passage_is_found_deep_in_a_long_message_and_in_a_commit() {
    let world = World::new();
    let long = format!("{0} Then send the invoice. {0}", "Some other thing is said here. ".repeat(60));
    let commit = "git commit -m 'Index the database'";
    world.save(&Log::claude(1, "/work/shop").prompt(&long).run(commit, "[main 1a2b3c4] Index the database", 0));
    turn_on(&world);
    let snippet = |query| field(&world.json(&["search", "--meaning", query])["results"][0]["hits"], "snippet").concat();
    let bill = snippet("bill");
    assert!(bill.contains("the invoice") && bill.starts_with('…') && bill.ends_with('…') && bill.len() < 610, "{bill}");
    assert_eq!(snippet("storage"), "…Index the database");
}

#[test]
fn filters_quotes_exclusions_and_orders_hold() {
    let world = embedded();
    let both = "basket trolley signin";
    assert_eq!(near(&world, &[both]), [CART, LOGIN]);
    assert_eq!(near(&world, &[both, "--sort", "newest"]), [LOGIN, CART]);
    assert_eq!(world.json(&["search", "--meaning", both, "-n1"])["more"], true);
    for narrowing in [
        ["--tool", "codex"],
        ["--project", "/work/blog"],
        ["--session", "00000002"],
        ["--", "-speed"],
        ["--", "\"repair\""],
    ] {
        assert_eq!(near(&world, &[&[both], &narrowing[..]].concat()), [LOGIN], "{narrowing:?}");
    }
    assert_eq!(near(&world, &["storage", "--kind", "replies"]), [LOGIN]);
    assert_eq!(near(&world, &["storage", "--kind", "prompts"]), [""; 0]);
    assert!(world.fails(1, &["search", "--meaning", "storage", "--kind", "output"]).contains("search those by words"));
}

#[test]
fn partial_matches_stay_as_they_are_and_the_nearest_others_are_added() {
    let world = two_sessions();
    let before = world.json(&["search", "repair basket signin"]);
    turn_on(&world);
    let after = world.json(&["search", "repair basket signin"]);
    assert_eq!((&after["match"], &after["results"]), (&json!("partial"), &before["results"]));
    assert_eq!(titles(&after["nearest"]), [CART]);
    let shown = world.run(&["search", "repair basket signin"]);
    let (by_words, nearest) = shown.split_once("Nearest in meaning:").unwrap();
    assert!(by_words.contains(LOGIN) && nearest.contains(CART), "{shown}");
    assert_eq!(world.json(&["search", "cart"]).get("meaning"), None);
}

#[test]
fn what_a_fork_copied_is_embedded_once_and_found_once() {
    let world = embedded();
    let mut fork = cart().prompt("Now the invoice");
    fork.native_id = Log::claude(3, "").native_id;
    fork.records.iter_mut().for_each(|record| record["sessionId"] = json!(fork.native_id));
    world.save(&fork);
    assert_eq!(world.json(&["embed"])["passages_embedded"], 1);
    for (query, log) in [("basket", cart()), ("bill", fork)] {
        let results = &world.json(&["search", "--meaning", query])["results"];
        assert_eq!((titles(results).len(), &results[0]["session"]["native_id"]), (1, &json!(log.native_id)));
    }
}

#[test]
fn incomplete_vectors_answer_and_say_how_far_they_are() {
    let world = embedded();
    world.save(&Log::claude(3, "/work/shop").prompt("Print the invoice"));
    assert!(notes(&world, &["search", "--meaning", "basket"]).contains("up to date for 2 of 3 sessions"));
    assert_eq!(near(&world, &["basket bill"]), [CART]);
    world.run(&["embed"]);
    assert_lacks(&notes(&world, &["search", "--meaning", "basket"]), "up to date");
}

#[test]
fn agents_and_the_api_have_the_same_choice() {
    let world = embedded();
    let mut client = Client::start(&world, &world.root);
    let mut search = |query, meaning| {
        client.call("search_history", json!({"query": query, "meaning": meaning, "all_projects": true}))
    };
    let by_meaning = search("sluggish trolley", true);
    assert_has(&by_meaning, &[CART, "The cart is no longer slow."]);
    assert_lacks(&by_meaning, "Partial");
    assert_has(&search("sluggish trolley", false), &["Nothing matches", "Nearest in meaning", CART]);
    assert_has(&search("repair basket", false), &["Partial", LOGIN, "Nearest in meaning", CART]);
    assert_eq!(titles(&Server::synced(&world).get("/search?q=signin&meaning=true")["results"]), [LOGIN]);
}

#[cfg(unix)]
#[test]
fn the_picker_switches_between_words_and_meaning() {
    let world = embedded();
    let mut terminal = crate::support::terminal::Terminal::run(&world.command(&["search"]), 100);
    terminal.shows("^G by words").shows("2 sessions");
    terminal.press("sluggish").shows("near in meaning").shows("≈ Speed up the cart").hides(LOGIN);
    terminal.press("\x07").shows("^G by meaning").shows("1 found").hides("≈").shows("The cart is no longer slow.");
    terminal.press("\x15storage").shows(LOGIN).hides(CART);
    terminal.press("\r");
    assert!(terminal.finish().contains("It reads the database again."));
}
