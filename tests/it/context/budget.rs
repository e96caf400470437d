//! A context fits its budget however much there is to say.

use super::{first_day, page};
use crate::events::{SHOP, world_of};
use crate::mcp::client::{assert_has, assert_lacks};
use crate::support::Log;

/// Sessions that each leave work of their own open, in the way that `leave` says.
fn busy(sessions: u32, leave: fn(Log, &str) -> Log) -> Vec<Log> {
    let session = |number: u32| {
        let todo = format!(
            "Migrate the größte table {number} with all of its indexes, views, grants and triggers to shard {}",
            number + 1000
        );
        let log = Log::codex(number + 2, SHOP).prompt(&format!("Build report {number}")).edit("report.py", "a", "b");
        leave(log, &todo).reply("The report is in.")
    };
    (0..sessions).map(session).collect()
}

#[test]
fn every_budget_is_kept_with_whole_items_and_a_count_of_the_rest() {
    let world = world_of(&busy(120, |log, todo| log.prompt(&format!("todo: {todo}"))));
    let whole = world.run(&["context", "--project", SHOP, "--budget", "100000"]);
    assert!(page(&world, SHOP).len() <= 6000 && whole.len() > 6000);
    for budget in [500, 777, 1500, 3000, 6000] {
        let page = world.run(&["context", "--project", SHOP, "--budget", &budget.to_string()]);
        assert!(page.len() <= budget, "{page}");
        assert_has(&page, &["Build report 119"]);
        for item in page.lines().filter(|line| line.starts_with("- ")) {
            assert!(whole.lines().any(|line| line == item), "{item}");
        }
        let left_out = super::line(&page, "Left out: ").split([':', ',']).find(|part| part.contains("TODO")).unwrap();
        let left_out: usize = left_out.split_whitespace().next().unwrap().parse().unwrap();
        assert!(left_out + page.matches("größte").count() >= 119, "{page}");
    }
    assert_has(&world.fails(2, &["context", "--budget", "10"]), &["at least 500"]);
}

#[test]
fn age_wears_out_an_agents_list_but_not_a_rule() {
    let world = world_of(&[busy(60, |log, todo| log.todos(&[(todo, "pending")])), vec![first_day(SHOP)]].concat());
    let page = page(&world, SHOP);
    assert!(page.len() < 5000, "the budget is a ceiling, and no target: {page}");
    assert_has(&page, &["Never log a token", "table 58 "]);
    assert_lacks(&page, "token rotation");
    assert_eq!(crate::events::event(&world, "todo", "token rotation")["status"], "open");
}
