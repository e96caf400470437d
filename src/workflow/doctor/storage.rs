//! Opens the archive, syncs it and searches it.

use std::time::Duration;

use super::Check;
use crate::base::error::{Error, ErrorKind, Result, StorageFault, ensure};
use crate::base::text;
use crate::base::text::{clip, count};
use crate::ingest::sync;
use crate::ingest::sync::Options;
use crate::maintain::verify;
use crate::recall::filter::Filter;
use crate::recall::search;
use crate::store::archive::{Archive, database};
use crate::store::catalog::Catalog;
use crate::store::lock::Lock;
use crate::store::settings::Settings;
use crate::workflow::setup::shown;

const SUBJECT: &str = "Storage";
const SYNC_TIME: Duration = Duration::from_secs(10);
const LOCK_PATIENCE: Duration = Duration::from_secs(2);
/// How many titles are searched for. A title that a tool made up need not occur in its session.
const TITLES: usize = 20;
const LONGEST_TITLE: usize = 200;

/// The archive, if it can be read. It is only written to if `may_write`.
pub fn check(settings: &Settings, may_write: bool, deep: bool, checks: &mut Vec<Check>) -> Option<(Archive, Catalog)> {
    let open = |checks: &mut Vec<Check>| -> Result<_> {
        let archive = Archive::open(settings)?;
        if archive.is_read_only {
            checks.push(Check::note("Sync", "the data folder is read-only here, so nothing was imported"));
        } else if may_write {
            checks.extend(catch_up(&archive).unwrap_or_else(|error| Some(fault("Sync", &error, deep))));
        }
        let catalog = Catalog::snapshot(&archive)?;
        Ok((catalog.count(&archive, &Filter::default())?, catalog, archive))
    };
    let (sessions, catalog, archive) =
        open(checks).inspect_err(|error| checks.push(fault(SUBJECT, error, deep))).ok()?;
    let sessions = count(sessions, "session");
    checks.push(Check::ok(SUBJECT, format!("{} holds {sessions}", shown(&settings.data, &settings.home))));
    #[cfg(unix)]
    checks.extend(privacy(settings));
    checks.push(search_titles(&archive, &catalog).unwrap_or_else(|error| fault("Search", &error, deep)));
    Some((archive, catalog))
}

pub fn fault(subject: &'static str, error: &Error, deep: bool) -> Check {
    let is_damage = matches!(error.kind(), ErrorKind::Storage(StorageFault::Damaged | StorageFault::Inconsistent));
    let fix = match error.hint() {
        // A database that does not open is named in its own hint. Other damage is what the deep check has just failed
        // to mend.
        _ if deep && is_damage && subject != SUBJECT => database::replacing(database::ARCHIVE.as_ref()),
        Some(hint) => hint.to_owned(),
        None if deep => database::replacing(database::ARCHIVE.as_ref()),
        None if subject == SUBJECT => {
            "do as the message says; if it names no remedy, run `session-memory doctor --deep`".to_owned()
        }
        None => "run `session-memory doctor --deep`".to_owned(),
    };
    Check::fault(subject, error.message(), text::sentence(&fix))
}

/// Runs the deep check; `None` if it could not run. An archive that does not open is left for `check` to report.
pub fn verify_all(settings: &Settings, checks: &mut Vec<Check>) -> Option<verify::Report> {
    const SUBJECT: &str = "Deep check";
    let archive = Archive::open(settings).ok()?;
    let report = Lock::wait(&archive).and_then(|lock| verify::deep(&archive, &lock));
    let report = report.inspect_err(|error| checks.push(fault(SUBJECT, error, true))).ok()?;
    checks.extend(report.findings.iter().map(|finding| match finding.mended {
        true => Check::note(SUBJECT, &finding.message),
        false => Check::fault(
            SUBJECT,
            &finding.message,
            "Put back a copy of the damaged file alone, or `pull` from a target.",
        ),
    }));
    if report.is_sound() {
        let (logs, sessions) = (count(report.logs, "log"), count(report.sessions, "session"));
        checks.push(Check::ok(SUBJECT, format!("{logs} and {sessions} are sound")));
    }
    Some(report)
}

fn catch_up(archive: &Archive) -> Result<Option<Check>> {
    let report = sync::catch_up(archive, LOCK_PATIENCE, &Options { retry_now: true, ..Options::within(SYNC_TIME) })?;
    let message = match report.warnings.first() {
        Some(first) => format!("{}: {}; `session-memory status` lists all problems", first.path, first.message),
        None if report.behind => "some logs are not archived yet; `session-memory sync` finishes the import".to_owned(),
        None => return Ok(None),
    };
    Ok(Some(Check::note("Sync", message)))
}

#[cfg(unix)]
fn privacy(settings: &Settings) -> Option<Check> {
    use std::os::unix::fs::MetadataExt;
    let is_shared = |path: &std::path::Path| path.metadata().is_ok_and(|file| file.mode() & 0o077 != 0);
    let files = [database::ARCHIVE, database::RECORDED].map(|name| settings.data.join(name));
    (is_shared(&settings.data) && files.iter().any(|file| is_shared(file))).then(|| {
        let command = adapters::client::Shell::Posix.join(&["chmod", "-R", "go-rwx", &settings.data.to_string_lossy()]);
        Check::fault(SUBJECT, "other users can read the archive", format!("Run `{command}`."))
    })
}

/// An index can be empty or broken while its database is sound, so it must really find something.
fn search_titles(archive: &Archive, catalog: &Catalog) -> Result<Check> {
    let finds = |query: &str| -> Result<bool> {
        let everything = Filter::default();
        let request = search::Request { limit: 1, ..search::Request::new(query, &everything) };
        Ok(!search::search(archive, catalog, &request)?.results.is_empty())
    };
    let has_words = |title: &&str| title.split(|c: char| !c.is_alphanumeric()).any(|word| word.len() > 3);
    let titles = catalog
        .select(archive, &Filter::default())?
        .into_iter()
        .filter(|session| session.prompts > 0)
        .map(|session| &*session.title);
    let titles: Vec<_> = titles.filter(has_words).take(TITLES).collect();
    for title in &titles {
        if finds(&clip(title, LONGEST_TITLE))? {
            return Ok(Check::ok("Search", "finds a recent session by its title"));
        }
    }
    ensure!(titles.is_empty(), "no recent session is found by its own title");
    finds("anything")?;
    Ok(Check::ok("Search", "works, though there is nothing to find yet"))
}
