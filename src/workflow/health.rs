//! Whatever keeps sessions from being archived, in words for the person. Hooks, MCP, `status` and `doctor` all tell
//! what this finds.

use std::path::Path;

use schema::Time;
use schemars::JsonSchema;
use serde::Serialize;

use super::setup::receipt::Receipt;
use super::setup::schedule::MINUTES;
use crate::base::error::{Error, Result};
use crate::base::{dates, text};
use crate::store::archive::{Archive, database};
use crate::store::{runs, seen};

const MINUTE: i64 = 60_000;

/// A schedule is overdue after it has missed this many runs.
const MISSED_RUNS: i64 = 4;

/// A computer that has just woken up has missed runs too. So an unasked alert waits for this many more missed runs.
const FURTHER_RUNS: i64 = 2;

/// A laptop is often offline, so a push that fails is a problem only once none has worked for this long.
#[cfg(feature = "remote")]
const LONGEST_WITHOUT_PUSH: i64 = 24 * 60 * MINUTE;

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Alert {
    pub message: String,
    pub fix: String,
}

impl Alert {
    /// For an error that keeps a sync from running at all.
    pub fn stopped(error: &Error) -> Self {
        let fix = error.hint().unwrap_or("mend that; `session-memory doctor` checks the result");
        Self { message: format!("nothing is being archived: {}", error.message()), fix: fix.to_owned() }
    }
}

impl std::fmt::Display for Alert {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}; {}", self.message, self.fix)
    }
}

/// Whether the person asked for alerts, as with `status`, or would be interrupted by them, as in a hook.
#[derive(Clone, Copy, PartialEq)]
pub enum Occasion {
    Asked,
    Unasked,
}

pub fn alerts(archive: &Archive, occasion: Occasion) -> Result<Vec<Alert>> {
    let mut alerts = losses(archive)?;
    alerts.extend(unreadable_logs(archive)?);
    alerts.extend(schedule(&archive.settings.data, occasion));
    #[cfg(feature = "remote")]
    alerts.extend(backup(archive)?);
    Ok(alerts)
}

/// The databases that were lost and have been started anew.
pub fn losses(archive: &Archive) -> Result<Vec<Alert>> {
    let alert = |file| {
        let lost = match file {
            database::RECORDED => "what was recorded and resolved is missing",
            _ => "sessions whose logs are gone are missing",
        };
        Alert {
            message: format!(
                "{} was lost or emptied, and was started anew, so {lost}",
                archive.settings.data.join(file).display()
            ),
            fix:
                "put back a copy or run `session-memory pull`; failing both, run `session-memory doctor --accept-loss`"
                    .to_owned(),
        }
    };
    Ok(archive.lost_files()?.into_iter().map(alert).collect())
}

fn unreadable_logs(archive: &Archive) -> Result<Option<Alert>> {
    let mut files = seen::files_with_problems(&archive.db)?;
    // A file that will never be readable, such as an encrypted one, is left to `status`.
    files.retain(|file| file.retry.is_some() && archive.settings.adapters().any(|adapter| adapter.id() == file.tool));
    Ok(files.first().map(|first| {
        let others =
            if files.len() > 1 { format!(" (and {})", text::count(files.len() - 1, "other")) } else { String::new() };
        Alert {
            message: format!(
                "{}{others} is not being archived: {}",
                first.path,
                first.problem.as_deref().unwrap_or_default()
            ),
            fix: "make it readable and run `session-memory sync`; `session-memory status` lists all".to_owned(),
        }
    }))
}

fn schedule(data: &Path, occasion: Occasion) -> Option<Alert> {
    let last = runs::last_scheduled(data)?;
    if let Some(error) = last.error {
        let message = format!("the scheduled sync of {} failed: {error}", dates::minute(last.at));
        return Some(Alert { message, fix: "mend that, then run `session-memory sync`".to_owned() });
    }
    let runs_since = |time: Time| (Time::now().millis() - time.millis()) / (i64::from(MINUTES) * MINUTE);
    let is_overdue = runs_since(last.at) >= MISSED_RUNS
        && Receipt::read(data).has_schedule()
        && (occasion == Occasion::Asked || runs_since(runs::overdue_since(data, last.at)) >= FURTHER_RUNS);
    is_overdue.then(|| Alert {
        message: format!(
            "the sync that is scheduled every {MINUTES} minutes has not run since {}",
            dates::minute(last.at)
        ),
        fix: "unless the computer has just woken up, start its scheduler or run `session-memory install`".to_owned(),
    })
}

#[cfg(feature = "remote")]
fn backup(archive: &Archive) -> Result<Option<Alert>> {
    let state = crate::remote::state(archive)?.filter(|state| state.configured);
    let is_old = |pushed_at: Time| Time::now().millis() - pushed_at.millis() > LONGEST_WITHOUT_PUSH;
    Ok(state.filter(|state| state.pushed_at.is_none_or(is_old)).and_then(|state| state.push_problem).map(|problem| {
        Alert {
            message: format!("the archive is not being backed up: {problem}"),
            fix: "then run `session-memory push`".to_owned(),
        }
    }))
}
