use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::app::{BUDGET, Context, ContextQuery, Overview, ProjectList, RecordedProject};
use crate::web::failure::Answer;
use crate::web::route::{Call, Nothing};

#[derive(Deserialize, JsonSchema)]
pub struct Totals {
    /// Also work out each project's open work and size, which takes longer
    #[serde(default)]
    totals: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct AllProjects {
    #[serde(flatten)]
    with_sessions: ProjectList,
    /// Those that have only recorded events.
    without_sessions: Vec<RecordedProject>,
}

pub fn list(call: &Call, _: Nothing, asked: Totals) -> Answer<AllProjects> {
    let snapshot = call.open()?;
    let without_sessions = snapshot.projects_without_sessions()?;
    Ok(AllProjects { with_sessions: snapshot.projects(asked.totals)?, without_sessions })
}

#[derive(Deserialize, JsonSchema)]
pub struct InProject {
    /// The project's name, or any of its folders
    pub project: String,
}

#[derive(Serialize, JsonSchema)]
pub struct ToldContext {
    #[serde(flatten)]
    context: Context,
    /// The text that an agent gets, in the default budget.
    markdown: String,
}

pub fn context(call: &Call, scope: InProject, _: Nothing) -> Answer<ToldContext> {
    let snapshot = call.open()?;
    snapshot.known_project(scope.project.as_ref())?;
    let context = snapshot.context(scope.project.as_ref(), &ContextQuery::default())?;
    Ok(ToldContext { markdown: context.markdown(BUDGET), context })
}

#[derive(Deserialize, JsonSchema)]
pub struct InZone {
    /// The time zone whose days count, such as Europe/Paris. The server's own if it does not know the name
    pub zone: Option<String>,
}

pub fn overview(call: &Call, scope: InProject, days: InZone) -> Answer<Overview> {
    let snapshot = call.open()?;
    Ok(snapshot.overview(snapshot.known_project(scope.project.as_ref())?, days.zone.as_deref())?)
}
