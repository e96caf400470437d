//! Runs a program in a pseudo-terminal, and reads its screen as a person would see it.

use std::io::{Read, Write};
use std::process::{Child, Command, ExitStatus};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use pty_process::Size;
use pty_process::blocking::{self, Pty};

const ROWS: u16 = 30;

pub struct Terminal {
    pty: Arc<Pty>,
    parser: Arc<Mutex<vt100::Parser>>,
    reader: Option<JoinHandle<()>>,
    pub child: Child,
}

impl Terminal {
    /// Takes the program, its arguments, its folder and all of its environment from `command`.
    pub fn run(command: &Command, columns: u16) -> Self {
        let (pty, pts) = blocking::open().unwrap();
        pty.resize(Size::new(ROWS, columns)).unwrap();
        let variables = command.get_envs().filter_map(|(name, value)| Some((name, value?)));
        let program = blocking::Command::new(command.get_program()).args(command.get_args());
        let program = program.env_clear().env("TERM", "xterm").env("PAGER", "cat").envs(variables);
        let child = program.current_dir(command.get_current_dir().unwrap()).spawn(pts).unwrap();
        let parser = vt100::Parser::new(ROWS.try_into().unwrap(), columns.try_into().unwrap(), 0);
        let (pty, parser) = (Arc::new(pty), Arc::new(Mutex::new(parser)));
        let (source, sink) = (pty.clone(), parser.clone());
        let reader = thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(length @ 1..) = (&*source).read(&mut bytes) {
                sink.lock().unwrap().process(&bytes[..length]);
            }
        });
        Self { pty, parser, reader: Some(reader), child }
    }

    pub fn press(&self, keys: &str) -> &Self {
        (&*self.pty).write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn screen(&self) -> vt100::Screen {
        self.parser.lock().unwrap().screen().clone()
    }

    #[track_caller]
    pub fn shows(&self, text: &str) -> &Self {
        self.until(text, |screen| screen.contains(text))
    }

    #[track_caller]
    pub fn hides(&self, text: &str) -> &Self {
        self.until(&format!("no {text}"), |screen| !screen.contains(text))
    }

    #[track_caller]
    fn until(&self, expected: &str, holds: impl Fn(&str) -> bool) -> &Self {
        let start = Instant::now();
        while !holds(&self.screen().contents()) {
            assert!(start.elapsed().as_secs() < 60, "expected {expected:?} in:\n{}", self.screen().contents());
            thread::sleep(Duration::from_millis(20));
        }
        self
    }

    /// Waits for the program to end and for all that it wrote.
    pub fn end(&mut self) -> ExitStatus {
        let status = self.child.wait().unwrap();
        self.reader.take().unwrap().join().unwrap();
        status
    }

    /// The screen after a run that must succeed.
    #[track_caller]
    pub fn finish(&mut self) -> String {
        let (status, shown) = (self.end(), self.screen().contents());
        assert!(status.success(), "{status}: {shown}");
        shown
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        drop(self.child.kill());
    }
}
