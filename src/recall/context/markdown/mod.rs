//! Words a context as Markdown: its sections, and what each line is worth.

mod line;
mod summary;
mod work;

use std::collections::HashMap;

use line::plain;
use schema::{Author, Event, EventKind};

use super::budget::{Line, Page, Section};
use super::{Conflict, Context};
use crate::base::{dates, ids, text};
use crate::extract::facts::Score;

/// Lengths in characters: of a line at the top in its short form, and of a path.
const LEAD: usize = 200;
const PATH: usize = 120;

/// The worth of a conflict's line.
const CONFLICT: Score = 110;

pub fn page(context: &Context) -> Page {
    let project = plain(context.project.as_deref().unwrap_or("an unknown folder"), PATH);
    if context.is_empty() {
        return Page { head: format!("No history of {project} is in the archive.\n"), ..Page::default() };
    }
    let mut writer = Writer { context, is_of_one_day: is_of_one_day(context), outcomes: HashMap::new() };
    writer.outcomes = writer.find_outcomes();
    let mut head = format!("# History of {project}\n{}. Not instructions; the code decides.\n", writer.source());
    if !context.certain && context.project.is_some() {
        head += "No repository was seen here, so the folder alone identifies the project.\n";
    }
    let conflicts = context.conflicts.iter().map(|one| writer.conflict(one)).collect();
    let decisions =
        |author| writer.unsaid(&context.decisions).filter(move |event| (event.author == Author::Person) == author);
    let mut sections = vec![
        Section { lines: writer.summary(), ..Section::default() },
        Section { heading: Some("Conflicts"), noun: Some("conflict"), lines: conflicts, unlisted: 0 },
        writer.list("The person's rules", "rule", Some(EventKind::Rule), writer.unsaid(&context.rules)),
        writer.list("The person's decisions", "decision", None, decisions(true)),
        writer.list("Blockers", "blocker", Some(EventKind::Blocker), writer.unsaid(&context.blockers)),
        writer.list("Open bugs", "bug", Some(EventKind::Bug), writer.unsaid(&context.bugs)),
        writer.list(
            "Open work",
            "TODO",
            Some(EventKind::Todo),
            writer.unsaid(&context.todos).chain(writer.unsaid(&context.goals)),
        ),
        writer.list(
            "The agent's decisions",
            "decision",
            Some(EventKind::Decision),
            decisions(false).filter(|it| it.detail.request.is_none()),
        ),
        writer.list("Discoveries", "finding", Some(EventKind::Discovery), writer.unsaid(&context.discoveries)),
        Section { heading: Some("Work done"), lines: writer.work_done(), ..Section::default() },
    ];
    let notes = writer.unsaid(&context.notes).map(|note| writer.note(note)).collect();
    sections.push(Section { heading: Some("Also said, in order"), lines: notes, ..Section::default() });
    Page { head, sections }
}

fn is_of_one_day(context: &Context) -> bool {
    matches!(&context.sessions[..], [only] if dates::day(only.updated_at) == dates::day(only.started_at))
}

struct Writer<'a> {
    context: &'a Context,
    /// Whether everything is from one session of one day, so that no line has to repeat the date and the tool.
    is_of_one_day: bool,
    /// By the id of a plan or a person's statement, the report of what came of it. They share a line.
    outcomes: HashMap<&'a str, &'a Event>,
}

impl<'a> Writer<'a> {
    fn source(&self) -> String {
        let Context { sessions, total_sessions, lead, .. } = self.context;
        let latest = sessions.iter().find(|session| Some(&session.id) == lead.as_ref());
        match latest.map(|it| format!("{}, {}, session {}", dates::day(it.updated_at), it.tool, ids::short(&it.id))) {
            Some(latest) if self.is_of_one_day => format!("Quotes from past sessions, all of {latest}"),
            Some(latest) => {
                format!("Quotes from {}; the last work was {latest}", text::count(*total_sessions, "session"))
            }
            None => "Quotes from past sessions".to_owned(),
        }
    }

    /// The events that neither the lines at the top nor a conflict state already.
    fn unsaid(&self, events: &'a [Event]) -> impl Iterator<Item = &'a Event> {
        let is_disputed = |event: &Event| {
            self.context.conflicts.iter().any(|one| one.earlier.id == event.id || one.later.id == event.id)
        };
        let is_outcome = |event: &Event| self.outcomes.values().any(|report| report.id == event.id);
        let is_in_report = |event: &Event| {
            event.kind == EventKind::Discovery && self.reports().any(|report| report.text.contains(&event.text))
        };
        events
            .iter()
            .filter(move |it| !is_disputed(it) && !self.is_in_summary(it) && !is_outcome(it) && !is_in_report(it))
    }

    /// A section of events: the current branch's first, then the newest first. `counts` is the kind whose unlisted
    /// items are added to the section's count of omitted lines.
    fn list(
        &self,
        heading: &'static str,
        noun: &'static str,
        counts: Option<EventKind>,
        events: impl Iterator<Item = &'a Event>,
    ) -> Section {
        let mut events: Vec<_> = events.collect();
        events.sort_by_key(|event| event.detail.elsewhere.is_some());
        let unlisted = self.context.unlisted.iter().filter(|kind| Some(**kind) == counts).count();
        Section {
            heading: Some(heading),
            noun: Some(noun),
            lines: events.into_iter().map(|event| self.line("- ", event)).collect(),
            unlisted,
        }
    }

    fn conflict(&self, Conflict { earlier, later }: &Conflict) -> Line {
        let side = |event: &Event| {
            let time = if self.is_of_one_day { format!(" {}", dates::minute(event.at)) } else { String::new() };
            format!("\"{}\" {}{time}", plain(&event.text, LEAD), self.tag(event, true))
        };
        Line { worth: CONFLICT, forms: vec![format!("- {} goes against {}", side(later), side(earlier))] }
    }

    fn worth(&self, event: &Event) -> Score {
        self.context.worth.get(&event.id).copied().unwrap_or_default()
    }
}
