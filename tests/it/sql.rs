//! `sql`: its views, and what it cannot do.

use serde_json::{Value, json};

use crate::mcp::client::{assert_has, assert_lacks};
use crate::support::{Log, World, items};

const MANUAL: &str = include_str!("../../docs/reference/sql.md");

/// A world with a shop and a blog, and the shop's folder.
fn world() -> (World, String) {
    let world = World::new();
    let (shop, blog) = (world.repository("shop"), world.repository("blog"));
    let output = format!("{}\nFAILED tests/a.py::test_expiry - no\n1 failed, 17 passed in 0.10s", "noise ".repeat(99));
    let login = Log::claude(1, &shop)
        .prompt("Implement OAuth login, it's 修复缓存 time")
        .reply("The refreshToken is retried in src/auth.py")
        .edit("src/auth.py", "a", "b")
        .run("pytest", &output, 1)
        .todos(&[("Add token rotation", "pending")]);
    world.save(&login);
    world.save(&Log::codex(2, &blog).prompt("Add a marmalade login").run("ls", &"marmalade ".repeat(99), 0));
    world.run(&["record", "--project", &blog, "checkpoint", "The marmalade is half done"]);
    (world, shop)
}

fn rows(world: &World, query: &str) -> Value {
    world.json(&["sql", "--limit", "0", query])["rows"].take()
}

#[test]
fn the_views_are_stable_and_documented() {
    let world = World::new();
    let names = rows(&world, "SELECT name FROM sqlite_schema WHERE name NOT GLOB '_*'");
    let (help, mut views) = (world.run(&["sql", "--help"]).replace(char::is_whitespace, ""), Vec::new());
    for name in items(&names).iter().map(|row| row[0].as_str().unwrap()) {
        let columns = world.json(&["sql", &format!("SELECT name FROM pragma_table_info('{name}')")]);
        let columns: Vec<_> = items(&columns["rows"]).iter().map(|row| row[0].as_str().unwrap()).collect();
        views.push(format!("{name}({})", columns.join(",")));
        assert_has(&help, &[views.last().unwrap()]);
        assert_has(MANUAL, &[&format!("| `{}` |", columns.join("`, `")), &format!("| `{name}` |")]);
    }
    insta::assert_snapshot!(views.join("\n"));
}

