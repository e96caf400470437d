mod kinds;
mod outputs;

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::support::{Log, World, field, items, rounds};

#[test]
fn generated_secrets_of_every_kind_are_masked_in_every_context() {
    let (mut total, mut missed) = (0, BTreeMap::<_, Vec<_>>::new());
    for seed in 0..rounds(1) {
        let (world, secrets) = (World::new(), kinds::generate(&mut Rng::with_seed(seed)));
        let log = secrets.iter().fold(Log::claude(1, "/work/shop"), |log, secret| log.run("cat", &secret.text, 0));
        world.save(&log);
        let shown = world.json(&["show", &log.native_id]);
        let outputs: Vec<_> = field(&shown["messages"], "text").into_iter().skip(1).step_by(2).collect();
        assert_eq!(outputs.len(), secrets.len());
        total += secrets.len();
        for (secret, output) in secrets.iter().zip(outputs) {
            if kinds::finder(&[secret]).is_match(output) {
                missed.entry((secret.kind, secret.context)).or_default().push(output.to_owned());
            }
            assert!(["again.", "3}", "dumb", "sort=up", "= 3"].iter().any(|end| output.ends_with(end)), "{output}");
        }
    }
    let misses: usize = missed.values().map(Vec::len).sum();
    println!("missed {misses} of {total}");
    missed.iter().for_each(|(place, texts)| println!("{place:?}: {}, such as {:?}", texts.len(), texts[0]));
    // A random value now and then looks like a word.
    assert!(misses * 200 <= total);
}

#[test]
fn hashes_ids_and_code_stay_searchable() {
    let texts = [
        ("commit 9fceb02d0ae598e95dc970b74767f19372d61af8 broke it", "9fceb02d0ae598e95dc970b74767f19372d61af8"),
        ("session_id: 7c9e6679-7425-40de-944b-e07fc1f90ae7", "7c9e6679-7425-40de-944b-e07fc1f90ae7"),
        ("token_hash = 5d41402abc4b2a76b9719d911017c592", "5d41402abc4b2a76b9719d911017c592"),
        ("const token = await fetchOAuth2Token(client);", "fetchOAuth2Token"),
        ("password = settings.db2_password", "db2_password"),
        ("SSH_KEY=~/.ssh/id_ed25519", "id_ed25519"),
    ];
    let (world, log) =
        (World::new(), texts.iter().fold(Log::claude(1, "/work/shop"), |log, (text, _)| log.reply(text)));
    world.save(&log);
    assert_eq!(field(&world.json(&["show", &log.native_id])["messages"], "text"), texts.map(|(text, _)| text));
    for (_, word) in texts {
        assert_eq!(world.json(&["search", word])["match"], "all", "{word}");
    }
}

#[test]
fn a_new_pattern_reaches_old_sessions_whose_logs_are_gone() {
    let (world, log) = (World::new(), Log::claude(1, "/work/shop").prompt("Unlock it with ACME-90210417 please"));
    world.save(&log);
    assert_eq!(items(&world.json(&["search", "90210417"])["results"]).len(), 1);
    world.lose_logs();
    world.configure("secret_patterns = ['ACME-[0-9]+']");
    assert_eq!(world.json(&["search", "90210417"])["match"], "none");
    assert_eq!(world.sessions()[0]["title"], "Unlock it with [masked] please");
    assert!(world.run(&["show", "--raw", &log.native_id]).contains("ACME-90210417"));
}
