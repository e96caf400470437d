use std::path::Path;

use serde_json::{Value, json};

use crate::mcp::client::{Client, assert_has};
use crate::support::{Log, World, items, stdout};
use crate::web::server::Server;

const TOTAL: &str = "total = round_to_cents(sum(prices), 'half_even')";
const TAX: &str = "tax = total * rates.for_country(customer.country)";
const BY_HAND: &str = "print('Thank you for shopping with us')";

/// After session 1 and before session 9.
const NOON: &str = "2026-03-02T12:00:00Z";

struct Shop {
    world: World,
    folder: String,
}

impl Shop {
    fn new() -> Self {
        let world = World::new();
        Self { folder: world.repository("shop"), world }
    }

    fn write(&self, path: &str, lines: &[&str]) {
        self.world.write(Path::new(&self.folder).join(path), lines.join("\n") + "\n");
    }

    /// Commits everything, and returns the hash.
    fn commit(&self, subject: &str, authored: &str, committed: &str) -> String {
        self.world.git(&self.folder, &["add", "-A"]);
        let mut git = self.world.program("git");
        git.current_dir(&self.folder).env("GIT_AUTHOR_DATE", authored).env("GIT_COMMITTER_DATE", committed);
        stdout(git.args(["-c", "user.name=dev", "-c", "user.email=dev@example.com", "commit", "-qm", subject]));
        self.world.git(&self.folder, &["rev-parse", "HEAD"]).trim().to_owned()
    }

    fn blame(&self, target: &str) -> Value {
        self.world.json(&["blame", target, "--project", &self.folder])
    }

    /// Each span as `FROM-TO EVIDENCE SESSION`, where a session is its number.
    fn spans(&self, target: &str) -> Vec<String> {
        let describe = |span: &Value| {
            let session = span["session"]["native_id"].as_str().map_or("-", |id| &id[7..8]);
            format!("{}-{} {} {session}", span["from"], span["to"], span["evidence"].as_str().unwrap_or("none"))
        };
        items(&self.blame(target)["spans"]).iter().map(describe).collect()
    }
}

#[test]
fn a_line_leads_to_its_edit_with_the_request_and_the_reason_on_every_front_end() {
    let shop = Shop::new();
    let log = Log::claude(1, &shop.folder).prompt("Round the total to whole cents").reply("Shall I use half-even?");
    shop.world.save(&log.prompt("yes").reply("Banks round half to even.").edit("cart.py", "pass", TOTAL));
    shop.write("cart.py", &[TOTAL, BY_HAND]);
    let hash = shop.commit("Round totals", NOON, NOON);

    assert_eq!(shop.spans("cart.py"), ["1-1 edit 1", "2-2 none -"]);
    let blame = shop.blame("cart.py:1");
    let span = &blame["spans"][0];
    assert_eq!((&span["commit"], &span["subject"]), (&json!(hash), &json!("Round totals")));
    assert_eq!(span["request"]["text"], "Round the total to whole cents");
    assert_eq!(span["reason"]["text"], "Banks round half to even.");

    let text = shop.world.run(&["blame", "--project", "shop", "cart.py"]);
    assert_has(&text, &["cart.py:1\n", "its edit wrote this text", "whole cents", "cart.py:2\n  No evidence"]);
    let show: Vec<_> = text.lines().find_map(|line| line.split_once("session-memory ")).unwrap().1.split(' ').collect();
    assert_has(&shop.world.run(&show), &[TOTAL]);

    let reply =
        Client::start(&shop.world, &shop.folder).call("look_back", json!({"view": "blame", "target": "cart.py"}));
    assert_has(&reply, &["cart.py:1 (", "asked: Round the total", "half to even", "No evidence"]);
    assert_eq!(Server::synced(&shop.world).get("/blame?project=shop&target=cart.py:1"), blame);
}

#[test]
fn nearness_a_later_edit_a_failed_one_and_another_file_or_project_are_no_evidence() {
    let shop = Shop::new();
    let failed = json!({"file_path": format!("{}/cart.py", shop.folder), "old_string": "x", "new_string": TOTAL});
    let near = Log::claude(1, &shop.folder).at("2026-03-02T11:59:00Z").prompt("Work on the cart");
    let near =
        near.edit("cart.py", "a", TAX).exchange("Edit", failed, "No match.", true).edit("docs/cart.py", "a", TOTAL);
    shop.world.save(&near.run("cat cart.py", TOTAL, 0).run(&format!("grep \"{TOTAL}\" cart.py"), TOTAL, 0));
    shop.world.save(&Log::claude(2, &shop.world.repository("blog")).prompt("Add a cart").edit("cart.py", "a", TOTAL));
    shop.world.save(&Log::claude(9, &shop.folder).prompt("Write it again").edit("cart.py", "a", TOTAL));
    shop.write("cart.py", &[TOTAL]);
    shop.write("docs/cart.py", &[TOTAL]);
    shop.commit("Round totals", NOON, NOON);
    assert_eq!(shop.spans("cart.py"), ["1-1 none -"]);
    assert_eq!(shop.spans("docs/cart.py"), ["1-1 edit 1"]);
}

