//! The reference pages are snapshots of the program's help and JSON, so neither can change unnoticed.
//! `UPDATE_DOCS=1 cargo test reference` writes them anew.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::{Value, json};

use crate::curate::Request;
use crate::support::{Log, World, field, stdout};

/// Compares all of a page from its first section on. What comes before that is written by hand.
fn check_page(name: &str, generated: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/reference").join(name);
    let page = std::fs::read_to_string(&path).unwrap();
    let (introduction, sections) = page.split_at(page.find("\n## ").unwrap_or(page.len()));
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return std::fs::write(path, format!("{introduction}{generated}")).unwrap();
    }
    let diff = similar::TextDiff::from_lines(sections, generated).unified_diff().to_string();
    assert!(
        diff.is_empty(),
        "docs/reference/{name} differs. Released names may only be added to; then set UPDATE_DOCS=1.\n{diff}"
    );
}

#[test]
fn commands() {
    let world = World::new();
    let help = |args: &[&str]| stdout(world.command(args).env("COLUMNS", "110")).replace(".exe", "");
    let overview = help(&["-h"]);
    let listed = overview.lines().take_while(|line| *line != "Options:");
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let mut page = format!("\n## session-memory\n\n```text\n{overview}```\n");
    for name in names.filter(|name| !matches!(*name, "" | "help")) {
        page += &format!("\n## {name}\n\n```text\n{}```\n", help(&[name, "-h"]));
    }
    check_page("commands.md", &page.lines().flat_map(|line| [line.trim_end(), "\n"]).collect::<String>());
}

/// For each command or shared object, the types seen at each path.
#[derive(Default)]
struct Shapes(BTreeMap<String, BTreeMap<String, BTreeSet<&'static str>>>);

impl Shapes {
    fn note(&mut self, owner: &str, path: &str, value: &Value) {
        let has = |names: [&str; 2]| names.iter().all(|name| value.get(name).is_some());
        let name = match value {
            Value::Object(_) if has(["native_id", "source"]) => "SESSION",
            Value::Object(_) if has(["origin", "author"]) => "EVENT",
            Value::Object(_) => return self.note_fields(owner, path, value),
            Value::Array(items) if items.is_empty() => "empty list",
            Value::Array(items) => return items.iter().for_each(|item| self.note(owner, &format!("{path}[]"), item)),
            Value::String(_) => "string",
            Value::Number(_) => "number",
            Value::Bool(_) => "boolean",
            Value::Null => "null",
        };
        self.note_fields(name, "", value);
        self.0.entry(owner.to_owned()).or_default().entry(path.to_owned()).or_default().insert(name);
    }

    fn note_fields(&mut self, owner: &str, path: &str, object: &Value) {
        for (key, value) in object.as_object().into_iter().flatten() {
            self.note(owner, &format!("{path}.{key}"), value);
        }
    }

    fn page(&self) -> String {
        let mut page = String::new();
        for (owner, paths) in &self.0 {
            page += &format!("\n## {owner}\n\n```text\n");
            for (path, types) in paths {
                let is_empty = types.contains("empty list");
                let seen_filled = is_empty && paths.keys().any(|other| other.starts_with(&format!("{path}[]")));
                let types = types.iter().copied().collect::<Vec<_>>().join(" | ").replace("empty list", "list");
                if !seen_filled {
                    page += &format!("{:<40} {types}\n", if path.is_empty() { "." } else { path });
                }
            }
            page += "```\n";
        }
        page
    }
}

#[test]
fn json() {
    let (world, other, mut shapes) = (World::with_fixtures(), World::new(), Shapes::default());
    let (app, target) = (world.repository("app"), world.root.join("target").to_str().unwrap().to_owned());
    let log =
        Log::claude(1, &app).prompt("Add a cart page").edit("cart.py", "a", "b").todos(&[("Ship the cart", "pending")]);
    let log = log.reply("I chose a cookie rather than a table for the cart, because it is simpler.");
    let log = log.run("make", "NameError: total is unset", 1).reply("It needs a value.").edit("cart.py", "b", "total");
    let log = log.run("make", "", 0).run(
        "git commit -m Start",
        &format!("[main {}] Start", &world.git(&app, &["rev-parse", "HEAD"])[..7]),
        0,
    );
    let counted =
        |model| json!({"type": "assistant", "message": {"id": model, "model": model, "usage": {"output_tokens": 9}}});
    let log = log.record(counted("claude-sonnet-4-5")).record(counted("unpriced"));
    world.write(log.path(), log.text() + "not JSON\n");
    world.write(Path::new(&app).join("cart.py"), "total\nby hand");
    let mut run = |world: &World, line: &str| {
        let args: Vec<_> = line.split(' ').map(|arg| arg.replace("APP", &app).replace("TARGET", &target)).collect();
        let folder = if Path::new(&app).starts_with(&world.root) { Path::new(&app) } else { &world.root };
        let mut command = world.command(&[&args[0], "--json"]);
        let printed = command.args(&args[1..]).current_dir(folder).output().unwrap();
        let value: Value = serde_json::from_slice(&printed.stdout).unwrap_or_else(|_| panic!("{line}: {printed:?}"));
        let variant = args
            .get(1)
            .filter(|arg| ["--list", "--off", "--print", "--undo"].contains(&arg.as_str()))
            .map(|flag| format!(" {flag}"))
            .unwrap_or_default();
        shapes.note(&format!("{}{variant}", args[0]), "", &value);
        value
    };
    let lines = [
        "sync",
        "record decision Carts expire after a day",
        "list --limit 0",
        "search carts expire from last week",
        "search isbn spredsheet",
        "events --limit 0",
        "search NameError:total_is_unset",
        "blame cart.py",
        "blame HEAD",
        "projects",
        "usage --by day,week,month,tool,model,project,session,machine",
        "report --since 2020-01-01",
        "sql SELECT(1)",
        "checkpoint tidy",
        "checkpoint --list",
        "context",
        "context --project /home/dev/projects/bookshelf",
        "handoff --write",
        "resume",
        "status",
        "reindex",
        "restore 00000001 --to TARGET-home",
        "push TARGET",
    ];
    for line in lines {
        run(&world, line);
    }
    for session in world.sessions() {
        run(&world, &format!("show {}", session["id"].as_str().unwrap()));
    }
    let todos = run(&world, "events --kind todo --project APP");
    run(&world, &format!("resolve {}", field(&todos["events"], "id")[0]));
    let request = Request(run(&world, "curate --print")["request"].as_str().unwrap().to_owned());
    let keep = ["decision", "rule"].map(|kind| request.keep(kind, "It needs a value."));
    world.write(Path::new(&app).join("answer"), request.answer(&keep, &[]));
    for line in ["curate --apply answer", "events --limit 0", "curate --undo"] {
        run(&world, line);
    }
    #[cfg(feature = "meaning")]
    {
        crate::meaning::turn_on(&world);
        for line in ["embed", "search --meaning basket", "search basket", "embed --off"] {
            run(&world, line);
        }
    }
    world.configure("[curate]\nwith = 'codex'");
    run(&world, "status");
    other.write(other.data.join("remote.key"), std::fs::read(world.data.join("remote.key")).unwrap());
    run(&other, "pull TARGET");
    run(&other, "doctor --deep");
    run(&world, "forget 00000001 --yes");
    check_page("json.md", &shapes.page());
}
