use schemars::JsonSchema;
use serde::Deserialize;

use super::projects::InZone;
use crate::app::{Blame, FilterArgs, Report, Usage, UsageBy};
use crate::web::failure::Answer;
use crate::web::route::{Call, Nothing};

#[derive(Deserialize, JsonSchema)]
pub struct Blamed {
    /// FILE, FILE:LINE, FILE:FROM-TO or a commit
    target: String,
    /// The project's name or folder, from which a path is taken; by default the server's working directory
    project: Option<String>,
}

pub fn blame(call: &Call, _: Nothing, blamed: Blamed) -> Answer<Blame> {
    Ok(call.open()?.blame(blamed.project.as_deref().unwrap_or(".").as_ref(), &blamed.target)?)
}

#[derive(Deserialize, JsonSchema)]
pub struct Grouping {
    /// Joined by commas: day (the default), week, month, tool, model, project, session, machine
    #[serde(default)]
    by: String,
    #[serde(flatten)]
    days: InZone,
}

pub fn usage(call: &Call, filters: FilterArgs, grouping: Grouping) -> Answer<Usage> {
    Ok(call.open()?.usage(&filters, &UsageBy::list(&grouping.by)?, grouping.days.zone.as_deref())?)
}

pub fn report(call: &Call, filters: FilterArgs, _: Nothing) -> Answer<Report> {
    Ok(call.open()?.report(&filters)?)
}
