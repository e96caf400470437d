//! `config.toml`, from the file to what the commands do. `inject` is tested with the hooks.

use serde_json::Value;

use super::tool;
use crate::support::{Log, World, field, files_under, items};

fn titles(world: &World, filters: &[&str]) -> Vec<String> {
    let listed = world.json(&[&["list"], filters].concat());
    field(&listed["sessions"], "title").into_iter().map(str::to_owned).collect()
}

fn shop_and_blog() -> World {
    let world = World::new();
    world.save(&Log::claude(1, "/work/shop").prompt("Fix the cart"));
    world.save(&Log::codex(2, "/work/blog").prompt("Draft a post"));
    world
}

#[test]
fn homes_adds_logs_to_the_users_own() {
    let world = shop_and_blog();
    let old = Log::claude(0, "/work/shop").prompt("Start the shop");
    world.write(format!("backup/{}", old.path()), old.text());
    world.configure("homes = ['~/backup', '/not/mounted']");
    assert_eq!(titles(&world, &[]), ["Draft a post", "Fix the cart", "Start the shop"]);
    let places = tool(&world, "claude-code")["places"].clone();
    let usual = items(&places).iter().filter(|place| place["path"].as_str().unwrap().ends_with(".claude"));
    assert_eq!(usual.map(|place| place["exists"] == true).collect::<Vec<_>>(), [true, true, false]);
}

#[test]
fn a_disabled_tool_is_not_read_and_keeps_what_it_had() {
    let world = shop_and_blog();
    world.run(&["sync"]);
    world.configure("disabled_tools = ['codex']");
    world.save(&Log::codex(3, "/work/blog").prompt("Publish it"));
    assert_eq!(titles(&world, &[]), ["Draft a post", "Fix the cart"]);
    assert_eq!(tool(&world, "codex")["state"], "disabled");
    world.configure("");
    assert_eq!(titles(&world, &["--tool", "codex"]), ["Publish it", "Draft a post"]);
}

#[test]
fn an_excluded_project_is_hidden_and_no_longer_archived_but_never_deleted() {
    let world = shop_and_blog();
    world.run(&["sync"]);
    world.configure("exclude = ['/work/blog']");
    world.save(&Log::claude(3, "/work/blog/drafts").prompt("Rewrite the post"));
    world.save(&Log::claude(4, "/work/blog-engine").prompt("Speed up rendering"));
    assert_eq!(titles(&world, &[]), ["Speed up rendering", "Fix the cart"]);
    assert_eq!(world.json(&["search", "post"])["match"], "none");
    world.lose_logs();
    world.configure("");
    assert_eq!(titles(&world, &[]), ["Speed up rendering", "Draft a post", "Fix the cart"]);
}

#[test]
fn status_says_that_the_current_project_is_excluded() {
    let world = World::new();
    world.configure(&format!("exclude = ['{}']", world.root.display()));
    assert!(world.run(&["status"]).contains("excluded in config.toml"));
}

#[test]
fn same_project_joins_folders() {
    let world = shop_and_blog();
    assert_eq!(titles(&world, &["--project", "/work/shop"]), ["Fix the cart"]);
    world.configure("same_project = [['/work/shop', '/work/blog']]");
    for folder in ["/work/shop", "/work/blog"] {
        assert_eq!(titles(&world, &["--project", folder]), ["Draft a post", "Fix the cart"]);
    }
}

#[test]
fn a_new_secret_pattern_masks_what_is_already_archived() {
    let world = World::new();
    world.save(&Log::claude(1, "/work/shop").prompt("The gate opens with acme4815162342 today"));
    assert_eq!(world.json(&["search", "acme4815162342"])["match"], "all");
    world.lose_logs();
    world.configure(r"secret_patterns = ['acme\d{10}']");
    assert_eq!(world.json(&["search", "acme4815162342"])["match"], "none");
    let found = world.run(&["search", "gate"]);
    assert!(found.contains("opens with") && !found.contains("4815162342"), "{found}");
}

#[test]
fn machine_names_the_sessions_read_here() {
    let world = shop_and_blog();
    world.configure("machine = 'laptop'");
    assert_eq!(field(&Value::from(world.sessions()), "machine"), ["laptop", "laptop"]);
}

#[test]
fn remote_is_the_target_of_a_push_and_of_the_scheduled_sync() {
    let world = shop_and_blog();
    assert!(world.json(&["status"])["remote"].is_null());
    world.configure("machine = 'laptop'\nremote = '~/shared'");
    let before_any_push = world.output(&["sync", "--quiet"]);
    assert!(before_any_push.status.success() && !before_any_push.stderr.is_empty(), "{before_any_push:?}");
    world.run(&["push"]);
    let pushed = files_under(&world.home.join("shared")).len();
    world.save(&Log::claude(3, "/work/shop").prompt("Add a test"));
    world.run(&["sync", "--quiet"]);
    assert!(files_under(&world.home.join("shared")).len() > pushed);
    let page = world.run(&["status"]);
    assert!(page.contains("laptop (this one)") && !page.contains("never"), "{page}");
}

#[test]
fn the_file_reads_the_same_however_it_was_saved() {
    let saved = [
        "disabled_tools = ['codex']",
        "\u{feff}\r\n# Mine\r\n\r\ndisabled_tools = [\r\n  \"codex\",\r\n]\r\n",
        "Disabled-Tools\t= [' Codex ']",
    ];
    for text in saved {
        let world = shop_and_blog();
        world.configure(text);
        assert_eq!(titles(&world, &[]), ["Fix the cart"], "{text:?}");
    }
}

#[test]
fn a_mistake_is_named_with_its_line_and_key_and_nothing_is_archived() {
    let mistakes = [
        ("\nexlude = ['/work/blog']", "line 2: unknown key `exlude`; did you mean `exclude`?"),
        ("exclude = '/work/blog'", "line 1, `exclude`"),
        ("homes = []\ndisabled_tools = ['codx']", "line 2, `disabled_tools`: unknown tool \"codx\""),
        ("secret_patterns = ['(']", "line 1, `secret_patterns`: not a regular expression"),
        ("same_project = ['/work/shop', '/work/blog']", "line 1, `same_project`"),
        ("[[inject]]\nbudjet = 2000", "line 2: unknown key `budjet`; did you mean `budget`?"),
    ];
    let world = shop_and_blog();
    for (text, message) in mistakes {
        world.configure(text);
        let said = world.fails(1, &["sync"]);
        assert!(said.contains("config.toml") && said.contains(message), "{said}");
    }
    assert!(!world.data.join("archive.db").exists());
}

#[test]
fn the_manuals_example_is_valid() {
    let manual = include_str!("../../../docs/reference/configuration.md");
    let example = manual.split("```toml").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    let world = World::new();
    world.configure(example);
    assert_eq!(world.json(&["list", "--no-sync"])["total"], 0);
}
