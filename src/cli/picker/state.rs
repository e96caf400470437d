//! What the picker shows: the query, the filters, the sessions that they give and the selected one.

use std::path::PathBuf;

use ratatui::widgets::TableState;
use tui_input::{Input, InputRequest};

use super::preview::Preview;
use crate::app::{FilterArgs, Hit, Match, Order, Part, SearchBy, SearchQuery, Session, SessionHits, Snapshot};
use crate::base::error::Result;
use crate::base::text;

/// The most sessions that are listed without a query, and with one.
const MOST_LISTED: usize = 500;
const MOST_FOUND: usize = 30;

const PERIODS: [&str; 3] = ["today", "7d", "30d"];

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Read,
    Resume,
}

pub struct Row {
    pub session: Session,
    pub hit: Option<Hit>,
    /// Whether it was found by meaning, and not by its words.
    pub is_near: bool,
}

impl Row {
    fn of(found: SessionHits, is_near: bool) -> Self {
        Self { session: found.session, hit: found.hits.into_iter().next(), is_near }
    }
}

pub struct Picker<'a> {
    snapshot: &'a Snapshot,
    /// What Enter does.
    pub action: Action,
    pub filters: FilterArgs,
    pub part: Option<Part>,
    pub order: Order,
    pub by_meaning: bool,
    /// The id of a session to list first while nothing is typed.
    pub recommended: Option<String>,
    /// The folder of the project that Tab narrows to.
    project: PathBuf,
    pub(super) input: Input,
    pub(super) rows: Vec<Row>,
    pub(super) table: TableState,
    /// What to say of the results, or why there are none.
    pub(super) remark: String,
    pub(super) preview: Preview,
    /// How many rows the person has scrolled the preview away from the hit.
    pub(super) scroll: isize,
    /// The query as it was searched for. `None` once the query or a filter has changed.
    searched: Option<String>,
    /// The index of the row that `preview` is of.
    previewed: Option<usize>,
}

impl<'a> Picker<'a> {
    pub fn new(snapshot: &'a Snapshot, action: Action, filters: FilterArgs) -> Self {
        Self {
            snapshot,
            action,
            project: filters.project.clone().unwrap_or_else(|| ".".into()),
            filters,
            part: None,
            order: Order::default(),
            by_meaning: false,
            recommended: None,
            input: Input::default(),
            rows: Vec::new(),
            table: TableState::new(),
            remark: String::new(),
            preview: Preview::default(),
            scroll: 0,
            searched: None,
            previewed: None,
        }
    }

    pub(super) fn selected(&self) -> Option<&Row> {
        self.rows.get(self.table.selected()?)
    }

    pub(super) fn edit(&mut self, request: InputRequest) {
        if self.input.handle(request).is_some_and(|changed| changed.value) {
            self.searched = None;
        }
    }

    pub(super) fn move_by(&mut self, rows: isize) {
        self.search_if_changed();
        let moved = self.table.selected().unwrap_or(0).saturating_add_signed(rows);
        self.table.select(Some(moved.min(self.rows.len().saturating_sub(1))));
    }

    pub(super) fn toggle_project(&mut self) {
        self.filters.project = self.filters.project.is_none().then(|| self.project.clone());
        self.searched = None;
    }

    pub(super) fn toggle_meaning(&mut self) {
        self.by_meaning = !self.by_meaning;
        self.searched = None;
    }

    /// Whether the key that switches between words and meaning is worth its room.
    pub(super) fn offers_meaning(&self) -> bool {
        self.by_meaning || self.snapshot.is_meaning_on()
    }

    pub(super) fn next_tool(&mut self) {
        match self.snapshot.tools_in_use() {
            Ok(tools) => (self.filters.tool, self.searched) = (next(&tools, self.filters.tool.as_deref()), None),
            Err(error) => self.remark = error.to_string(),
        }
    }

    pub(super) fn next_period(&mut self) {
        self.filters.since = next(&PERIODS, self.filters.since.as_deref());
        self.searched = None;
    }

    /// Brings the rows and the preview up to date. An error, such as an overlong query, is shown and ends nothing.
    pub(super) fn refresh(&mut self) {
        self.search_if_changed();
        if self.previewed != self.table.selected() {
            let load = |row| Preview::load(self.snapshot, row, self.searched.as_deref().unwrap_or_default());
            self.preview = self
                .selected()
                .map(load)
                .transpose()
                .unwrap_or_else(|error| Some(Preview::of_error(&error)))
                .unwrap_or_default();
            (self.previewed, self.scroll) = (self.table.selected(), 0);
        }
    }

    fn search_if_changed(&mut self) {
        if self.searched.is_some() {
            return;
        }
        let typed = self.input.value().to_owned();
        (self.rows, self.previewed, self.table) = (Vec::new(), None, TableState::new().with_selected(0));
        self.searched = Some(typed.clone());
        let outcome = if typed.trim().is_empty() { self.list() } else { self.search(&typed) };
        self.remark = outcome.unwrap_or_else(|error| error.to_string());
    }

    /// Fills the rows, and returns the remark.
    fn list(&mut self) -> Result<String> {
        let (rows, total) = self.snapshot.session_rows(&self.filters, MOST_LISTED)?;
        self.rows =
            rows.into_iter().map(|(session, _)| Row { session: session.clone(), hit: None, is_near: false }).collect();
        self.rows.sort_by_key(|row| self.recommended.as_ref() != Some(&row.session.id));
        Ok(text::count(total, "session"))
    }

    fn search(&mut self, typed: &str) -> Result<String> {
        let (part, order) = (self.part, self.order);
        let find = |words, by| {
            self.snapshot.search(&SearchQuery { part, order, by, ..SearchQuery::new(words, &self.filters, MOST_FOUND) })
        };
        // The last word may be only half typed.
        let (may_go_on, as_prefix) = (!self.by_meaning && typed.ends_with(char::is_alphanumeric), format!("{typed}*"));
        let mut found =
            find(typed, if may_go_on { SearchBy::WordsAlone } else { SearchBy::meaning_if(self.by_meaning) })?;
        if found.r#match != Match::All && may_go_on {
            found = find(&as_prefix, SearchBy::Words)?;
            self.searched = Some(as_prefix.clone());
        }
        let mut remark = match found.r#match {
            _ if found.results.is_empty() => "nothing matches".to_owned(),
            Match::Partial if !self.by_meaning => "partial matches".to_owned(),
            _ => format!("{}{} found", found.results.len(), if found.more { "+" } else { "" }),
        };
        if !found.nearest.is_empty() {
            remark += ", ≈ near in meaning";
        }
        if let Some(coverage) = found.meaning.filter(|coverage| coverage.embedded < coverage.sessions) {
            remark += &format!(", {} of {} embedded", coverage.embedded, coverage.sessions);
        }
        let nearest = found.nearest.into_iter().map(|found| Row::of(found, true));
        self.rows = found.results.into_iter().map(|found| Row::of(found, self.by_meaning)).chain(nearest).collect();
        Ok(remark)
    }
}

/// The choice after `current`. After the last one comes none, and then the first.
fn next(choices: &[impl AsRef<str>], current: Option<&str>) -> Option<String> {
    let index = choices.iter().position(|choice| Some(choice.as_ref()) == current).map_or(0, |index| index + 1);
    choices.get(index).map(|choice| choice.as_ref().to_owned())
}
