//! `list`, `show` and `search`.

use std::process::Stdio;

use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use crate::support::{Log, World, field, items, stdout};

const SHOP: &str = "/work/shop";

/// One session for each prompt, the last one newest.
fn asked(prompts: &[&str]) -> World {
    let world = World::new();
    for (number, prompt) in (1..).zip(prompts) {
        world.save(&Log::claude(number, SHOP).prompt(prompt));
    }
    world
}

fn titles(world: &World, args: &[&str]) -> Vec<String> {
    let found = world.json(&[&["search"], args].concat());
    items(&found["results"]).iter().map(|result| result["session"]["title"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn words_are_found_however_they_were_written() {
    let prompts = [
        "Retries keep failing",
        "rename parseHttpHeader",
        "open src/auth/token_store.rs",
        "Café menu",
        "修复缓存bug",
        "캐시를 지워줘",
    ];
    let world = asked(&prompts);
    let queries = [
        ("retry fails", 0),
        ("parseHttpHeader", 1),
        ("http header", 1),
        ("parse_http_header", 1),
        ("auth/token_store.rs", 2),
        ("tokenStore", 2),
        ("CAFE", 3),
        ("缓存", 4),
        ("bug", 4),
        ("캐시", 5),
    ];
    for (query, expected) in queries {
        assert_eq!(titles(&world, &[query]), [prompts[expected]], "{query}");
    }
}

#[test]
fn operators() {
    let world = asked(&["token expired twice", "expired token cache", "build --release -x", "authorize valkey"]);
    assert_eq!(titles(&world, &["\"token expired\""]), ["token expired twice"]);
    assert_eq!(titles(&world, &["token -cache"]), ["token expired twice"]);
    assert_eq!(titles(&world, &["token", "-cache"]), ["token expired twice"]);
    assert_eq!(titles(&world, &["redis OR valkey"]), ["authorize valkey"]);
    assert_eq!(titles(&world, &["autho*"]), ["authorize valkey"]);
    for flag in ["--release", "-x", "build --release"] {
        assert_eq!(titles(&world, &["--", flag]), ["build --release -x"], "{flag}");
    }
}

#[test]
fn no_query_is_a_syntax_error() {
    let world = asked(&["don't use a:b AND (c)"]);
    for query in ["don't", "a:b", "AND", "\"", "(", "*", "NEAR(a", "", "^a + b {c}", "- -", "🚀", "a OR", "\"\"\""] {
        assert!(world.json(&["search", "--", query])["results"].is_array(), "{query}");
    }
    assert!(world.fails(1, &["search", &"word ".repeat(1000)]).contains("over 4096 bytes"));
}

#[test]
fn a_question_gets_partial_matches_labelled_so() {
    let world = asked(&["the webhook signature is wrong", "the build is slow"]);
    let found = world.json(&["search", "where did we debug the webhook signature?"]);
    assert_eq!(
        (&found["match"], &found["results"][0]["session"]["title"]),
        (&json!("partial"), &json!("the webhook signature is wrong"))
    );
    assert_eq!(world.json(&["search", "webhook signature"])["match"], "all");
    assert_eq!(world.json(&["search", "zeppelin"])["match"], "none");
}

#[test]
fn prompts_outrank_output_and_the_newer_of_equals_comes_first() {
    let world = asked(&["tune ledger", "trim ledger"]);
    world.save(&Log::claude(3, SHOP).prompt("list files").run("ls", "ledger", 0));
    assert_eq!(titles(&world, &["ledger"]), ["trim ledger", "tune ledger", "list files"]);
    assert_eq!(titles(&world, &["ledger", "--kind", "output"]), ["list files"]);
}

#[test]
fn a_pasted_error_finds_the_output_that_holds_it() {
    let world = asked(&["the pool is shared", "close the connection", "bump the version", "write docs", "add a logo"]);
    world.save(&Log::claude(6, SHOP).prompt("deploy").run("make", "fatal: connection pool is exhausted", 1));
    let hit = &world.json(&["search", "connection pool is exhausted"])["results"][0]["hits"][0];
    let (snippet, start) = (hit["snippet"].as_str().unwrap(), hit["marks"][0][0].as_u64().unwrap() as usize);
    assert_eq!((&hit["kind"], &snippet[start..]), (&json!("tool_result"), "connection pool is exhausted"));
}

#[test]
fn a_misspelt_word_gets_a_suggestion_from_the_same_project_only() {
    let world = asked(&["fix the authentication flow"]);
    assert_eq!(world.json(&["search", "fix authentcation"])["did_you_mean"], "fix authentication");
    assert_eq!(world.json(&["search", "authentcation", "--project", "/work/other"])["did_you_mean"], json!(null));
}

#[test]
fn a_named_period_is_favoured_and_said() {
    let world = World::new();
    for (number, days, prompt) in [(1, 7, "login work one"), (2, 0, "login work two")] {
        let time = Timestamp::now() - SignedDuration::from_hours(24 * days);
        world.save(&Log::claude(number, SHOP).at(&time.to_string()).prompt(prompt));
    }
    assert_eq!(titles(&world, &["login work"])[0], "login work two");
    assert_eq!(titles(&world, &["login work from last week"]), ["login work one", "login work two"]);
    assert!(world.fails(0, &["search", "login work from last week"]).contains("Favouring sessions from last week"));
}

#[test]
fn recorded_events_are_found_at_once_and_open_by_their_id() {
    let world = asked(&["plan the release"]);
    world.run(&["record", "decision", "Invoices are numbered per calendar year"]);
    let found = world.json(&["search", "invoice numbering"]);
    assert_eq!((&found["match"], field(&found["events"], "status")), (&json!("all"), vec!["current"]));
    assert!(world.run(&["show", field(&found["events"], "id")[0]]).contains("per calendar year"));
    assert_eq!(world.json(&["search", "invoice", "--project", SHOP])["events"], json!([]));
}

#[test]
fn filters_narrow_the_list_and_an_empty_one_says_why() {
    let world = World::new();
    world.save(&Log::claude(1, SHOP).prompt("one").edit("src/cart.py", "a", "b"));
    world.save(&Log::codex(2, SHOP).on_branch("fix").at("2026-04-01T02:00:00Z").prompt("two").run(
        "cat src/cart.py",
        "b",
        0,
    ));
    let list = |args: &[&str]| field(&world.json(&[&["list"], args].concat())["sessions"], "title").join(" ");
    assert_eq!(
        [list(&[]), list(&["--limit", "1"]), list(&["--tool", "Codex"]), list(&["--branch", "main"])],
        ["two one", "two", "two", "one"]
    );
    assert_eq!(
        [list(&["--since", "2026-04-01"]), list(&["--until", "2026-03-02"]), list(&["--file", "cart.py"])],
        ["two", "one", "one"]
    );
    assert_eq!(titles(&world, &["--file", "src/cart.py"]), ["one"]);
    assert!(world.fails(0, &["list", "--branch", "gone"]).contains("No session passes --branch gone"));
    let in_california =
        stdout(world.command(&["list", "--since", "2026-03-31", "--until", "2026-03-31"]).env("TZ", "PST8"));
    assert!(in_california.contains("2026-03-31 18:00"), "{in_california}");
}

#[test]
fn mistakes_name_their_cause_and_fix() {
    let world = asked(&["one", "two"]);
    assert!(world.fails(1, &["show", "nosuch"]).contains("`session-memory list` shows the ids"));
    assert!(world.fails(1, &["show", "0000000"]).contains("fits 2 sessions"));
    assert!(world.fails(2, &["list", "--since", "soon"]).contains("write it like 2026-03-01"));
    assert!(world.fails(2, &["list", "--tool", "vim"]).contains("the tools are claude-code"));
    assert!(World::new().fails(0, &["list"]).contains("no sessions yet"));
}

#[test]
fn show_gives_a_part_around_a_message_or_an_event() {
    let world = World::new();
    let log = (0..30).fold(Log::claude(1, SHOP).run("make", "", 0), |log, n| log.prompt(&format!("p{n}")));
    world.save(&log);
    let show = |args: &[&str]| field(&world.json(&[&["show"], args].concat())["messages"], "text").join(" ");
    assert_eq!(show(&[&log.native_id, "--tail", "2"]), "p28 p29");
    let hit = world.json(&["search", "p15"])["results"][0]["hits"][0]["message"].take();
    assert_eq!(
        show(&[&log.native_id, "--around", hit.as_str().unwrap()]),
        "p10 p11 p12 p13 p14 p15 p16 p17 p18 p19 p20"
    );
    assert_eq!(show(&[field(&world.json(&["events", "--kind", "command"])["events"], "id")[0]]), "make  p0 p1 p2 p3");
}

#[test]
fn injected_text_is_no_title_and_no_hit() {
    let world = asked(&["<system-reminder>mind the zeppelin</system-reminder>Fix the cart"]);
    assert_eq!((titles(&world, &["cart"]), titles(&world, &["zeppelin"]).len()), (vec!["Fix the cart".to_owned()], 0));
}

#[test]
fn escape_sequences_from_logs_never_reach_the_terminal() {
    let (world, hostile) = (World::new(), "alarm \x1b]0;owned\x07\x1b[2J\u{9b}1m");
    let log = Log::claude(1, &format!("/work/{hostile}")).on_branch(hostile).prompt(hostile).run(hostile, hostile, 1);
    world.save(&log);
    let id = log.native_id.as_str();
    let commands: [&[&str]; 8] = [
        &[],
        &["list"],
        &["search", "alarm"],
        &["events"],
        &["show", id, "--full"],
        &["show", id, "--json"],
        &["show", id, "--format", "markdown"],
        &["context", "--session", id],
    ];
    for args in commands {
        // With colour forced, nothing strips sequences on the way out.
        let text = stdout(world.command(args).env("CLICOLOR_FORCE", "1"));
        assert!(
            text.contains("alarm") && !["\x1b]", "\x1b[2J", "\u{9b}", "\x07"].iter().any(|bad| text.contains(bad)),
            "{args:?}"
        );
    }
    assert!(!world.run(&["search", "alarm"]).contains('\x1b'), "no colour in a pipe");
}

#[test]
fn a_closed_pipe_is_quiet() {
    let world = asked(&[&"long line\n".repeat(50_000)]);
    for format in ["--full", "--json", "--raw"] {
        let mut child =
            world.command(&["show", "00000001", format]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        let done = child.wait_with_output().unwrap();
        assert_eq!((done.status.code(), String::from_utf8(done.stderr).unwrap()), (Some(0), String::new()), "{format}");
    }
}

#[test]
fn a_pasted_line_beats_many_that_differ_at_one_end_and_a_similar_one_with_a_fix() {
    let world = World::new();
    let line = |number: u32| format!("{number}: NameError: name 'tax_rate' is not defined");
    for number in 1..=30 {
        let log = Log::claude(number, SHOP).prompt(&format!("source {number}")).run("python cart.py", &line(number), 1);
        world.save(&if number == 5 { log.edit("cart.py", "a", "b").run("python cart.py", "12.50", 0) } else { log });
    }
    for number in [1, 15, 30] {
        let found = world.json(&["search", &line(number)]);
        assert_eq!(found["results"][0]["session"]["title"], format!("source {number}"));
        assert!(found["fix"].is_object(), "{found}");
    }
}

#[test]
fn pasted_text_is_no_syntax_and_its_source_comes_first() {
    let lines = [
        "go test -race ./cart: exit status 66",
        "--- FAIL: TestTotals (0.02s)",
        "expected \"paid\" OR \"refunded\", got null",
        "warning: the backup from last week is missing",
        "TypeError: undefined(reading)",
    ];
    let world = World::new();
    for (number, line) in (1..).zip(lines) {
        world.save(&Log::claude(number, SHOP).prompt(&format!("source {number}")).run(
            "make",
            &format!("ok\n{line}\nend"),
            1,
        ));
        let loose: Vec<_> = line.rsplit(|c: char| !c.is_alphanumeric()).collect();
        world.save(&Log::claude(number + 10, SHOP).prompt(&loose.join(" ")).reply(&loose.join(" ")));
    }
    for (number, line) in (1..).zip(lines) {
        let found = world.json(&["search", line]);
        let (first, hit) = (&found["results"][0], &found["results"][0]["hits"][0]);
        assert_eq!(
            (&first["session"]["title"], &found["period"]),
            (&json!(format!("source {number}")), &json!(null)),
            "{line}"
        );
        let start = hit["snippet"].as_str().unwrap().find(line).unwrap();
        assert_eq!(hit["marks"], json!([[start, start + line.len()]]), "{line}");
    }
    assert_eq!(titles(&world, &["ning: the backup\n  from last week is mis"])[0], "source 4");
}

#[test]
fn a_hash_is_found_at_any_length_and_a_number_only_whole() {
    let world = asked(&["revert 4be81c07d2", "order 123456789"]);
    for hash in ["4be81c0", "4BE81C07D2", "4be81c07d2f3a9e45d01"] {
        assert_eq!(titles(&world, &[hash]), ["revert 4be81c07d2"], "{hash}");
    }
    assert!(titles(&world, &["4be81c1"]).is_empty() && titles(&world, &["1234567"]).is_empty());
}

#[test]
fn every_script_is_found_as_it_is_typed() {
    let prompts = ["แก้ภาษีให้ถูกต้อง", "\u{1109}\u{1165}\u{1107}\u{1165} log", "ﾃﾞｰﾀ backup", "office in Wrocław"];
    let world = asked(&prompts);
    for (query, expected) in [("\"ภาษี\"", 0), ("서버", 1), ("データ", 2), ("wroclaw", 3), ("WROCŁAW", 3)]
    {
        assert_eq!(titles(&world, &[query]), [prompts[expected]], "{query}");
    }
}

#[test]
fn file_takes_a_folder_or_a_glob() {
    let (world, top) = (World::new(), "/work/src/shop");
    for (number, path) in (1..).zip(["src/cart/total.py", "web/[id].tsx", "docs/cart.md"]) {
        world.save(&Log::claude(number, top).prompt(&number.to_string()).edit(path, "a", "b"));
    }
    let list = |file: &str| field(&world.json(&["list", "--file", file])["sessions"], "title").join(" ");
    let cases = [
        ("src", "1"),
        ("Src/Cart/", "1"),
        ("/work/src/shop/web", "2"),
        ("[id].tsx", "2"),
        ("*.{py,md}", "3 1"),
        ("src/**", "1"),
        ("src/*.py", ""),
        ("shop/docs/cart.md", "3"),
        ("art.md", ""),
    ];
    for (file, expected) in cases {
        assert_eq!(list(file), expected, "{file}");
    }
}

#[test]
fn a_search_is_sorted_by_date_or_kept_to_one_session() {
    let world = asked(&["tax rate", "tax rate again, at some length", "only tax"]);
    assert_eq!(titles(&world, &["rate tax", "--sort", "newest"]), ["tax rate again, at some length", "tax rate"]);
    assert_eq!(titles(&world, &["rate tax", "--sort", "oldest"]), ["tax rate", "tax rate again, at some length"]);

    world.save(&(0..6).fold(Log::claude(4, SHOP), |log, n| log.prompt(&format!("tax {n}"))));
    let found = world.json(&["search", "tax", "--session", "last"]);
    assert_eq!((items(&found["results"]).len(), items(&found["results"][0]["hits"]).len()), (1, 6));
    assert_eq!(world.json(&["show", "LAST"])["session"]["title"], "tax 0");
}

#[test]
fn html_is_one_harmless_file_without_secrets_or_the_home_folder() {
    let world = World::new();
    let log = Log::claude(1, "/Users/dev/shop")
        .prompt("Fix __init__.py <script>alert(1)</script>")
        .run("cat /Users/dev/.env", "password=Xk29fj3Lq8zv\n/tmp/-Users-dev-shop /Users/developer", 1)
        .reply("**Done** ![x](https://example.com/x.png) [go](javascript:go()) <img src=x>");
    world.save(&log);
    let page = world.run(&["show", "last", "--format", "html"]);
    for part in [
        "__init__.py &lt;script&gt;",
        "<strong>Done</strong>",
        "cat ~/.env",
        "/tmp/~-shop /Users/developer",
        "exit code 1",
    ] {
        assert!(page.contains(part), "{part}: {page}");
    }
    for part in ["<script", "<img", "href=\"javascript", "Xk29fj3Lq8zv", "/Users/dev/"] {
        assert!(!page.contains(part), "{part}: {page}");
    }
    assert!(!world.run(&["show", "last", "--format", "html", "--conversation"]).contains(".env"));
}

#[test]
fn install_is_suggested_only_until_it_has_run() {
    let world = asked(&["one"]);
    assert!(world.run(&[]).contains("session-memory install"));
    world.run(&["install", "--client", "claude-code", "--no-schedule"]);
    assert!(!world.run(&[]).contains("install"));
}
