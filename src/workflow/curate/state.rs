//! Whether the schedule curates, and what was sent: for `status` and `doctor`.

use schemars::JsonSchema;
use serde::Serialize;

use super::sent::{self, Sent};
use crate::base::mask::Masker;
use crate::store::settings::Settings;

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Curation")]
pub struct State {
    /// The tool or the command with which the scheduled sync curates, if it does.
    pub scheduled_with: Option<String>,
    /// How many bytes the schedule may send in 24 hours.
    pub daily_bytes: usize,
    /// How many were sent in the last 24 hours, by the schedule or by `curate --with`.
    pub bytes_in_last_day: usize,
    /// The requests of about the last month, oldest first.
    pub sent: Vec<Sent>,
}

impl State {
    /// `None` where curation is off and no model was ever run.
    pub fn of(settings: &Settings) -> Option<Self> {
        let (config, sent) = (&settings.config, sent::read(&settings.data));
        (config.curate.with.is_some() || !sent.is_empty()).then(|| Self {
            scheduled_with: config.curate.with.as_ref().map(|it| Masker::new(&config.secret_patterns).mask(it).into()),
            daily_bytes: config.curate.daily_bytes.0,
            bytes_in_last_day: sent::of_last_day(&sent).map(|sent| sent.bytes).sum(),
            sent,
        })
    }
}
