//! Sharing the archive between machines.

use super::open::roll_up;
use super::{App, Feedback};
use crate::base::error::Result;
use crate::remote::{self, Options, Report, Target};

impl App {
    /// `target` is the one in `config.toml` unless given. See `remote::push` for the rest.
    pub fn push(
        &self,
        target: Option<&str>,
        take_over: Option<&str>,
        anew: bool,
        feedback: &Feedback,
    ) -> Result<Report> {
        let archive = self.writable_archive()?;
        remote::push(&archive, &Target::chosen(&archive.settings, target)?, take_over, anew, &options(feedback))
    }

    pub fn pull(&self, target: Option<&str>, feedback: &Feedback) -> Result<Report> {
        let archive = self.writable_archive()?;
        let report = remote::pull(&archive, &Target::chosen(&archive.settings, target)?, &options(feedback))?;
        roll_up(&archive).map(|()| report)
    }

    /// Refuses a target that is missing or badly written, without reaching it.
    pub fn check_target(&self, target: Option<&str>) -> Result<()> {
        Target::chosen(&self.places.reloaded()?, target).map(drop)
    }
}

fn options<'a>(feedback: &Feedback<'a>) -> Options<'a> {
    Options { tell: feedback.tell, progress: feedback.progress.clone() }
}