#[test]
fn the_manuals_examples_find_something() {
    let (world, _) = world();
    let examples: Vec<_> = MANUAL.split("```sql\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert!(!examples.is_empty());
    for example in examples {
        assert_ne!(rows(&world, example), json!([]), "{example}");
    }
}

#[test]
fn the_views_agree_with_the_commands() {
    let world = World::with_fixtures();
    let of = |value: &Value, names: &[&str]| names.iter().map(|name| value[name].clone()).collect::<Value>();
    let sessions = rows(&world, "SELECT id, tool, project, title, started_at, messages, source FROM sessions");
    let messages = rows(&world, "SELECT id, kind, text, at FROM messages");
    for session in world.sessions() {
        let listed = of(&session, &["id", "tool", "project", "title", "started_at", "messages", "source"]);
        assert!(items(&sessions).contains(&listed), "{listed}");
        for message in items(&world.json(&["show", "--no-sync", session["id"].as_str().unwrap()])["messages"]) {
            assert!(items(&messages).contains(&of(message, &["id", "kind", "text", "at"])), "{message}");
        }
    }
    let events = world.json(&["events", "--limit", "0"]);
    let events = items(&events["events"]).iter().map(|event| of(event, &["id", "kind", "text", "status", "at"]));
    assert_eq!(rows(&world, "SELECT id, kind, text, status, at FROM events"), events.collect::<Value>());
}

#[test]
fn match_finds_what_search_finds() {
    let (world, _) = world();
    for (words, kinds) in [
        ("oauth LOGIN", &["user"][..]),
        ("缓存", &["user"]),
        ("it''s", &["user"]),
        ("refresh AND retry", &["assistant"]),
        ("src/auth.py", &["assistant", "tool_call"]),
        ("test_expir*", &["tool_result"]),
        ("oauth OR refreshToken", &["assistant", "user"]),
        ("login NOT marmalade", &["user"]),
        ("\"login oauth\"", &[]),
        ("( \" :", &[]),
    ] {
        let kinds: Value = kinds.iter().map(|kind| json!([kind])).collect();
        for source in [
            format!("search_index WHERE search_index MATCH '{words}'"),
            format!("search_index WHERE text MATCH '{words}'"),
            format!("messages WHERE text MATCH '{words}'"),
            format!("messages WHERE id IN (SELECT message FROM search_index s WHERE s.search_index match'{words}')"),
        ] {
            assert_eq!(rows(&world, &format!("SELECT kind FROM {source} ORDER BY kind")), kinds, "{source}");
        }
    }
    let both = "SELECT count(*) FROM search_index WHERE search_index MATCH 'login' AND search_index MATCH 'oauth'";
    assert_eq!(rows(&world, both), json!([[1]]));
    assert_has(&world.fails(1, &["sql", "SELECT * FROM search_index"]), &["MATCH 'some words'"]);
}

#[test]
fn another_project_and_raw_records_are_out_of_reach() {
    let (world, shop) = world();
    let place = rows(&world, "SELECT search_index FROM search_index WHERE search_index MATCH 'marmalade'")[0][0].take();
    for query in [
        "SELECT * FROM sessions, messages".to_owned(),
        "SELECT * FROM events".to_owned(),
        "SELECT * FROM search_index WHERE search_index MATCH 'login OR marmalade'".to_owned(),
        format!("SELECT _text({place}) AS text"),
    ] {
        assert_has(&world.run(&["sql", &query]), &["marmalade"]);
        assert_lacks(&world.run(&["sql", "--project", &shop, &query]), "marmalade");
    }
    for table in ["blocks", "main.entries", "threads", "facts", "prose_index", "resolutions"] {
        let disguised = format!("WITH messages AS (SELECT * FROM {table}) SELECT * FROM messages");
        assert_has(&world.fails(1, &["sql", &disguised]), &["no such table", "The views are"]);
    }
}

#[test]
fn nothing_can_be_written_attached_or_loaded() {
    let (world, _) = world();
    let before = world.everything();
    for (query, advice) in [
        ("DELETE FROM sessions", "only reading"),
        ("UPDATE messages SET text = ''", "only reading"),
        ("WITH a AS (SELECT 1) INSERT INTO events (id) SELECT * FROM a RETURNING id", "only reading"),
        ("CREATE TEMP TABLE a (b)", "only reading"),
        ("DROP VIEW todos", "only reading"),
        ("ATTACH 'data/archive.db' AS archive", "only reading"),
        ("VACUUM INTO 'copy.db'", "only reading"),
        ("PRAGMA writable_schema = 1", "only reading"),
        ("BEGIN", "only reading"),
        ("-- nothing", "one SELECT"),
        ("SELECT 1; SELECT 2", "several statements"),
        ("SELECT load_extension('a')", "not authorized"),
        ("SELECT ?", "parameters"),
        ("SELEC 1", "syntax error"),
    ] {
        assert_has(&world.fails(1, &["sql", query]), &[advice]);
    }
    assert!(!world.root.join("copy.db").exists());
    assert_eq!(world.everything(), before);
}

#[test]
fn time_rows_and_sizes_are_bounded() {
    let world = World::new();
    let endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)";
    let counted = world.json(&["sql", &format!("{endless} SELECT i FROM n")]);
    assert_eq!((items(&counted["rows"]).len(), &counted["more"]), (1000, &json!(true)));
    let stopped = world.fails(1, &["sql", "--timeout", "1", &format!("{endless} SELECT max(i) FROM n")]);
    assert_has(&stopped, &["stopped after 1 s"]);
    assert_has(&world.fails(1, &["sql", "SELECT zeroblob(900000000) || 'a'"]), &["too big"]);
    assert_has(&world.fails(1, &["sql", &format!("SELECT 1 {}", " ".repeat(100_000))]), &["over 100000 bytes"]);
}

#[test]
fn piped_output_is_a_line_a_row_and_safe_for_a_terminal() {
    let world = World::new();
    let printed = world
        .run(&["sql", "\u{feff}select 'a' || char(27) || '[31m' || char(10, 9) || 'b' AS t, NULL AS n, 1.5 AS r;\r\n"]);
    assert_eq!(printed, "t\tn\tr\na b\tNULL\t1.5\n");
    let twins = world.json(&["sql", "SELECT 1 AS a, 2 AS a"]);
    assert_eq!(twins, json!({"columns": ["a", "a"], "rows": [[1, 2]], "more": false}));
}
