//! The handoff as Markdown that can be read in a minute.

use super::markdown::{heading, inline, item};
use super::{Handoff, phrases};
use crate::base::{dates, text};

const MOST_OF_A_KIND: usize = 5;
const LONGEST_GOAL: usize = 90;

impl Handoff {
    pub fn markdown(&self) -> String {
        let name = self.project.rsplit('/').next().unwrap_or_default();
        let mut text = heading(1, &format!("Handoff: {name}")) + &format!("Status: {}.", self.status.name());
        if let Some(session) = &self.session {
            let when = dates::minute(session.updated_at);
            text += &format!(" {}", inline(&format!("Last worked on {when} in {}.", phrases::origin(session))));
        }
        let next_step = self.next_step.as_ref().map_or_else(|| "None is on record.".to_owned(), phrases::cited);
        let critical =
            |event: &schema::Event| item(&format!("{}: {}", phrases::label(event.kind), phrases::cited(event)));
        let sections = [
            ("Done", phrases::achievements(&self.work, MOST_OF_A_KIND)),
            ("Where work stopped", inline(self.stopped.as_deref().unwrap_or_default())),
            ("Next step", inline(&next_step)),
            ("Critical context", self.critical.iter().map(critical).collect()),
            ("Goals", self.goal_table()),
        ];
        for (title, body) in sections.iter().filter(|(_, body)| !body.is_empty()) {
            text += &format!("\n\n{}{}", heading(2, title), body.trim_end());
        }
        text + "\n"
    }

    fn goal_table(&self) -> String {
        let row = |status: &str, since: &str, goal: &str| format!("| {status:11} | {since:10} | {goal} |\n");
        let rows = self.goals.iter().map(|goal| {
            let source = goal.event.detail.source.as_ref().map(|file| format!(" ({file})")).unwrap_or_default();
            let cell = inline(&(text::clip(&goal.event.text, LONGEST_GOAL) + &source)).replace('|', "\\|");
            row(goal.progress.name(), &dates::day(goal.event.at), &cell)
        });
        let head = row("Status", "Since", "Goal") + &row(&"-".repeat(11), &"-".repeat(10), "----");
        if self.goals.is_empty() { String::new() } else { head + &rows.collect::<String>() }
    }
}
