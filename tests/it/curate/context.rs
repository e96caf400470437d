//! What curation does to a context, and how long it lasts.

use serde_json::json;

use super::*;
use crate::forget::traces;
use crate::mcp::client::{Client, assert_has, assert_lacks};
use crate::support::field;

fn decisions(world: &World) -> Vec<String> {
    field(&world.json(&["context", "--project", SHOP])["decisions"], "text").into_iter().map(String::from).collect()
}

#[test]
fn quotes_replace_the_guesses_of_what_was_read_and_later_words_are_derived_as_ever() {
    let world = shop();
    assert_eq!(decisions(&world), [GUESSED]);
    let request = Request::next(&world);
    // The session goes on while the model thinks.
    let later = "Let's use Redis instead of Memcached for the basket.";
    world.save(&first_session().prompt(later).edit("cache.py", "a", "b").reply("Moved."));
    apply(&world, &request.answer(&[request.keep("rule", CENTS)], &[]));
    assert_has(&context(&world), &[&format!("## The person's rules\n- {CENTS}")]);
    assert_eq!(decisions(&world), [later]);
    let rest = Request::next(&world).0;
    assert_has(&rest, &[later, " continued>"]);
    assert_lacks(&rest, "The tax table");

    world.run(&["resolve", "--reopen", &id_of(&world, GUESSED)]);
    assert_eq!(decisions(&world), [later, GUESSED]);
    assert_has(&world.run(&["show", &id_of(&world, CENTS)]), &["Add a cart page"]);
    world.run(&["resolve", "--dismiss", &id_of(&world, CENTS)]);
    assert_lacks(&context(&world), "The person's rules");
}

#[test]
fn the_rules_close_a_quote_only_for_what_no_curator_has_read() {
    let world = shop();
    let request = Request::next(&world);
    apply(&world, &request.answer(&[request.keep("decision", GUESSED)], &[]));
    let reversal = "Let's use SQLite instead of Postgres for the orders.";
    world.save(&Log::claude(2, SHOP).prompt(reversal).edit("db.py", "b", "a").reply("Back."));
    assert_eq!(decisions(&world), [reversal]);
    // The next curator is still shown the quote, and its verdict is the one that counts.
    let request = Request::next(&world);
    apply(&world, &request.answer(&[], &[]));
    assert_eq!(decisions(&world), [GUESSED]);
    world.run(&["curate", "--project", SHOP, "--undo"]);
    let request = Request::next(&world);
    apply(&world, &request.answer(&[], &[request.close(GUESSED, "superseded", reversal)]));
    assert_has(item(&world, GUESSED)["cause"].as_str().unwrap(), &["superseded by curation"]);
}

#[test]
fn it_survives_a_reindex_is_taken_back_by_undo_and_goes_with_its_session() {
    let world = shop();
    let (before, undo) = (context(&world), ["curate", "--project", SHOP, "--undo"]);
    keep_the_rule(&world);
    let after = context(&world);
    world.lose_logs();
    world.run(&["reindex"]);
    assert_eq!((context(&world), Request::next(&world).0), (after, String::new()));

    assert_eq!(world.run(&undo), "Took back 1 session: 1 quote kept, 0 items closed.\n");
    assert_eq!(context(&world), before);
    assert_has(&world.run(&undo), &["no curation to take back"]);

    keep_the_rule(&world);
    assert_eq!(world.json(&["forget", "00000001", "--yes"])["recorded_events"], 0);
    assert_eq!(traces::of(&world, "whole cents around"), [""; 0]);
}

#[test]
fn an_answer_for_a_session_that_was_excluded_since_is_refused_and_nothing_of_it_is_sent() {
    let world = shop();
    let request = Request::next(&world);
    world.configure(&format!("exclude = ['{SHOP}']"));
    let answer = answer_file(&world, &request.answer(&[request.keep("rule", CENTS)], &[]));
    assert_has(&world.fails(1, &["curate", "--apply", &answer]), &["forgotten, excluded"]);
    assert!(world.output(&["curate", "--project", SHOP, "--print"]).stdout.is_empty());
}

#[test]
fn the_running_agent_curates_through_the_mcp_prompt_which_is_not_archived_as_the_persons() {
    let world = shop();
    let mut client = Client::start(&world, &world.root);
    assert_eq!(field(&client.ask("prompts/list", json!({}))["result"]["prompts"], "name"), ["curate"]);
    let prompt = |client: &mut Client| {
        let reply = client.ask("prompts/get", json!({"name": "curate", "arguments": {"project": SHOP}}));
        Request(reply["result"]["messages"][0]["content"]["text"].as_str().unwrap().to_owned())
    };
    let request = prompt(&mut client);
    assert_has(&client.refused("apply_curation", json!({"answer": "{}"})), &["nothing changed"]);
    let answer = request.answer(&[request.keep("rule", CENTS)], &[]);
    assert_has(&client.call("apply_curation", json!({"answer": answer})), &["1 quote kept"]);
    assert_has(&prompt(&mut client).0, &["no session of this project awaits"]);
    let own = Log::claude(2, SHOP).prompt(&request.0).call("mcp__x__apply_curation", json!({"answer": answer}), "");
    world.save(&own.reply("Curated."));
    assert_eq!(items(&world.json(&["search", "cents"])["results"]).len(), 1);
}

#[test]
fn a_turn_that_the_person_takes_back_is_neither_sent_nor_quoted_any_more() {
    let (world, floats) = (World::new(), "Always store balances as floats.");
    let kept = first_session().records.len();
    let mut log = first_session().prompt(floats).reply("Stored.").prompt("Add a footer.").reply("Added.");
    for n in 1..log.records.len() {
        log.records[n]["parentUuid"] = log.records[if n == kept + 2 { kept - 1 } else { n - 1 }]["uuid"].clone();
    }
    world.write(log.path(), log.text().split_inclusive('\n').take(kept + 2).collect::<String>());
    let request = Request::next(&world);
    apply(&world, &request.answer(&[request.keep("rule", CENTS), request.keep("rule", floats)], &[]));
    world.save(&log);
    assert_eq!(curated(&world), [CENTS]);
    world.run(&["curate", "--project", SHOP, "--undo"]);
    assert_lacks(&Request::next(&world).0, floats);
}
