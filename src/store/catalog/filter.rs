//! Which listed sessions are wanted: as a test of one that is loaded, and as a condition on the table.

use std::collections::HashSet;

use rusqlite::types::Value;
use schema::{SessionNumber, Time};

use super::{Presence, Session};

#[derive(Clone, Default, PartialEq)]
pub struct Filter {
    /// Empty for the sessions that have no project.
    pub project_key: Option<String>,
    pub tool: Option<&'static str>,
    pub branch: Option<String>,
    pub machine: Option<String>,
    pub since: Option<Time>,
    /// The first instant that is left out.
    pub until: Option<Time>,
    pub deleted: bool,
    pub automated: Option<bool>,
    /// The only top-level session.
    pub session: Option<SessionNumber>,
    /// The numbers of the top-level sessions that changed a file.
    pub changed_file: Option<HashSet<SessionNumber>>,
}

impl Filter {
    pub fn of_project(key: &str) -> Self {
        Self { project_key: Some(key.to_owned()), ..Self::default() }
    }

    /// Whether a top-level session passes. For the dates, any overlap is enough.
    pub fn admits(&self, session: &Session) -> bool {
        self.since.is_none_or(|since| session.updated_at >= since)
            && self.until.is_none_or(|until| session.started_at < until)
            && self.admits_at_any_time(session)
    }

    pub fn covers(&self, time: Time) -> bool {
        self.since.is_none_or(|since| time >= since) && self.until.is_none_or(|until| time < until)
    }

    pub fn admits_at_any_time(&self, session: &Session) -> bool {
        self.project_key.as_ref().is_none_or(|key| session.stored_project_key() == key)
            && self.tool.is_none_or(|tool| session.tool == tool)
            && self.branch.as_ref().is_none_or(|branch| session.branch.as_ref() == Some(branch))
            && self.machine.as_ref().is_none_or(|machine| session.machine.eq_ignore_ascii_case(machine))
            && (!self.deleted || session.source == Presence::Deleted)
            && self.automated.is_none_or(|automated| session.automated == automated)
            && self.session.is_none_or(|number| session.number == number)
            && self.changed_file.as_ref().is_none_or(|sessions| sessions.contains(&session.number))
    }

    /// `admits` in SQL, with the values of its parameters.
    pub(super) fn condition(&self) -> (String, Vec<Value>) {
        let text = |text: Option<&str>| text.map(|text| Value::Text(text.to_owned()));
        let time = |time: Option<Time>| time.map(|time| Value::Integer(time.millis()));
        let numbers = self.changed_file.as_ref().map(|numbers| serde_json::json!(numbers).to_string());
        let compared = [
            ("project_key = ?", text(self.project_key.as_deref())),
            ("tool = ?", text(self.tool)),
            ("branch = ?", text(self.branch.as_deref())),
            ("machine = ? COLLATE NOCASE", text(self.machine.as_deref())),
            ("updated_at >= ?", time(self.since)),
            ("started_at < ?", time(self.until)),
            ("number = ?", self.session.map(|number| Value::Integer(number.0))),
            ("number IN (SELECT value FROM json_each(?))", text(numbers.as_deref())),
        ];
        let (mut terms, values): (Vec<_>, _) =
            compared.into_iter().filter_map(|(term, value)| Some((term, value?))).unzip();
        // SQLite uses a partial index only where a query repeats its condition.
        terms.extend(["root = number", "root NOT NULL"]);
        terms.extend(self.automated.map(|automated| if automated { "automated" } else { "NOT automated" }));
        terms
            .extend(self.deleted.then_some("NOT EXISTS (SELECT 1 FROM sightings WHERE unit = catalog.unit AND whole)"));
        (terms.join(" AND "), values)
    }
}
