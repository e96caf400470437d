//! The sections of a memory file, known by their headings as people word them.

use schema::EventKind;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Section {
    Goals,
    Conventions,
    Blockers,
    Decisions,
    Pending,
    Discoveries,
    Log,
    /// Work that is finished, or decisions that no longer hold.
    Past,
}

/// Each section's headings, in lower case and without a plural `s`.
const HEADINGS: &[(Section, &[&str])] = &[
    (Section::Goals, &["active goal", "current goal", "goal", "project goal", "objective", "current focus"]),
    (Section::Conventions, &["convention", "coding convention", "code convention", "project convention", "rule"]),
    (Section::Blockers, &["blocker", "current blocker", "active blocker", "known blocker", "blocked"]),
    (Section::Decisions, &["decision", "coding decision", "key decision", "design decision", "decision log"]),
    (Section::Pending, &["pending work", "pending", "todo", "to do", "next step", "open task", "backlog"]),
    (Section::Discoveries, &["discoveries", "gotcha", "lessons learned"]),
    (Section::Log, &["session log", "session history"]),
    (
        Section::Past,
        &["done", "completed", "completed work", "recently completed", "resolved", "superseded", "archive"],
    ),
];

impl Section {
    /// The section that a heading names. Ignores letter case, numbering, emoji and a remark in parentheses.
    pub fn headed(heading: &str) -> Option<Self> {
        let heading = heading.split('(').next().unwrap_or_default().to_lowercase();
        let words: Vec<_> = heading.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
        let name = words.join(" ");
        let is_named = |known: &&str| *known == name || Some(*known) == name.strip_suffix('s');
        HEADINGS.iter().find(|(_, names)| names.iter().any(is_named)).map(|(section, _)| *section)
    }

    /// The heading that this program writes.
    pub fn title(self) -> &'static str {
        match self {
            Self::Goals => "Active Goals",
            Self::Conventions => "Conventions",
            Self::Blockers => "Blockers",
            Self::Decisions => "Decisions",
            Self::Pending => "Pending Work",
            Self::Discoveries => "Discoveries",
            Self::Log => "Session Log",
            Self::Past => "Completed",
        }
    }

    /// The kind of the section's items. `None` for history, which gives no notes.
    pub fn kind(self) -> Option<EventKind> {
        match self {
            Self::Goals => Some(EventKind::Goal),
            Self::Conventions => Some(EventKind::Rule),
            Self::Blockers => Some(EventKind::Blocker),
            Self::Decisions => Some(EventKind::Decision),
            Self::Pending => Some(EventKind::Todo),
            Self::Discoveries => Some(EventKind::Discovery),
            Self::Log | Self::Past => None,
        }
    }
}
