//! A running git process, which is killed when its time is up.

use std::cell::Cell;
use std::io::{self, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use crate::base::error::{Context, Result, ensure};

thread_local! {
    static DEADLINE: Cell<Option<Instant>> = const { Cell::new(None) };
}

/// Runs `work`, in which this thread waits for no git command beyond `deadline`.
pub fn with_deadline<T>(deadline: Instant, work: impl FnOnce() -> T) -> T {
    let former = DEADLINE.replace(Some(deadline));
    let outcome = work();
    DEADLINE.set(former);
    outcome
}

pub struct Running {
    child: Child,
    started_at: Instant,
    stdout: Receiver<io::Result<Vec<u8>>>,
    stderr: Receiver<io::Result<Vec<u8>>>,
}

impl Running {
    pub fn start(git: &mut Command) -> Result<Self> {
        let spawned = git.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = spawned.context("cannot run git; install it, or put it on PATH")?;
        let (stdout, stderr) = child.stdout.take().zip(child.stderr.take()).context("git's output is not piped")?;
        Ok(Self { child, started_at: Instant::now(), stdout: read_aside(stdout), stderr: read_aside(stderr) })
    }

    /// What it printed, or `None` if it has not ended within `limit` of its start.
    pub fn wait(mut self, limit: Duration) -> Result<Option<Vec<u8>>> {
        let end = DEADLINE.get().into_iter().fold(self.started_at + limit, Instant::min);
        let time_left = || end.saturating_duration_since(Instant::now());
        let Ok(printed) = self.stdout.recv_timeout(time_left()) else { return Ok(None) };
        let complaint = || self.stderr.recv_timeout(time_left()).ok()?.ok();
        ensure!(
            self.child.wait()?.success(),
            "git failed: {}",
            String::from_utf8_lossy(&complaint().unwrap_or_default()).trim()
        );
        Ok(Some(printed?))
    }

    /// As `wait`, but running out of time is an error.
    pub fn finish(self, limit: Duration) -> Result<Vec<u8>> {
        let late = || format!("git did not end within {} s; see whether `git status` works there", limit.as_secs());
        self.wait(limit)?.with_context(late)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Both do nothing to a process that has been waited for.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn read_aside(mut pipe: impl Read + Send + 'static) -> Receiver<io::Result<Vec<u8>>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        sender.send(pipe.read_to_end(&mut bytes).map(|_| bytes))
    });
    receiver
}
