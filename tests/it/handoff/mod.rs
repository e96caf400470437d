//! `handoff`, the files that it keeps, and what people write in them.

mod files;
mod notes;

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Log, World, field, stdout};

struct Project {
    world: World,
    top: String,
}

impl Project {
    fn new() -> Self {
        let world = World::new();
        Self { top: world.repository("it's a $(shop)"), world }
    }

    fn run(&self, args: &[&str]) -> String {
        stdout(self.world.command(args).current_dir(&self.top))
    }

    fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.run(&[args, &["--json"]].concat())).unwrap()
    }

    /// Returns the event's id.
    fn record(&self, kind: &str, text: &str) -> String {
        self.run(&["record", kind, text]);
        let events = self.json(&["events", "--kind", kind]);
        (*field(&events["events"], "id").last().unwrap()).to_owned()
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        self.world.write(Path::new(&self.top).join(name), content);
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(Path::new(&self.top).join(name)).unwrap()
    }

    /// A session that creates, changes and removes a file, opens a pull request and leaves a TODO.
    fn first_day(&self) -> Log {
        let patch = "*** Begin Patch\n*** Add File: src/coupon.rs\n+a\n*** Delete File: src/legacy.rs\n\
                     *** Add File: scratch.txt\n+a\n*** Add File: /tmp/elsewhere.txt\n+a\n*** End Patch";
        Log::codex(1, &self.top)
            .prompt("Add coupon codes to the checkout page")
            .todos(&[("Parse coupon codes", "in_progress"), ("Expire old coupons", "pending")])
            .call("apply_patch", json!({"input": patch}), "Success.")
            .edit("src/cart.rs", "a", "b")
            .edit("src/coupon.rs", "a", "b")
            .call(
                "apply_patch",
                json!({"input": "*** Begin Patch\n*** Delete File: scratch.txt\n*** End Patch"}),
                "Success.",
            )
            .run("cargo test", "test result: ok. 7 passed; 0 failed; 0 ignored", 0)
            .run("gh pr create --fill", "https://github.com/acme/shop/pull/12", 0)
            .todos(&[("Parse coupon codes", "completed"), ("Expire old coupons", "pending")])
            .reply("Coupon codes are parsed and applied to the cart total.")
    }
}

/// The lines under a heading, up to the next one of its level.
#[track_caller]
fn section<'a>(markdown: &'a str, heading: &str) -> &'a str {
    let Some((_, rest)) = markdown.split_once(&format!("## {heading}\n")) else { panic!("no {heading}: {markdown}") };
    rest.split("\n## ").next().unwrap()
}

#[test]
fn the_summary_says_what_is_done_where_work_stopped_and_what_is_next() {
    let project = Project::new();
    project.world.save(&project.first_day());
    project.world.save(&Log::claude(2, &project.world.repository("other")).prompt("Rewrite the stranger's parser"));
    project.world.save(&Log::claude(3, &project.top).prompt("hi").reply("Hello."));
    project.record("rule", "Keep prices in whole cents");
    let summary = project.run(&["handoff"]);
    assert!(summary.contains("Status: in progress. Last worked on 2026-03-02 10:00 in Codex, on main"), "{summary}");
    let done = section(&summary, "Done");
    assert!(done.contains("Finished: Parse coupon codes") && done.contains("Last test run: 7 passed"), "{done}");
    assert!(section(&summary, "Where work stopped").contains("Coupon codes are parsed"), "{summary}");
    assert!(section(&summary, "Next step").trim().starts_with("Expire old coupons"), "{summary}");
    assert!(section(&summary, "Critical context").contains("Rule: Keep prices in whole cents"));
    assert!(section(&summary, "Goals").contains("| stalled     | 2026-03-02 | Add coupon codes"), "{summary}");
    assert!(!summary.contains("stranger"));
    assert_eq!(project.world.git(&project.top, &["status", "--porcelain"]), "", "nothing is written unless asked for");
}

#[test]
fn the_status_follows_the_evidence() {
    let project = Project::new();
    let status = |log: &Log| {
        project.world.save(log);
        project.json(&["handoff"])["handoff"]["status"].clone()
    };
    let asked = project.first_day().prompt("Now show the discount on the receipt too");
    assert_eq!(status(&asked), "interrupted");
    let failing = asked.run("cargo test", "test result: FAILED. 6 passed; 1 failed; 0 ignored", 101).reply("Looking.");
    assert_eq!(status(&failing), "tests_failing");
    project.record("blocker", "The payment sandbox is down");
    assert_eq!(status(&failing), "blocked");
}

#[test]
fn the_goal_table_tells_done_in_progress_stalled_and_new_apart() {
    let project = Project::new();
    project.write("AGENTS.md", "## Active Goals\n- Ship gift cards\n- [STALLED] Move to the new tax API\n");
    let finished = project.record("goal", "Speed up the cart");
    project.run(&["resolve", &finished]);
    project.record("goal", "Translate the receipts");
    let goals = &project.json(&["handoff"])["handoff"]["goals"];
    let mut table: Vec<_> = field(goals, "progress").into_iter().zip(field(goals, "text")).collect();
    table.sort_unstable();
    let expected = [
        ("done", "Speed up the cart"),
        ("in_progress", "Ship gift cards"),
        ("new", "Translate the receipts"),
        ("stalled", "[STALLED] Move to the new tax API"),
    ];
    assert_eq!(table, expected);
}
