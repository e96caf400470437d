//! Pairs each report with the plan or the person's statement that led to it, so that one change takes one line.

use std::collections::HashMap;

use schema::{Author, EventKind};

use crate::recall::events::{Item, Role, Terms};

/// Maps the id of a plan or a statement to the id of its report.
pub fn of(items: &[Item]) -> HashMap<String, String> {
    let mut by_prompt = HashMap::<_, Vec<_>>::new();
    for item in items {
        let is_choice = matches!(item.event.kind, EventKind::Decision | EventKind::Rule);
        let prompt = match item.role {
            Role::PlanReport => item.event.detail.request.as_ref(),
            Role::Plain | Role::Reversal if is_choice && item.event.author == Author::Person => {
                item.event.message.as_ref()
            }
            _ => None,
        };
        prompt.into_iter().for_each(|prompt| by_prompt.entry(prompt).or_default().push(item));
    }
    let pair = |report: &Item| {
        let (causes, terms) = (by_prompt.remove(report.event.detail.request.as_ref()?)?, Terms::of(&report.event.text));
        let shared = |cause: &Item| Terms::of(&cause.event.text).shared(&terms);
        // A rule need not be about the work that it came with.
        let causes = causes.into_iter().filter(|it| it.event.kind != EventKind::Rule || shared(it) > 0);
        let cause = causes.max_by_key(|cause| (cause.role == Role::PlanReport, shared(cause)))?;
        Some((cause.event.id.clone(), report.event.id.clone()))
    };
    items.iter().filter(|item| item.role == Role::Report).filter_map(pair).collect()
}