#[test]
fn it_holds_through_a_squash_a_rename_and_a_formatter() {
    let shop = Shop::new();
    shop.world.save(&Log::claude(1, &shop.folder).prompt("Round the total").edit("cart.py", "a", TOTAL));
    let codex = Log::codex(2, &shop.folder).prompt("Add tax").edit("draft.py", "a", TAX);
    shop.world.save(&codex.run("mv draft.py cart.py", "", 0));
    shop.write("cart.py", &[TOTAL, TAX, BY_HAND]);
    let squash = shop.commit("Add the cart (#7)", "2026-03-02T09:00:00Z", NOON);
    shop.world.git(&shop.folder, &["mv", "cart.py", "basket.py"]);
    shop.commit("Rename", NOON, NOON);
    shop.write("basket.py", &["total = round_to_cents(", "    sum(prices), \"half_even\",", ")", TAX, BY_HAND]);
    shop.commit("Format", NOON, NOON);
    assert_eq!(shop.spans("basket.py"), ["1-3 edit 1", "4-4 edit 2", "5-5 none -"]);
    assert_eq!(shop.spans(&squash), ["1-1 edit 1", "2-2 edit 2", "3-3 none -"]);
}

#[test]
fn a_commit_is_evidence_after_a_rebase_but_yields_to_the_edit() {
    let shop = Shop::new();
    shop.world.save(&Log::claude(1, &shop.folder).prompt("Round the total").edit("cart.py", "a", TOTAL));
    let committing = Log::codex(2, "/elsewhere/clone").at(NOON).prompt("Generate the tax table").prompt("commit this");
    shop.world.save(&committing.run("git commit -am 'Add tax'", "[main 1234567] Add tax", 0));
    // Its commit shows that this folder is a clone, so the edits made there count.
    shop.world.save(&Log::codex(3, "/elsewhere/clone").prompt("Thank the customer").edit("cart.py", "a", BY_HAND));
    shop.write("cart.py", &[TOTAL, TAX, BY_HAND]);
    let rebased = shop.commit("Add tax", NOON, "2026-03-09T12:00:00Z");
    assert_eq!(shop.spans("cart.py"), ["1-1 edit 1", "2-2 commit 2", "3-3 edit 3"]);
    assert_eq!(shop.blame(&rebased[..9])["committer"]["request"]["text"], "Generate the tax table");

    shop.write("tax.py", &[TAX]);
    shop.commit("Add tax", "2026-03-10T12:00:00Z", "2026-03-10T12:00:00Z");
    assert_eq!(shop.spans("tax.py"), ["1-1 none -"]);
}

#[test]
fn uncommitted_lines_from_a_subagent_a_worktree_and_a_shell_command_are_traced() {
    let shop = Shop::new();
    let parent = Log::claude(1, &format!("{}/.claude/worktrees/tax", shop.folder)).prompt("Add tax to the cart");
    let child = Log::claude(2, &format!("{}/.claude/worktrees/tax", shop.folder))
        .prompt("Do the tax")
        .edit("cart.py", "a", TAX);
    shop.world.save(&parent);
    shop.world.write(parent.path().replace(".jsonl", "/subagents/agent-a1.jsonl"), child.text());
    let script = format!("cat >> cart.py <<'END'\n{TOTAL}\nEND");
    shop.world.save(&Log::codex(3, &shop.folder).prompt("Round the total").run(&script, "", 0));
    shop.write("cart.py", &[TAX, TOTAL]);
    assert_eq!(shop.spans("cart.py"), ["1-1 edit 1", "2-2 edit 3"]);
    let span = &shop.blame("cart.py:1")["spans"][0];
    assert!(span["commit"].is_null() && span["subagent"].is_string());
    assert_eq!(span["request"]["text"], "Add tax to the cart");

    shop.write("README.md", &["", TOTAL]);
    assert_eq!(shop.spans("README.md:2-99"), ["2-2 none -"]);
}

#[test]
fn a_bad_target_is_refused_with_the_way_out() {
    let shop = Shop::new();
    shop.write("cart.py", &[TOTAL]);
    shop.write("logo.png", &["\0"]);
    let refusal = |target| shop.world.fails(1, &["blame", "--project", &shop.folder, "--", target]);
    assert_has(&refusal("carts.py"), &["neither a file nor a commit", "FILE:FROM-TO"]);
    assert_has(&refusal("--output=x"), &["neither a file nor a commit"]);
    assert_has(&refusal("cart.py:7"), &["no line 7; its last is 1"]);
    assert_has(&refusal("cart.py:3-2"), &["no range of lines"]);
    assert_has(&refusal("logo.png"), &["is not text"]);
    assert_has(&refusal("."), &["is a folder"]);
    assert_eq!(shop.spans("README.md"), [""; 0]);
}
