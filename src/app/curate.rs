//! Curating a project's memory with a model of the user's, and reviewing it by hand.

use std::path::Path;

use schema::{Event, Time};

use super::{App, ContextQuery, Snapshot};
use crate::base::error::{Context, Error, Result};
use crate::workflow::curate::{Backlog, Curator, Model, Outcome, Request, Run, Scope, pending};

impl App {
    /// The tool or the command that `with` names, else the one that the schedule uses.
    pub fn curation_model(&self, with: Option<&str>) -> Result<Model> {
        let settings = self.places.reloaded()?;
        let with = with.or(settings.config.curate.with.as_deref()).ok_or_else(|| {
            Error::invalid("with", "no model is named")
                .with_hint("give `--with TOOL`, or `--print` the request and `--apply` its answer")
        })?;
        Model::new(&settings, with, None)
    }

    pub fn start_curation<'a>(&'a self, model: &'a Model, since: Option<Time>) -> Result<Run<'a>> {
        self.writable_archive()?;
        Run::start(&self.places, model, scope(since))?.context("another curation is running; try again after it")
    }
}

impl Snapshot {
    fn curator(&self, folder: &Path) -> Result<Curator<'_>> {
        Curator::new(&self.archive, &self.catalog, self.known_project(folder)?)
    }

    pub fn curation_backlog(&self, folder: &Path, since: Option<Time>) -> Result<Backlog> {
        self.curator(folder)?.backlog(scope(since))
    }

    /// The project's next request, if one is due. It is remembered, so that `Recorder::apply_curation` can take its answer.
    pub fn curation_request(&self, folder: &Path, since: Option<Time>) -> Result<Option<Request>> {
        let (request, data) = (self.curator(folder)?.next_request(scope(since))?, &self.archive.settings.data);
        request.iter().try_for_each(|request| pending::save(data, &self.project(folder), &request.extent))?;
        Ok(request)
    }

    /// Takes back the project's latest run that still stands, if it has one.
    pub fn undo_curation(&self, folder: &Path) -> Result<Option<Outcome>> {
        self.curator(folder)?.undo()
    }

    /// The items of the project's context that can be given a verdict: the rules first, then open work, then the rest.
    pub fn standing_items(&self, folder: &Path) -> Result<Vec<Event>> {
        self.known_project(folder)?;
        let it = self.context(folder, &ContextQuery::default())?;
        let next = Vec::from_iter(it.next_action.filter(|next| it.todos.iter().all(|todo| todo.id != next.id)));
        let mut items =
            [it.rules, next, it.blockers, it.bugs, it.todos, it.goals, it.decisions, it.discoveries].concat();
        items.retain(|item| item.detail.source.is_none());
        Ok(items)
    }
}

fn scope(since: Option<Time>) -> Scope {
    Scope { since, is_scheduled: false }
}
