//! A task of Windows' Task Scheduler. A task cannot set variables, so it runs a script in the data folder.

use std::fs;
use std::io::Write;

use super::{ARGUMENTS, Editor, Job, MINUTES, Scheduler, State, xml};
use crate::base::error::{Context, Result};
use crate::base::files;
use crate::store::archive::database;
use crate::workflow::setup::entries::SIGNATURE;

const TASK: &str = "session-memory";
const SCRIPT: &str = "sync.cmd";

pub struct TaskScheduler;

impl Scheduler for TaskScheduler {
    fn name(&self) -> &'static str {
        "Task Scheduler"
    }

    fn program(&self) -> &'static str {
        "schtasks"
    }

    fn state(&self, job: &Job) -> Result<State> {
        Ok(match self.run(&["/Query", "/TN", TASK, "/XML"]) {
            Err(_) => State::Absent,
            Ok(_) if fs::read_to_string(job.data.join(SCRIPT)).ok() != Some(script(job)) => State::Different,
            Ok(task) if task.contains("<Enabled>false</Enabled>") => State::Stopped,
            Ok(_) => State::Current,
        })
    }

    fn add(&self, job: &Job, _: &mut Editor) -> Result<()> {
        let written =
            files::create_private_folder(&job.data).and_then(|()| fs::write(job.data.join(SCRIPT), script(job)));
        written.with_context(|| database::unwritable(&job.data))?;
        let mut file = tempfile::NamedTempFile::with_suffix(".xml")?;
        file.write_all(&task(job).encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>())?;
        // Closed first, or Windows would not let another program read it.
        let path = file.into_temp_path();
        self.run(&["/Create", "/F", "/TN", TASK, "/XML", &path.to_string_lossy()]).map(drop)
    }

    fn remove(&self, job: &Job, _: &mut Editor) -> Result<()> {
        self.run(&["/Delete", "/F", "/TN", TASK])?;
        let script = job.data.join(SCRIPT);
        if script.exists() {
            fs::remove_file(script)?;
        }
        Ok(())
    }
}

fn script(job: &Job) -> String {
    // `chcp 65001` makes `cmd` read the following lines as UTF-8.
    let mut lines = vec!["@echo off".to_owned(), format!("rem {SIGNATURE}."), "chcp 65001 >nul".to_owned()];
    lines.extend(job.variables.iter().map(|(name, value)| format!("set \"{name}={value}\"")));
    lines.push(format!("\"{}\" {}", job.program, ARGUMENTS.join(" ")));
    lines.iter().map(|line| line.replace('%', "%%") + "\r\n").collect()
}

/// `conhost --headless` keeps a console window from flashing up at each run.
fn task(job: &Job) -> String {
    let folder = xml(&job.data.to_string_lossy());
    format!(
        r#"{BOM}<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers>
    <TimeTrigger>
      <Repetition><Interval>PT{MINUTES}M</Interval></Repetition>
      <StartBoundary>2020-01-01T00:00:00</StartBoundary>
    </TimeTrigger>
  </Triggers>
  <Settings>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <StartWhenAvailable>true</StartWhenAvailable>
  </Settings>
  <Actions>
    <Exec>
      <Command>conhost.exe</Command>
      <Arguments>--headless cmd.exe /d /c .\{SCRIPT}</Arguments>
      <WorkingDirectory>{folder}</WorkingDirectory>
    </Exec>
  </Actions>
</Task>
"#,
        BOM = '\u{feff}'
    )
}
