//! Sets up the clients and the schedule, and undoes that. One file that cannot be edited stops nothing else.

use adapters::client::{ConfigEntry, Content, Launch, Moment, Purpose};
use adapters::{Adapter, Home};

use super::editor::Editor;
use super::receipt::{Extent, Receipt};
use super::schedule::{self, Job, State};
use super::{curation, launch, shown};
use crate::base::error::Result;
use crate::store::config::ToolId;
use crate::store::runs;
use crate::store::settings::Settings;

pub struct InstallRequest<'a> {
    /// The clients to set up. Empty means all that are present.
    pub clients: &'a [ToolId],
    pub hooks: bool,
    pub schedule: bool,
    /// The tool or the command with which the schedule is to curate, or `Some(None)` for it to stop.
    pub curate: Option<Option<&'a str>>,
    pub dry_run: bool,
}

#[derive(Default)]
pub struct InstallReport {
    pub edits: Vec<Edit>,
    /// What is left to the person.
    pub steps: Vec<String>,
}

pub struct Edit {
    /// A client's name, or the schedule.
    pub subject: &'static str,
    pub what: String,
    /// A file or a scheduler.
    pub place: String,
    /// Whether anything changed, or would.
    pub outcome: Result<bool>,
}

pub fn install(settings: &Settings, request: &InstallRequest) -> Result<InstallReport> {
    let (home, launch) = (&settings.home, launch::current(settings)?);
    let curation = match request.curate {
        Some(Some(with)) => Some(curation::turn_on(settings, with, request.dry_run)?),
        Some(None) => Some(curation::turn_off(settings, request.dry_run)),
        None => None,
    };
    let (mut receipt, mut report) = (Receipt::read(&settings.data), InstallReport::default());
    let mut editor = Editor { made: &mut receipt.made, dry_run: request.dry_run };
    let present: Vec<_> =
        settings.adapters().filter(|adapter| adapter.client().is_present(home)).map(Adapter::id).collect();
    for &adapter in adapters::ALL {
        let is_present = present.contains(&adapter.id());
        let extent = match is_among(adapter, request.clients) || (is_present && request.clients.is_empty()) {
            true if request.hooks => Extent::Everything,
            true => Extent::WithoutHooks,
            false if is_present => Extent::Nothing,
            false => continue,
        };
        // A later `install` that asks for less removes nothing, so the receipt keeps the larger extent.
        let recorded = receipt.clients.entry(adapter.id().to_owned()).or_insert(extent);
        *recorded = extent.max(*recorded);
        if extent != Extent::Nothing {
            set_up(adapter, extent, home, &launch, &mut editor, &mut report);
        }
    }
    if report.edits.is_empty() {
        report
            .steps
            .push("No supported client was found. Install one and run this again, or name it with --client.".into());
    }
    let is_scheduled = request.schedule && set_up_schedule(&Job::new(settings, &launch)?, &mut editor, &mut report);
    report.edits.extend(curation);
    if launch::is_versioned(&launch) {
        let program = &launch.program;
        report.steps.push(format!("{program} is named after its version. Run `install` again after each upgrade."));
    }
    receipt.without_schedule = !is_scheduled && (request.schedule || !receipt.has_schedule());
    receipt.launch = Some(launch);
    if !request.dry_run {
        receipt.save(&settings.data)?;
        if is_scheduled {
            // The schedule's first run is due from now on.
            runs::note_scheduled(&settings.data, None)?;
        }
    }
    Ok(report)
}

fn set_up(
    adapter: &dyn Adapter,
    extent: Extent,
    home: &Home,
    launch: &Launch,
    editor: &mut Editor,
    report: &mut InstallReport,
) {
    let setup = || (adapter.client().setup)(home, launch);
    let mut entries = setup().entries;
    entries.retain(|entry| extent.covers(entry.purpose));
    let mut changed = Vec::new();
    for group in by_file(&entries) {
        let outcome = editor.add(&group[0].file, &contents(group));
        changed.extend(group.iter().map(|entry| entry.purpose).filter(|_| matches!(outcome, Ok(true))));
        report.edits.push(Edit::of(adapter, group, home, outcome));
    }
    // Whether a step is done can depend on the entries just written.
    let is_due = |concerns, done| extent.covers(concerns) && (changed.contains(&concerns) || done == Some(false));
    let steps = setup().steps.into_iter().filter(|step| is_due(step.concerns, step.done));
    report.steps.extend(steps.map(|step| step.text.to_owned()));
}

