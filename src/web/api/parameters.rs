//! Checks the parameters that several routes share, so that a refusal names the one at fault.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;

use crate::archive::Archive;
use crate::archive::catalog::{Catalog, Session};
use crate::config::ToolId;
use crate::dates;
use crate::filter::{Filter, Filters};
use crate::project::Project;
use crate::search::{self, Matching};
use crate::web::failure::{Answer, Failure};
use crate::web::route::Call;

/// The most items in one answer.
pub const LARGEST_PAGE: usize = 500;

/// How many items to return, which is `USUAL` unless given.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "usize")]
pub struct Limit<const USUAL: usize>(pub usize);

impl<const USUAL: usize> Default for Limit<USUAL> {
    fn default() -> Self {
        Self(USUAL)
    }
}

impl<const USUAL: usize> TryFrom<usize> for Limit<USUAL> {
    type Error = String;

    fn try_from(limit: usize) -> Result<Self, String> {
        let allowed = (1..=LARGEST_PAGE).contains(&limit);
        allowed.then_some(Self(limit)).ok_or_else(|| format!("must be from 1 to {LARGEST_PAGE}"))
    }
}

impl<const USUAL: usize> JsonSchema for Limit<USUAL> {
    fn schema_name() -> Cow<'static, str> {
        format!("Limit{USUAL}").into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let description = "The most items to return";
        json_schema!({"description": description, "type": "integer", "minimum": 1, "maximum": LARGEST_PAGE, "default": USUAL})
    }
}

pub fn filter(filters: &Filters, archive: &Archive, catalog: &Catalog) -> Answer<Filter> {
    filters.tool.as_deref().map(str::parse::<ToolId>).transpose().map_err(Failure::invalid("tool"))?;
    filters.since.as_deref().map(dates::start_of).transpose().map_err(Failure::invalid("since"))?;
    filters.until.as_deref().map(dates::end_of).transpose().map_err(Failure::invalid("until"))?;
    Ok(filters.resolve(archive, catalog)?)
}

/// The session that the path names.
pub fn session<'a>(call: &Call, catalog: &'a Catalog) -> Answer<&'a Session> {
    catalog.find(call.part("session")).map_err(Failure::unknown("session"))
}

/// The project of a folder that is on this disk or in the archive.
pub fn project(folder: &str, archive: &Archive, catalog: &Catalog) -> Answer<Project> {
    let path = archive.settings.expand(folder);
    let project = catalog.projects.at(&path);
    if !path.is_dir() && !catalog.sessions.iter().any(|session| session.is_in(&project)) {
        return Err(Failure::bad("project", format!("{folder:?} is no folder, and no session ran there")));
    }
    if catalog.projects.excludes(&path.to_string_lossy(), &project) {
        return Err(Failure::bad("project", format!("{folder:?} is excluded by `exclude` in config.toml")));
    }
    Ok(project)
}

/// All that matches a query, under no filter.
pub fn matching<'a>(query: &str, archive: &Archive, catalog: &'a Catalog) -> Answer<Matching<'a>> {
    let request = search::Request { query, filter: &Filter::default(), part: None, limit: 0, without: None };
    Matching::find(archive, catalog, &request).map_err(Failure::invalid("q"))
}
