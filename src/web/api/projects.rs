use std::collections::{BTreeMap, HashMap};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::parameters;
use crate::archive::catalog::Session;
use crate::context::{self, Context};
use crate::web::failure::Answer;
use crate::web::route::{Call, Nothing};

#[derive(Serialize, JsonSchema)]
pub struct ProjectList {
    projects: Vec<ProjectSummary>,
}

#[derive(Serialize, JsonSchema)]
struct ProjectSummary {
    /// Its root folder, which other routes take as `project`.
    project: String,
    /// How many sessions each tool has.
    tools: BTreeMap<String, usize>,
    latest: Session,
}

pub fn list(call: &Call, _: Nothing, _: Nothing) -> Answer<ProjectList> {
    let (_, catalog) = call.open()?;
    let (mut projects, mut index_of) = (Vec::new(), HashMap::new());
    for session in catalog.listed() {
        let (Some(key), Some(root)) = (&session.project_key, &session.project) else { continue };
        let index = *index_of.entry(key).or_insert_with(|| {
            projects.push(ProjectSummary { project: root.clone(), tools: BTreeMap::new(), latest: session.clone() });
            projects.len() - 1
        });
        *projects[index].tools.entry(session.tool.clone()).or_default() += 1;
    }
    Ok(ProjectList { projects })
}

#[derive(Deserialize, JsonSchema)]
pub struct InProject {
    /// Any folder of the project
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
    let (archive, catalog) = call.open()?;
    parameters::project(&scope.project, &archive, &catalog)?;
    let request = context::Request { folder: &archive.settings.expand(&scope.project), sessions: &[], without: None };
    let context = context::build(&archive, &catalog, &request)?;
    Ok(ToldContext { markdown: context.markdown(context::BUDGET), context })
}
