//! A launch agent on macOS.

use std::path::PathBuf;

use adapters::client::Content;

use super::{ARGUMENTS, Editor, Job, MINUTES, Scheduler, State, state_of, xml};
use crate::base::error::Result;
use crate::workflow::setup::entries::SIGNATURE;

const LABEL: &str = "session-memory.sync";

pub struct Launchd;

impl Scheduler for Launchd {
    fn name(&self) -> &'static str {
        "launchd agent"
    }

    fn program(&self) -> &'static str {
        "launchctl"
    }

    fn state(&self, job: &Job) -> Result<State> {
        state_of(&[agent(job)], || self.is_loaded())
    }

    fn add(&self, job: &Job, editor: &mut Editor) -> Result<()> {
        let (path, plist) = agent(job);
        editor.add(&path, &[&plist])?;
        self.unload()?;
        self.run(&["load", "-w", &path.to_string_lossy()]).map(drop)
    }

    fn remove(&self, job: &Job, editor: &mut Editor) -> Result<()> {
        let (path, plist) = agent(job);
        self.unload()?;
        editor.remove(&path, &[&plist]).map(drop)
    }
}

impl Launchd {
    fn is_loaded(&self) -> bool {
        self.run(&["list", LABEL]).is_ok()
    }

    fn unload(&self) -> Result<()> {
        if self.is_loaded() {
            self.run(&["remove", LABEL])?;
        }
        Ok(())
    }
}

fn agent(job: &Job) -> (PathBuf, Content) {
    let words = [job.program.as_str()].into_iter().chain(ARGUMENTS);
    let arguments: String = words.map(|word| format!("    <string>{}</string>\n", xml(word))).collect();
    let variable =
        |(name, value): (&String, &String)| format!("    <key>{name}</key><string>{}</string>\n", xml(value));
    let variables: String = job.variables.iter().map(variable).collect();
    let seconds = MINUTES * 60;
    let plist = format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<!-- {SIGNATURE}. -->
<plist version="1.0">
<dict>
  <key>Label</key><string>{LABEL}</string>
  <key>ProgramArguments</key>
  <array>
{arguments}  </array>
  <key>EnvironmentVariables</key>
  <dict>
{variables}  </dict>
  <key>StartInterval</key><integer>{seconds}</integer>
  <key>ProcessType</key><string>Background</string>
</dict>
</plist>
"#
    );
    (job.home.join(format!("Library/LaunchAgents/{LABEL}.plist")), Content::File(plist))
}
