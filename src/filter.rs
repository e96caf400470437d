//! The filters that listing, searching and events share, on every front end.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;
use schema::Time;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::archive::Archive;
use crate::archive::catalog::{Catalog, Presence, Session};
use crate::config::ToolId;
use crate::dates;
use crate::project::spelling::folder_key;
use crate::recorded::Recorded;

/// Filters as they are given.
#[derive(Clone, Debug, Default, clap::Args, Deserialize, JsonSchema)]
#[command(next_help_heading = "Filters", about = None, long_about = None)]
pub struct Filters {
    /// Only the project that this folder belongs to
    #[arg(long, value_name = "DIR")]
    pub project: Option<PathBuf>,
    /// Only this tool, such as claude-code or codex
    #[arg(long, value_parser = checked(str::parse::<ToolId>))]
    pub tool: Option<String>,
    /// Only this git branch
    #[arg(long)]
    pub branch: Option<String>,
    /// Only sessions that changed this file
    #[arg(long, value_name = "PATH")]
    pub file: Option<String>,
    /// From this time on: 2026-03-01, 3d, yesterday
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

/// Lets the command line refuse a bad value as wrong usage.
fn checked<T>(parse: fn(&str) -> Result<T>) -> impl Fn(&str) -> Result<String> + Clone {
    move |given| parse(given).map(|_| given.to_owned())
}

/// Filters, resolved against the archive.
#[derive(Default)]
pub struct Filter {
    pub project_key: Option<String>,
    pub tool: Option<&'static str>,
    pub branch: Option<String>,
    pub machine: Option<String>,
    pub since: Option<Time>,
    /// The first instant that is left out.
    pub until: Option<Time>,
    pub deleted: bool,
    /// The numbers of the listed sessions that changed the file.
    changed_file: Option<HashSet<i64>>,
}

impl Filters {
    pub fn resolve(&self, archive: &Archive, catalog: &Catalog) -> Result<Filter> {
        let folder = |folder: &PathBuf| archive.settings.expand(&folder.to_string_lossy());
        Ok(Filter {
            project_key: self.project.as_ref().map(|project| catalog.projects.at(&folder(project)).key),
            tool: self.tool.as_deref().map(str::parse).transpose()?.map(|tool: ToolId| tool.0),
            branch: self.branch.clone(),
            machine: self.machine.clone(),
            since: self.since.as_deref().map(dates::start_of).transpose()?,
            until: self.until.as_deref().map(dates::end_of).transpose()?,
            deleted: self.deleted,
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
    /// Whether a listed session passes. It does if any part of it falls between the dates.
    pub fn admits(&self, session: &Session) -> bool {
        self.project_key.as_ref().is_none_or(|key| session.project_key.as_ref() == Some(key))
            && self.tool.is_none_or(|tool| session.tool == tool)
            && self.branch.as_ref().is_none_or(|branch| session.branch.as_ref() == Some(branch))
            && self.machine.as_ref().is_none_or(|machine| session.machine.eq_ignore_ascii_case(machine))
            && self.since.is_none_or(|since| session.updated_at >= since)
            && self.until.is_none_or(|until| session.started_at < until)
            && (!self.deleted || session.source == Presence::Deleted)
            && self.changed_file.as_ref().is_none_or(|sessions| sessions.contains(&session.number))
    }

    pub fn admits_recorded(&self, catalog: &Catalog, recorded: &Recorded) -> bool {
        let Recorded { event, project, branch, machine } = recorded;
        let session = || catalog.top(catalog.get(event.session.as_deref()?)?);
        self.project_key.as_ref().is_none_or(|key| project.key == *key)
            && self.tool.is_none_or(|tool| event.tool.as_deref() == Some(tool))
            && (self.branch.is_none() || self.branch == *branch)
            && self.machine.as_ref().is_none_or(|wanted| machine.eq_ignore_ascii_case(wanted))
            && self.since.is_none_or(|since| event.at >= since)
            && self.until.is_none_or(|until| event.at < until)
            // Only a session has a log and changes files.
            && (!(self.deleted || self.changed_file.is_some()) || session().is_some_and(|session| self.admits(session)))
    }

    /// The listed sessions that pass, newest first.
    pub fn sessions<'a>(&self, catalog: &'a Catalog) -> Vec<&'a Session> {
        catalog.listed().filter(|session| self.admits(session)).collect()
    }
}

/// Whether `wanted` names the file that a session changed as `path`: by the end of its path, or in full, even where
/// the session ran in another worktree of the project.
pub fn names_file(wanted: &str, path: &str, session: &Session) -> bool {
    let (wanted, path) = (folder_key(wanted.trim_start_matches("./")), folder_key(path));
    let cwd = folder_key(session.cwd.as_deref().unwrap_or_default());
    let is_absolute = path.starts_with('/') || path.get(1..2) == Some(":");
    let full = if is_absolute { path } else { format!("{cwd}/{}", path.trim_start_matches("./")) };
    let in_main_checkout =
        session.project.as_deref().zip(full.strip_prefix(&cwd)).map(|(root, rest)| folder_key(root) + rest);
    let ending = format!("/{wanted}").to_lowercase();
    full == wanted || in_main_checkout == Some(wanted) || full.to_lowercase().ends_with(&ending)
}

fn sessions_that_changed(archive: &Archive, catalog: &Catalog, file: &str) -> Result<HashSet<i64>> {
    let name = file.rsplit(['/', '\\']).next().unwrap_or(file);
    let mut query = archive
        .db
        .prepare("SELECT thread, text FROM facts WHERE kind = 'file_change' AND instr(lower(text), lower(?))")?;
    let mut sessions = HashSet::new();
    for row in query.query_map([name], |row| <(i64, String)>::try_from(row))? {
        let (thread, path) = row?;
        let session = catalog.by_number(thread).filter(|session| names_file(file, &path, session));
        sessions.extend(session.and_then(|session| catalog.top(session)).map(|top| top.number));
    }
    Ok(sessions)
}
