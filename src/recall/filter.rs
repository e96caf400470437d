//! The filters that listing, searching and events share, on every front end.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

use super::changed_files::sessions_that_changed;
use crate::base::dates;
use crate::base::error::Result;
use crate::store::archive::Archive;
use crate::store::catalog::Catalog;
pub use crate::store::catalog::Filter;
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

impl FilterArgs {
    pub fn resolve(&self, archive: &Archive, catalog: &Catalog) -> Result<Filter> {
        let project = self.project.as_ref().map(|given| catalog.find_project(archive, given)).transpose()?;
        Ok(Filter {
            project_key: project.map(|(_, project)| project.key),
            tool: self.tool.as_deref().map(str::parse).transpose()?.map(|tool: ToolId| tool.0),
            branch: self.branch.clone(),
            machine: self.machine.clone(),
            since: self.since.as_deref().map(dates::start_of).transpose()?,
            until: self.until.as_deref().map(dates::end_of).transpose()?,
            deleted: self.deleted,
            automated: None,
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

/// Whether a recorded event passes the filter.
pub fn admits_recorded(archive: &Archive, catalog: &Catalog, filter: &Filter, recorded: &Recorded) -> Result<bool> {
    let Recorded { event, project, branch, machine } = recorded;
    let passes = filter.project_key.as_ref().is_none_or(|key| project.key == *key)
        && filter.tool.is_none_or(|tool| event.tool.as_deref() == Some(tool))
        && (filter.branch.is_none() || filter.branch == *branch)
        && filter.machine.as_ref().is_none_or(|wanted| machine.eq_ignore_ascii_case(wanted))
        && filter.covers(event.at);
    if !passes || !(filter.deleted || filter.changed_file.is_some() || filter.session.is_some()) {
        return Ok(passes);
    }
    let session = event.session.as_deref().map(|id| catalog.fetch(archive, id)).transpose()?.flatten();
    Ok(session.and_then(|session| catalog.root_session(session)).is_some_and(|top| filter.admits(top)))
}