/// Tells whether there is a scheduler to set it up with.
fn set_up_schedule(job: &Job, editor: &mut Editor, report: &mut InstallReport) -> bool {
    let Some(scheduler) = schedule::choose(job) else {
        report.steps.push(schedule::NONE_FOUND.to_owned());
        return false;
    };
    report.steps.extend(scheduler.stopped_daemon().map(str::to_owned));
    let outcome = scheduler.state(job).and_then(|state| {
        if state != State::Current && !editor.dry_run {
            scheduler.add(job, editor)?;
        }
        Ok(state != State::Current)
    });
    report.edits.push(Edit::of_schedule(scheduler.name(), outcome));
    true
}

/// Removes our entries from the clients named, or else from every client and the schedule. The report holds only what
/// was there.
pub fn uninstall(settings: &Settings, clients: &[ToolId], dry_run: bool) -> Result<InstallReport> {
    let (mut receipt, mut report) = (Receipt::read(&settings.data), InstallReport::default());
    let launch = receipt.launch.clone().map_or_else(|| launch::current(settings), Ok)?;
    // Variables that moved a client's folder at install time might be unset now, so the receipt supplies them. Where
    // clients are named, a variable that is set now wins, as it picks one of their profiles.
    let then = if clients.is_empty() { Home::at(&settings.home.dir) } else { settings.home.clone() };
    let homes = [launch::completed(then, &launch), settings.home.clone()];
    let mut editor = Editor { made: &mut receipt.made, dry_run };
    for &adapter in adapters::ALL.iter().filter(|adapter| clients.is_empty() || is_among(**adapter, clients)) {
        let [mut entries, mut now] = homes.each_ref().map(|home| (adapter.client().setup)(home, &launch).entries);
        now.retain(|entry| entries.iter().all(|then| then.file != entry.file));
        entries.extend(now);
        for group in by_file(&entries) {
            let outcome = editor.remove(&group[0].file, &contents(group));
            report.edits.push(Edit::of(adapter, group, &settings.home, outcome));
        }
        receipt.clients.insert(adapter.id().to_owned(), Extent::Nothing);
    }
    if clients.is_empty() {
        let job = Job::new(settings, &launch)?;
        for scheduler in schedule::holding(&job) {
            let removed = if dry_run { Ok(()) } else { scheduler.remove(&job, &mut editor) };
            report.edits.push(Edit::of_schedule(scheduler.name(), removed.map(|()| true)));
        }
        report.edits.push(Edit { what: "of quiet sessions".to_owned(), ..curation::turn_off(settings, dry_run) });
    }
    report.edits.retain(|edit| !matches!(edit.outcome, Ok(false)));
    if !dry_run && receipt.launch.is_some() {
        let is_complete = clients.is_empty() && report.edits.iter().all(|edit| edit.outcome.is_ok());
        if is_complete { Receipt::discard(&settings.data) } else { receipt.save(&settings.data) }?;
    }
    Ok(report)
}

fn is_among(adapter: &dyn Adapter, tools: &[ToolId]) -> bool {
    tools.iter().any(|tool| tool.0 == adapter.id())
}

/// Groups entries by file. An adapter lists the entries of one file together.
pub fn by_file(entries: &[ConfigEntry]) -> impl Iterator<Item = &[ConfigEntry]> {
    entries.chunk_by(|a, b| a.file == b.file)
}

fn contents(entries: &[ConfigEntry]) -> Vec<&Content> {
    entries.iter().map(|entry| &entry.content).collect()
}

pub fn describe(entries: &[ConfigEntry]) -> String {
    let name = |entry: &ConfigEntry| match (&entry.content, entry.purpose) {
        (Content::File(_), _) => "plugin",
        (_, Purpose::Server) => "MCP server",
        (_, Purpose::Hook(Moment::SessionStart)) => "context hook",
        (_, Purpose::Hook(Moment::TurnEnd)) => "sync hook",
        (_, Purpose::Rule) => "rule",
    };
    let mut names: Vec<_> = entries.iter().map(name).collect();
    names.dedup();
    names.join(", ")
}

impl Edit {
    fn of(adapter: &dyn Adapter, entries: &[ConfigEntry], home: &Home, outcome: Result<bool>) -> Self {
        Self { subject: adapter.name(), what: describe(entries), place: shown(&entries[0].file, home), outcome }
    }

    fn of_schedule(scheduler: &str, outcome: Result<bool>) -> Self {
        let what = format!("sync every {} minutes", schedule::MINUTES);
        Self { subject: "Schedule", what, place: scheduler.to_owned(), outcome }
    }
}
