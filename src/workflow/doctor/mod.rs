//! Checks that everything works by using it. A part that is broken does not keep the others from being checked.

mod clients;
mod curation;
mod server;
mod storage;

use adapters::client::Launch;
use serde::Serialize;

use super::setup::receipt::Receipt;
use super::setup::schedule::{self, Job, State};
use super::setup::{instructions, launch, shown};
use crate::base::error::Result;
use crate::base::text;
use crate::base::text::count;
use crate::maintain::verify;
use crate::recall::context;
use crate::store::archive::Archive;
use crate::store::catalog::Catalog;
use crate::store::checkout;
use crate::store::settings::Settings;
use crate::workflow::health::{self, Alert, Occasion};

const INSTALL: &str = "Run `session-memory install`.";

#[derive(Serialize)]
pub struct DoctorReport {
    /// Whether no check found a fault.
    pub ready: bool,
    pub checks: Vec<Check>,
    /// What a deep check found and mended.
    pub deep: Option<verify::Report>,
}

#[derive(Serialize)]
pub struct Check {
    pub subject: &'static str,
    pub verdict: Severity,
    pub message: String,
    /// What the person should do. Set for every fault.
    pub fix: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Ok,
    Note,
    Fault,
}

impl Check {
    fn ok(subject: &'static str, message: impl Into<String>) -> Self {
        Self { subject, verdict: Severity::Ok, message: message.into(), fix: None }
    }

    fn note(subject: &'static str, message: impl Into<String>) -> Self {
        Self { verdict: Severity::Note, ..Self::ok(subject, message) }
    }

    fn fault(subject: &'static str, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { verdict: Severity::Fault, fix: Some(fix.into()), ..Self::ok(subject, message) }
    }
}

/// With `deep`, all of the archive is verified, and mended where it can be.
pub fn examine(places: &Settings, deep: bool) -> Result<DoctorReport> {
    let mut checks = Vec::new();
    let configured = places.reloaded().inspect_err(|error| {
        checks.push(Check::fault("Config", format!("{error}"), "Correct the file, or delete it for the defaults."));
    });
    let settings = configured.as_ref().unwrap_or(places);
    // Without the config, a sync would archive what it excludes and index what it masks.
    let verified = (deep && configured.is_ok()).then(|| storage::verify_all(settings, &mut checks)).flatten();
    let opened = storage::check(settings, configured.is_ok(), deep, &mut checks);
    // Where the storage is at fault, the server is too, and saying so again would hide the cause.
    let can_serve = configured.is_ok() && opened.is_some();
    let receipt = Receipt::read(&settings.data);
    let mut setup = clients::check(settings, &receipt, can_serve)?;
    setup.push(check_schedule(settings, &receipt)?);
    if receipt.launch.is_none() && setup.iter().all(|check| check.verdict == Severity::Fault) {
        setup = vec![Check::fault("Setup", "no client and no schedule is set up yet", INSTALL)];
    }
    checks.extend(setup);
    checks.extend(curation::check(settings, &receipt));
    if let Some((archive, catalog)) = opened {
        let alerts = health::alerts(&archive, Occasion::Asked).unwrap_or_else(|error| vec![Alert::stopped(&error)]);
        checks.extend(
            alerts.into_iter().map(|alert| Check::fault("Archiving", alert.message, text::sentence(&alert.fix))),
        );
        let project = check_project(&archive, &catalog);
        checks.extend(project.unwrap_or_else(|error| vec![storage::fault("Project", &error, deep)]));
    }
    Ok(DoctorReport { ready: checks.iter().all(|check| check.verdict != Severity::Fault), checks, deep: verified })
}

fn check_schedule(settings: &Settings, receipt: &Receipt) -> Result<Check> {
    const SUBJECT: &str = "Schedule";
    let installed = match &receipt.launch {
        None => return Ok(Check::fault(SUBJECT, "nothing has been installed", INSTALL)),
        Some(_) if receipt.without_schedule => {
            return Ok(Check::note(SUBJECT, "left out with --no-schedule, or for want of a scheduler"));
        }
        Some(installed) => installed,
    };
    // The job must read the same folders as this shell, but the running program need not be the copy that was
    // installed.
    let launch = Launch { program: installed.program.clone(), ..launch::current(settings)? };
    let job = Job::new(settings, &launch)?;
    let Some(scheduler) = schedule::choose(&job) else { return Ok(Check::note(SUBJECT, schedule::NONE_FOUND)) };
    let name = scheduler.name();
    Ok(match scheduler.state(&job) {
        Ok(State::Current) => match scheduler.stopped_daemon() {
            Some(fix) => Check::fault(SUBJECT, format!("the sync is in the {name}, but nothing runs it"), fix),
            None => Check::ok(SUBJECT, format!("{name}, every {} minutes", schedule::MINUTES)),
        },
        Ok(State::Absent) => Check::fault(SUBJECT, "no periodic sync is set up", INSTALL),
        Ok(State::Stopped) => Check::fault(SUBJECT, format!("the sync is turned off ({name})"), INSTALL),
        Ok(State::Different) => Check::fault(
            SUBJECT,
            format!("the sync has another program or other folders than this shell ({name})"),
            INSTALL,
        ),
        Err(error) => Check::fault(SUBJECT, format!("{error}"), "Mend that, or run `session-memory watch` instead."),
    })
}

fn check_project(archive: &Archive, catalog: &Catalog) -> Result<Vec<Check>> {
    const SUBJECT: &str = "Project";
    let (settings, folder) = (&archive.settings, std::env::current_dir()?);
    let project = catalog.projects.at(&folder);
    let root = shown(project.root.as_ref(), &settings.home);
    if catalog.projects.excludes(&folder.to_string_lossy(), &project) {
        return Ok(vec![Check::note(SUBJECT, format!("{root} is excluded in config.toml"))]);
    }
    let context = context::build(archive, catalog, &context::Request::of(&folder))?;
    let mut checks = vec![match context::injection_budget(settings, catalog, &project) {
        None => Check::note(SUBJECT, format!("{root} has injection turned off in config.toml")),
        Some(_) if context.is_empty() => Check::note(SUBJECT, format!("{root} has no history yet")),
        Some(budget) => {
            let (sessions, bytes) = (count(context.total_sessions, "session"), context.markdown(budget).len());
            Check::ok(SUBJECT, format!("{root} has {sessions}; a new one starts with {bytes} bytes of context"))
        }
    }];
    let checkout = checkout::around(&folder, &settings.home.dir)?;
    if project.certain
        && !instructions::files_needed(&checkout, settings).iter().all(|file| instructions::has_block(&checkout, file))
    {
        checks.push(Check::note(SUBJECT, "`session-memory init` would tell agents here when to record and checkpoint"));
    }
    Ok(checks)
}
