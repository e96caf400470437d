//! Joins lines with the same evidence into spans, and finds the request and the reason behind each.

use std::collections::HashMap;

use schema::{Kind, Time};
use schemars::JsonSchema;
use serde::Serialize;

use super::commits::Committer;
use super::target::{File, Target};
use crate::base::error::Result;
use crate::base::ids;
use crate::base::mask::{Masked, Masker};
use crate::recall::request::{Quote, Requests};
use crate::store::archive::Archive;
use crate::store::archive::row_id::MessageRowId;
use crate::store::catalog::{Catalog, Session};

#[derive(Serialize, JsonSchema)]
pub struct Blame {
    /// The root folder of the project.
    pub project: String,
    pub spans: Vec<Span>,
    /// Where a commit was named: the session that made it, which need not have written its lines.
    pub committer: Option<Source>,
}

#[derive(Serialize, JsonSchema)]
pub struct Span {
    /// From the top of the working tree.
    pub path: String,
    pub from: usize,
    pub to: usize,
    /// `None` for uncommitted lines.
    pub commit: Option<String>,
    pub subject: Option<Masked>,
    #[serde(flatten)]
    pub source: Source,
}

/// All is `None` where there is no evidence.
#[derive(Clone, Default, Serialize, JsonSchema)]
pub struct Source {
    /// A top-level session.
    pub session: Option<Session>,
    /// The id of the subagent whose log holds `message` and `reason`, if it is not the session's own.
    pub subagent: Option<String>,
    /// The id of the edit, or of git's answer to the commit.
    pub message: Option<String>,
    pub evidence: Option<Evidence>,
    pub at: Option<Time>,
    /// What the person had asked for.
    pub request: Option<Quote>,
    /// What the agent said at the time.
    pub reason: Option<Quote>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Evidence {
    Edit,
    Commit,
}

impl Evidence {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Edit => "its edit wrote this text",
            Self::Commit => "it made the commit",
        }
    }
}

impl Source {
    /// The ids of the session and the message that hold the evidence.
    pub fn address(&self) -> Option<(&str, &str)> {
        Some((self.subagent.as_ref().unwrap_or(&self.session.as_ref()?.id), self.message.as_ref()?))
    }
}

impl Blame {
    /// The spans of each piece of evidence, in the order of their first lines. Those without any come last.
    pub fn by_source(&self) -> Vec<Vec<&Span>> {
        let (mut groups, mut index_of) = (Vec::<Vec<&Span>>::new(), HashMap::new());
        for span in &self.spans {
            let index = *index_of.entry(&span.source.message).or_insert(groups.len());
            groups.resize_with(groups.len().max(index + 1), Vec::new);
            groups[index].push(span);
        }
        groups.sort_by_key(|spans| spans[0].source.message.is_none());
        groups
    }
}

impl Span {
    /// The spans' lines, such as `src/cart.py:3-9, 12`.
    pub fn list(spans: &[&Span]) -> String {
        let range = |run: &[&Span]| match (run[0].from, run[run.len() - 1].to) {
            (from, to) if from == to => from.to_string(),
            (from, to) => format!("{from}-{to}"),
        };
        let file = |spans: &[&Span]| {
            let ranges: Vec<_> = spans.chunk_by(|a, b| a.to + 1 == b.from).map(range).collect();
            format!("{}:{}", spans[0].path, ranges.join(", "))
        };
        spans.chunk_by(|a, b| a.path == b.path).map(file).collect::<Vec<_>>().join("; ")
    }

    /// The commit's short hash and subject, such as `1a2b3c4d Round the totals`.
    pub fn describe_commit(&self) -> String {
        match self.commit.as_ref().zip(self.subject.as_ref()) {
            Some((hash, subject)) => format!("{} {subject}", ids::short(hash)),
            None => "not committed".to_owned(),
        }
    }
}

/// The message that is the evidence for a line.
#[derive(Clone, Copy)]
pub struct Witness<'a> {
    pub evidence: Evidence,
    pub session: &'a Session,
    pub message: MessageRowId,
}

impl<'a> Witness<'a> {
    pub fn of_commit(committer: &Committer<'a>) -> Self {
        let message = MessageRowId::new(committer.session.number, committer.position, Kind::ToolResult);
        Self { evidence: Evidence::Commit, session: committer.session, message }
    }
}

pub struct Describer<'a> {
    catalog: &'a Catalog,
    target: &'a Target,
    masker: Masker,
    requests: Requests<'a>,
    described: HashMap<MessageRowId, Source>,
}

impl<'a> Describer<'a> {
    pub fn new(archive: &'a Archive, catalog: &'a Catalog, target: &'a Target) -> Self {
        Self {
            catalog,
            target,
            masker: archive.masker(),
            requests: Requests::new(archive, catalog),
            described: HashMap::new(),
        }
    }

    /// `witnesses` has one item for each line in question.
    pub fn spans(&mut self, file: &File, witnesses: &[Option<Witness>]) -> Result<Vec<Span>> {
        let (mut spans, mut last_row) = (Vec::<Span>::new(), None);
        for ((line, commit), witness) in file.asked.iter().zip(witnesses) {
            // Blank lines would otherwise cut each span in pieces.
            let (row, is_blank) = (witness.map(|witness| witness.message), file.lines[line - 1].trim().is_empty());
            match spans
                .last_mut()
                .filter(|last| last.to + 1 == *line && last.commit == *commit && (row == last_row || is_blank))
            {
                Some(last) => last.to = *line,
                None => {
                    let subject = commit.as_ref().map(|hash| self.masker.mask(&self.target.commits[hash].subject));
                    let (path, source) = (file.paths[0].clone(), self.source(*witness)?);
                    spans.push(Span { path, from: *line, to: *line, commit: commit.clone(), subject, source });
                    last_row = row;
                }
            }
        }
        Ok(spans)
    }

    pub fn source(&mut self, witness: Option<Witness>) -> Result<Source> {
        let Some(Witness { evidence, session, message: row_id }) = witness else { return Ok(Source::default()) };
        if let Some(source) = self.described.get(&row_id) {
            return Ok(source.clone());
        }
        let (top, message) =
            (self.catalog.root_session(session).unwrap_or(session), self.requests.reader.read(row_id)?);
        let source = Source {
            session: Some(top.clone()),
            subagent: (top.number != session.number).then(|| session.id.clone()),
            request: self.requests.request(session, row_id.position(), message.at)?,
            reason: self.requests.reason(session, row_id.position())?,
            message: Some(message.id),
            evidence: Some(evidence),
            at: Some(message.at),
        };
        self.described.insert(row_id, source.clone());
        Ok(source)
    }
}
