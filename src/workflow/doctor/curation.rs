//! Checks scheduled curation by what it last did. Calling the model to find out would cost quota.

use super::Check;
use crate::base::dates;
use crate::store::settings::Settings;
use crate::workflow::curate::{Model, Sent, State};
use crate::workflow::setup::receipt::Receipt;

const SUBJECT: &str = "Curation";
const INSTALL: &str = "Run `session-memory install --curate TOOL` again, or `install --no-curate` to turn it off.";
const TRY: &str = "Mend that, and try it with `session-memory curate`. The schedule has none of your shell's variables, \
    so it needs a stored login.";

/// `None` where it is off.
pub fn check(settings: &Settings, receipt: &Receipt) -> Option<Check> {
    let config = &settings.config.curate;
    let model = match Model::new(settings, config.with.as_deref()?, config.path.as_deref()) {
        Ok(model) => model,
        Err(error) => return Some(Check::fault(SUBJECT, error.to_string(), INSTALL)),
    };
    let (name, sent) = (&model.name, State::of(settings)?.sent);
    Some(match sent.iter().rfind(|sent| sent.to == *name) {
        Some(Sent { error: Some(error), at, .. }) => {
            Check::fault(SUBJECT, format!("the request of {} failed: {error}", dates::minute(*at)), TRY)
        }
        _ if !receipt.has_schedule() => {
            Check::note(SUBJECT, format!("{name} is named, but no schedule is set up to run `sync --quiet`"))
        }
        Some(Sent { applied: true, at, .. }) => {
            Check::ok(SUBJECT, format!("{name} last answered {}", dates::minute(*at)))
        }
        Some(Sent { at, .. }) => Check::note(SUBJECT, format!("{name} has not answered since {}", dates::minute(*at))),
        None => Check::note(SUBJECT, format!("{name} is set up, and has been sent nothing yet")),
    })
}
