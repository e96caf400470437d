use std::collections::BTreeSet;
use std::path::Path;

use adapters::client::Content;
use serde_json::json;

use super::Document;
use crate::base::error::Result;
use crate::workflow::setup::entries;

const JSON: &[&str] = &[
    "",
    "\n",
    "// nothing yet",
    "{}",
    "{ }\n",
    "{\n}\n",
    "{ /* none */ }",
    "{\n  // none\n}",
    r#"{"a":1,"servers":{},"hooks":{"start":[]}}"#,
    r#"{"servers":{ },"hooks":{"start":[]}}"#,
    r#"{ "servers": { "b": {"command": "b"}, }, }"#,
    "{\n\t\"a\": \"}\" // last\n}\n",
    "{\n    \"a\": [1,\n 2], // last\n    // \"b\": 2,\n\n}",
    "{\"a\": 1 // last\n}",
    "{\"servers\": {\"b\": 1}, \"servers\": {\n\"url\": \"http://é\"}}",
    "{\n  \"hooks\": {\n    \"start\": [\n      {\"hooks\": [{\"command\": \"mine\"}]}\n    ]\n  }\n}\n",
];

const TOML: &[&str] = &[
    "",
    "\n",
    "# nothing yet",
    "model = 'a'",
    "a.x = 1\nb = 2024-01-01\na.y = '''\n[servers]\n'''\n\n\n",
    "[servers]\n",
    "servers.b.command = 'b' # mine\n",
    "[servers.b]\ncommand = \"b\"\n\n# last\n[[other]]\nx = [\n  1,\n]\n",
];

const YAML: &[&str] = &[
    "",
    "# nothing yet",
    "{}",
    "{\"model\": \"a\"}\n",
    "---\nmodel: a\n...\n",
    "model: a",
    "hooks: {}  # none\nservers: {}\n",
    "hooks:\nservers: null\n\n# last\n",
    "hooks:\n  start: []\nservers: ~\n",
    "hooks:\n    start:\n    - command: mine\n      timeout: 5\n\n# about servers\nservers:\n    b:\n        args: [a,\n          b]\n",
    "base: &base\n  a: 1\n\"other\": *base\nlist:\n- 1\ntext: |\n  one\n\n  # two\n\n",
];

fn samples() -> impl Iterator<Item = (&'static Path, &'static str)> {
    let formats = [("a.json", JSON), ("a.toml", TOML), ("a.yaml", YAML)].into_iter();
    formats.flat_map(|(name, texts)| texts.iter().map(move |text| (Path::new(name), *text)))
}

fn contents(path: &Path, program: &str) -> Vec<Content> {
    let server = json!({"command": program, "args": ["mcp"], "env": {"CODEX_HOME": "C:\\é \"#: x"}});
    let hook = |event| Content::Hook {
        keys: vec!["hooks", event],
        value: json!({"command": format!("{program} hook tool {event}")}),
        mark: format!(" hook tool {event}"),
        grouped: path.ends_with("a.json"),
    };
    let hooks = [hook("start"), hook("end")].into_iter().filter(|_| !path.ends_with("a.toml"));
    [Content::Server { keys: vec!["servers"], value: server }].into_iter().chain(hooks).collect()
}

fn add(path: &Path, text: &str, program: &str, made: &mut BTreeSet<String>) -> Result<String> {
    contents(path, program).iter().try_fold(text.to_owned(), |text, content| entries::add(path, &text, content, made))
}

fn remove(path: &Path, text: &str, made: &BTreeSet<String>) -> Result<String> {
    entries::remove_all(path, text, &contents(path, "").iter().collect::<Vec<_>>(), made, false)
}

fn removed(name: &str, text: &str) -> String {
    remove(Path::new(name), text, &BTreeSet::new()).unwrap()
}

#[test]
fn adding_updating_and_removing_gives_back_every_byte() {
    for (path, original) in samples() {
        let mut made = BTreeSet::new();
        let added = add(path, original, "/old", &mut made).unwrap_or_else(|error| panic!("{original:?}: {error}"));
        assert_eq!(add(path, &added, "/old", &mut made).unwrap(), added);
        let updated = add(path, &added, "/new", &mut made).unwrap();
        assert_eq!(updated, added.replace("/old", "/new"));
        let server = &Document::parse(path, &updated).unwrap().value["servers"]["session-memory"];
        assert_eq!((&server["command"], &server["env"]["CODEX_HOME"]), (&json!("/new"), &json!("C:\\é \"#: x")));
        assert_eq!(remove(path, &updated, &made).unwrap(), original, "from {updated}");
    }
}

#[test]
fn entries_are_laid_out_like_the_file() {
    let server = Content::Server { keys: vec!["servers"], value: json!({"command": "x", "args": ["mcp"]}) };
    let added = |name, text| entries::add(Path::new(name), text, &server, &mut BTreeSet::new()).unwrap();
    assert_eq!(
        added("a.json", "{\n\t\"servers\": {\n\t\t\"b\": 1 // mine\n\t}\n}"),
        "{\n\t\"servers\": {\n\t\t\"b\": 1, // mine\n\t\t\"session-memory\": {\n\t\t\t\"command\": \"x\",\n\
         \t\t\t\"args\": [\n\t\t\t\t\"mcp\"\n\t\t\t]\n\t\t}\n\t}\n}"
    );
    assert_eq!(added("a.toml", "a = 1\n"), "a = 1\n\n[servers.session-memory]\ncommand = \"x\"\nargs = [\"mcp\"]\n");
    assert_eq!(
        added("a.yaml", "servers:\n  b: 1\nc: 2\n"),
        "servers:\n  b: 1\n  session-memory:\n    command: \"x\"\n    args: [\"mcp\"]\nc: 2\n"
    );
}

