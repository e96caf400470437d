//! What people wrote in memory files joins the context.

use super::Project;
use crate::support::items;

const INSTRUCTIONS: &str = "\
# Shop

Run `make` to build.

## Active Goals
- Ship gift cards
- [x] Launch the beta

## Conventions
- Keep prices in `Cents`,
  never in floats

## Blockers
None.

## Session Log
### 2026-01-05
#### Next steps
- Something long finished
";

/// Each item of the context that comes from a file, as `source kind: text`.
fn notes(project: &Project) -> Vec<String> {
    let context = project.json(&["context"]);
    let lists = ["goals", "rules", "decisions", "discoveries", "todos", "blockers"].map(|list| items(&context[list]));
    let describe = |item: &serde_json::Value| {
        Some(format!("{} {}: {}", item["source"].as_str()?, item["kind"].as_str()?, item["text"].as_str()?))
    };
    let mut notes: Vec<_> = lists.into_iter().flatten().filter_map(describe).collect();
    notes.sort();
    notes
}

#[test]
fn open_items_join_the_context_with_their_source_however_the_file_was_saved() {
    let expected = ["AGENTS.md goal: Ship gift cards", "AGENTS.md rule: Keep prices in `Cents`, never in floats"];
    let project = Project::new();
    for saved in [
        INSTRUCTIONS.to_owned(),
        format!("\u{feff}{}", INSTRUCTIONS.replace('\n', "\r\n")),
        INSTRUCTIONS.replace("## Active Goals", "## 🎯 ACTIVE GOALS:\n\n").replace("- ", "* "),
        INSTRUCTIONS.replace("- ", "-\u{a0}").replace("# ", "#\u{a0}"),
        INSTRUCTIONS.replace("## Conventions", "Coding conventions\n---"),
    ] {
        project.write("AGENTS.md", &saved);
        assert_eq!(notes(&project), expected, "{saved}");
    }
    assert!(project.run(&["context"]).contains("AGENTS.md"));
}

#[test]
fn a_memory_folder_and_cursor_rules_are_read_and_masked() {
    let project = Project::new();
    project.write(
        "docs/memory/pending-work.md",
        "## High\n- [ ] Add refunds\n- ~~Add tips~~\n\n## Completed\n- Add carts\n",
    );
    project.write(
        "docs/memory/coding-decisions.md",
        "# Decisions\n\n## 2026-01-05: Use SQLite\n**Reason:** one machine.\n\n## Use XML\nStatus: superseded\n",
    );
    let secret = format!("ghp_{}", "a1B2".repeat(9));
    project.write(".cursorrules", format!("Publish with the token {secret}"));
    let notes = notes(&project);
    assert!(notes[0].starts_with(".cursorrules rule: Publish with the token") && !notes[0].contains(&secret));
    let expected = [
        "docs/memory/coding-decisions.md decision: 2026-01-05: Use SQLite. Reason: one machine.",
        "docs/memory/pending-work.md todo: Add refunds",
    ];
    assert_eq!(notes[1..], expected);
}

#[test]
fn a_tick_retires_work_but_not_a_rule_or_a_decision() {
    let project = Project::new();
    project.write(
        "AGENTS.md",
        "## TODO\n- ✅ Add carts\n## Rules\n- ✅ Use cents\n## Decisions\n### Use SQLite\n✅ Accepted\n",
    );
    assert_eq!(notes(&project), ["AGENTS.md decision: Use SQLite. ✅ Accepted", "AGENTS.md rule: ✅ Use cents"]);
}

#[test]
fn the_readmes_opening_counts_only_failing_all_else() {
    let project = Project::new();
    project.write("README.md", "# Shop\n\n[![CI](ci.svg)](ci)\n\nA small web shop.\n\nMore about it.\n");
    assert_eq!(notes(&project), ["README.md discovery: A small web shop."]);

    let summary = |cwd: &str, title: &str| format!("thread_id: 1\ncwd: {cwd}\n\n# {title}\n\nIt works.\n");
    project.world.write(".codex/memories/rollout_summaries/a.md", summary(&project.top, "Added refunds"));
    project.world.write(".codex/memories/rollout_summaries/b.md", summary(&format!("{}2", project.top), "Elsewhere"));
    assert_eq!(notes(&project), ["~/.codex/memories/rollout_summaries/a.md discovery: Added refunds: It works."]);
}

#[cfg(unix)]
#[test]
fn a_link_out_of_the_repository_is_not_followed() {
    let project = Project::new();
    let private = project.world.write("diary.txt", "Private words");
    for name in [".cursorrules", "pending-work.md"] {
        std::os::unix::fs::symlink(&private, format!("{}/{name}", project.top)).unwrap();
    }
    assert!(notes(&project).is_empty());
}
