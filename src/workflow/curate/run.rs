//! Sends one request after another to a model, for a person or for the schedule.

use std::collections::HashSet;
use std::sync::atomic::AtomicBool;

use schema::Time;

use super::model::Model;
use super::sent::{self, DAY, SendLog, Sent};
use super::{Curator, Outcome, Request, Scope, answer};
use crate::base::error::{Context, Result};
use crate::base::ids;
use crate::store::archive::Archive;
use crate::store::catalog::{Catalog, Filter};
use crate::store::project::Project;
use crate::store::settings::Settings;

/// The schedule leaves older sessions to the person, so that years of history do not use up every day's allowance.
const SCHEDULED_DAYS: i64 = 14;

/// For how many milliseconds the schedule sends nothing after a request that failed.
const PAUSE: i64 = 60 * 60 * 1000;

/// The archive is opened anew for each step. A model may take minutes, in which a `forget` or an `exclude` must count.
pub struct Run<'a> {
    settings: &'a Settings,
    model: &'a Model,
    log: SendLog,
    id: String,
    scope: Scope,
}

impl<'a> Run<'a> {
    /// `None` while another is under way.
    pub fn start(settings: &'a Settings, model: &'a Model, scope: Scope) -> Result<Option<Self>> {
        let id = ids::random()?;
        Ok(SendLog::lock(&settings.data)?.map(|log| Self { settings, model, log, id, scope }))
    }

    pub fn next_request(&self, project: &Project) -> Result<Option<Request>> {
        let (archive, catalog) = open(self.settings)?;
        Curator::new(&archive, &catalog, project.clone())?.next_request(self.scope)
    }

    /// Stores the valid entries of the model's answer. After an error, nothing of this request is stored.
    pub fn send(&mut self, request: &Request, stop: &AtomicBool) -> Result<Outcome> {
        let Self { settings, model, log, id, scope } = self;
        let (to, bytes, sessions) = (model.name.clone(), request.text.len(), request.extent.sessions());
        let scheduled = scope.is_scheduled;
        log.send(Sent { at: Time::now(), to, bytes, sessions, scheduled, applied: false, error: None }, || {
            let output = model.ask(&request.text, stop)?;
            let answer =
                answer::find(&output).with_context(|| format!("{} said {}", model.name, model.last_words(&output)))?;
            let (archive, catalog) = open(settings)?;
            let verified = super::verify(&archive, &catalog, &request.extent, &answer, id)?;
            archive.recording(|| verified.store(&archive))
        })
    }
}

/// Curates the sessions that have gone quiet, if `config.toml` asks for that, within the day's allowance. The project
/// that was worked on last comes first.
pub fn scheduled(settings: &Settings) -> Result<()> {
    let config = &settings.config.curate;
    let Some(with) = &config.with else { return Ok(()) };
    let (model, now) = (Model::new(settings, with, config.path.as_deref())?, Time::now().millis());
    let scope = Scope { since: Time::from_millis(now - SCHEDULED_DAYS * DAY), is_scheduled: true };
    let Some(mut run) = Run::start(settings, &model, scope)? else { return Ok(()) };
    let has_just_failed = |last: &Sent| !last.applied && last.to == model.name && now - last.at.millis() < PAUSE;
    if run.log.entries.last().is_some_and(has_just_failed) {
        return Ok(());
    }
    for project in active_projects(settings, scope)? {
        // Each project gets a run of its own, to be taken back alone.
        run.id = ids::random()?;
        while let Some(request) = run.next_request(&project)? {
            let used = sent::of_last_day(&run.log.entries).filter(|sent| sent.scheduled).map(|sent| sent.bytes);
            if used.sum::<usize>() + request.text.len() > config.daily_bytes.0 {
                break;
            }
            run.send(&request, &AtomicBool::default())?;
        }
    }
    Ok(())
}

fn active_projects(settings: &Settings, scope: Scope) -> Result<Vec<Project>> {
    let ((archive, catalog), mut seen) = (open(settings)?, HashSet::new());
    let recent = catalog.select(&archive, &Filter { since: scope.since, ..Filter::default() })?.into_iter();
    Ok(recent.filter(|it| seen.insert(&it.project_key)).filter_map(|session| session.to_project()).collect())
}

fn open(settings: &Settings) -> Result<(Archive, Catalog)> {
    let archive = Archive::open(&settings.reloaded()?)?;
    Catalog::snapshot(&archive).map(|catalog| (archive, catalog))
}