#[test]
fn an_update_keeps_what_the_person_added_and_drops_our_old_variables() {
    let path = Path::new("a.yaml");
    let text =
        "servers:\n  session-memory:\n    command: /old\n    timeout: 5\n    env: {TZ: UTC, HERMES_HOME: /gone}\n";
    let updated = Document::parse(path, &add(path, text, "/new", &mut BTreeSet::new()).unwrap()).unwrap();
    assert_eq!(
        updated.value["servers"]["session-memory"],
        json!({"command": "/new", "timeout": 5, "args": ["mcp"], "env": {"TZ": "UTC", "CODEX_HOME": "C:\\é \"#: x"}})
    );
}

#[test]
fn ours_is_removed_from_a_file_that_the_client_has_rewritten() {
    let shared_group = r#"{"hooks":{"start":[{"hooks":[{"command":"x hook tool start"},{"command":"mine"}]}]}}"#;
    assert_eq!(removed("a.json", shared_group), r#"{"hooks":{"start":[{"hooks":[{"command":"mine"}]}]}}"#);
    let after_comment = "{\"servers\": {\"a\": 1, // mine\n \"session-memory\": {}}}";
    assert_eq!(removed("a.json", after_comment), "{\"servers\": {\"a\": 1 // mine\n }}");
    let scattered =
        "[servers.session-memory]\nargs = [\n 'mcp',\n]\n# mine\n[b]\n[servers.session-memory.env]\nA = '1'\n";
    assert_eq!(removed("a.toml", scattered), "# mine\n[b]\n");
    let dumped = "hooks:\n  start:\n  - command: x hook tool start\n  - command: mine\n";
    assert_eq!(removed("a.yaml", dumped), "hooks:\n  start:\n  - command: mine\n");
}

#[test]
fn what_cannot_be_edited_is_refused_with_its_cause() {
    let deep = "[".repeat(100_000);
    let cases = [
        ("a.json", "{\n\"a\": 1\n\"b\": 2}", "is not JSON"),
        ("a.json", "[]", "the top level is not a map"),
        ("a.json", r#"{"servers": "none"}"#, "`servers` is not a map"),
        ("a.json", r#"{"hooks": {"start": {}}}"#, "`hooks.start` is not a list"),
        ("a.json", &deep, "nesting"),
        ("a.toml", "a = 1\nb = ", "line 2 is not TOML"),
        ("a.toml", "servers = { b = 1 }", "cannot be edited safely"),
        ("a.toml", &format!("a = {deep}"), "is not TOML"),
        ("a.yaml", "a: 1\n b: [", "line 2 is not YAML"),
        ("a.yaml", "servers: {b: 1}", "cannot be edited safely"),
        ("a.yaml", "a: &a {b: 1}\nservers: *a", "`servers` is not a map"),
        ("a.yaml", "a: 1\n---\nb: 2", "more than one"),
        ("a.yaml", &"- ".repeat(100_000), "nested more than"),
    ];
    for (name, text, cause) in cases {
        let error = add(Path::new(name), text, "x", &mut BTreeSet::new()).unwrap_err().to_string();
        assert!(error.contains(cause), "{text:.40}: {error}");
    }
}

#[test]
fn a_mutated_file_is_refused_or_comes_back_whole() {
    const PIECES: &[&str] = &[
        "{", "}", "[", "]", ",", ":", "\"", "#", "//", "\n", " ", "\t", "- ", "null", "7", "é", "=", "|", "[[[[[[[[",
        "{}",
    ];
    let rounds: u64 = std::env::var("ROUNDS").map_or(3000, |rounds| rounds.parse().unwrap());
    let (samples, mut edited) = (samples().collect::<Vec<_>>(), 0);
    for seed in 0..rounds {
        let mut random = fastrand::Rng::with_seed(seed);
        let (path, sample) = samples[random.usize(..samples.len())];
        let installed = add(path, sample, "/old", &mut BTreeSet::new()).unwrap();
        let mut chars: Vec<char> = if random.bool() { sample } else { &installed }.chars().collect();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..=chars.len());
            let (end, new) = match random.u8(..6) {
                0 => (chars.len(), ""),
                1 => (at, samples[random.usize(..samples.len())].1),
                _ => (chars.len().min(at + random.usize(..4)), PIECES[random.usize(..PIECES.len())]),
            };
            chars.splice(at..end, new.chars());
        }
        let (text, mut made) = (String::from_iter(chars), BTreeSet::new());
        let is_theirs = ["/old", "session-memory", " hook ", "#was "].iter().all(|ours| !text.contains(ours));
        let Ok(added) = add(path, &text, "/new", &mut made) else {
            drop(remove(path, &text, &made));
            continue;
        };
        assert!(Document::parse(path, &text).is_ok(), "seed {seed}");
        let restored = remove(path, &added, &made);
        if is_theirs {
            assert_eq!(restored.ok(), Some(text), "seed {seed}: {added}");
            edited += 1;
        }
    }
    assert!(edited > rounds / 50, "only {edited} files could be edited");
}
