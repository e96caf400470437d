//! The filters that listing, searching and events share, on every front end.

use std::collections::HashSet;
use std::path::PathBuf;

use schema::{SessionNumber, Time};
use schemars::JsonSchema;
use serde::Deserialize;

use super::changed_files::sessions_that_changed;
use crate::base::dates;
use crate::base::error::Result;
use crate::store::archive::Archive;
use crate::store::catalog::{Catalog, Presence, Session};
use crate::store::config::ToolId;
use crate::store::recorded::Recorded;

/// Filters as they are given.
#[derive(Clone, Debug, Default, clap::Args, Deserialize, JsonSchema)]
#[command(next_help_heading = "Filters", about = None, long_about = None)]
pub struct FilterArgs {
    /// Only this project, by its name or any of its folders
    #[arg(long, value_name = "DIR")]
    pub project: Option<PathBuf>,
    /// Only this tool, such as claude-code or codex
    #[arg(long, value_parser = checked(str::parse::<ToolId>))]
    pub tool: Option<String>,
    /// Only this git branch
    #[arg(long)]
    pub branch: Option<String>,
    /// Only sessions that changed this file, a file in this folder, or one that fits this glob
    #[arg(long, value_name = "PATH")]
    pub file: Option<String>,
    /// From this time on: 2026-03-01, 3d, yesterday, monday, "last week"
    #[arg(long, value_name = "WHEN", value_parser = checked(dates::start_of))]
    pub since: Option<String>,
    /// Up to and including this time
    #[arg(long, value_name = "WHEN", value_parser = checked(dates::end_of))]
    pub until: Option<String>,
    /// Only sessions from this machine
    #[arg(long, value_name = "NAME")]
    pub machine: Option<String>,
    /// Only sessions whose logs are gone, which now exist in the archive alone
    #[arg(long)]
    #[serde(default)]
    pub deleted: bool,
}

/// A clap value parser that validates with `parse` but keeps the text, so that a bad value is a usage error.
pub fn checked<T>(parse: fn(&str) -> Result<T>) -> impl Fn(&str) -> Result<String> + Clone {
    move |given| parse(given).map(|_| given.to_owned())
}

/// Filters, resolved against the archive.
#[derive(Clone, Default)]
pub struct Filter {
    pub project_key: Option<String>,
    pub tool: Option<&'static str>,
    pub branch: Option<String>,
    pub machine: Option<String>,
    pub since: Option<Time>,
    /// The first instant that is left out.
    pub until: Option<Time>,
    pub deleted: bool,
    /// The only top-level session.
    pub session: Option<SessionNumber>,
    /// The numbers of the top-level sessions that changed the file.
    changed_file: Option<HashSet<SessionNumber>>,
}

impl FilterArgs {
    pub fn resolve(&self, archive: &Archive, catalog: &Catalog) -> Result<Filter> {
        let project = self.project.as_ref().map(|given| catalog.find_project(&archive.settings, given)).transpose()?;
        Ok(Filter {
            project_key: project.map(|(_, project)| project.key),
            tool: self.tool.as_deref().map(str::parse).transpose()?.map(|tool: ToolId| tool.0),
            branch: self.branch.clone(),
            machine: self.machine.clone(),
            since: self.since.as_deref().map(dates::start_of).transpose()?,
            until: self.until.as_deref().map(dates::end_of).transpose()?,
            deleted: self.deleted,
            session: None,
            changed_file: self.file.as_deref().map(|file| sessions_that_changed(archive, catalog, file)).transpose()?,
        })
    }

    /// The filters that are set, as flags, to explain an empty result.
    pub fn describe(&self) -> Option<String> {
        let project = self.project.as_ref().map(|project| project.display().to_string());
        let values = [&project, &self.tool, &self.branch, &self.file, &self.since, &self.until, &self.machine];
        let named = ["project", "tool", "branch", "file", "since", "until", "machine"].iter().zip(values);
        let set = named.filter_map(|(name, value)| Some(format!("--{name} {}", value.as_ref()?)));
        let set: Vec<_> = set.chain(self.deleted.then(|| "--deleted".to_owned())).collect();
        (!set.is_empty()).then(|| set.join(" "))
    }
}

impl Filter {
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
        self.project_key.as_ref().is_none_or(|key| session.project_key.as_ref() == Some(key))
            && self.tool.is_none_or(|tool| session.tool == tool)
            && self.branch.as_ref().is_none_or(|branch| session.branch.as_ref() == Some(branch))
            && self.machine.as_ref().is_none_or(|machine| session.machine.eq_ignore_ascii_case(machine))
            && self.session.is_none_or(|number| session.number == number)
            && (!self.deleted || session.source == Presence::Deleted)
            && self.changed_file.as_ref().is_none_or(|sessions| sessions.contains(&session.number))
    }

    pub fn admits_recorded(&self, catalog: &Catalog, recorded: &Recorded) -> bool {
        let Recorded { event, project, branch, machine } = recorded;
        let needs_session = self.deleted || self.changed_file.is_some() || self.session.is_some();
        let session = || catalog.root_session(catalog.get(event.session.as_deref()?)?);
        self.project_key.as_ref().is_none_or(|key| project.key == *key)
            && self.tool.is_none_or(|tool| event.tool.as_deref() == Some(tool))
            && (self.branch.is_none() || self.branch == *branch)
            && self.machine.as_ref().is_none_or(|wanted| machine.eq_ignore_ascii_case(wanted))
            && self.covers(event.at)
            && (!needs_session || session().is_some_and(|session| self.admits(session)))
    }

    /// The top-level sessions that pass, newest first.
    pub fn sessions<'a>(&self, catalog: &'a Catalog) -> Vec<&'a Session> {
        catalog.top_level().filter(|session| self.admits(session)).collect()
    }
}
