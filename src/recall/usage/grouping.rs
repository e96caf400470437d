//! What usage can be grouped by.

use std::str::FromStr;

use jiff::ToSpan;
use jiff::tz::TimeZone;
use schema::Time;

use crate::base::error::{Error, Result};
use crate::store::catalog::Session;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum By {
    Day,
    Week,
    Month,
    Tool,
    Model,
    Project,
    Session,
    Machine,
}

const ALL: [By; 8] = [By::Day, By::Week, By::Month, By::Tool, By::Model, By::Project, By::Session, By::Machine];

impl By {
    pub fn name(self) -> &'static str {
        ["day", "week", "month", "tool", "model", "project", "session", "machine"][self as usize]
    }

    /// Reads names that are joined by commas. With none, usage is grouped by day.
    pub fn list(names: &str) -> Result<Vec<Self>> {
        let mut list = Vec::new();
        for by in names.split(',').filter(|name| !name.trim().is_empty()).map(str::parse) {
            list.extend(Some(by?).filter(|by| !list.contains(by)));
        }
        Ok(if list.is_empty() { vec![Self::Day] } else { list })
    }

    pub fn is_time(self) -> bool {
        matches!(self, Self::Day | Self::Week | Self::Month)
    }

    /// The group of a call that `session` pays for. A week is named by its Monday.
    pub(super) fn value(self, session: &Session, at: Time, model: Option<&str>, zone: &TimeZone) -> Option<String> {
        let date = || at.timestamp().to_zoned_datetime(zone.clone()).date();
        match self {
            Self::Day => Some(date().to_string()),
            Self::Week => Some(date().saturating_sub(date().weekday().to_monday_zero_offset().days()).to_string()),
            Self::Month => Some(date().strftime("%Y-%m").to_string()),
            Self::Tool => Some(session.tool.clone()),
            Self::Model => model.map(str::to_owned),
            Self::Project => session.project_key.clone(),
            Self::Session => Some(session.id.clone()),
            Self::Machine => Some(session.machine.clone()),
        }
    }
}

impl FromStr for By {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        let refusal = || Error::invalid("by", format!("{given:?} is not one of: {}", ALL.map(Self::name).join(", ")));
        ALL.into_iter().find(|by| by.name().eq_ignore_ascii_case(given.trim())).ok_or_else(refusal)
    }
}
