//! Just enough of an MCP client to launch a registered server and call one tool.

use std::io::{BufRead, BufReader, Read, Seek, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::base::error::{Context, Result, bail, ensure};
use crate::base::text::{clip, one_line};
use crate::workflow::setup::launch;

const PATIENCE: Duration = Duration::from_secs(30);
const LONGEST_COMPLAINT: usize = 300;

#[derive(PartialEq, Eq, Hash)]
pub struct Server {
    program: String,
    args: Vec<String>,
    variables: Vec<(String, String)>,
}

impl Server {
    /// From a client's entry, whose `command` is the program or a list of all the words.
    pub fn of(entry: &Value) -> Option<Self> {
        let parts = [&entry["command"], &entry["args"]].into_iter();
        let words = parts.flat_map(|part| part.as_array().map_or(std::slice::from_ref(part), Vec::as_slice));
        let mut words = words.filter_map(Value::as_str).map(str::to_owned);
        let variables = ["env", "environment"].into_iter().filter_map(|key| entry[key].as_object()).flatten();
        let variables = variables.filter_map(|(name, value)| Some((name.clone(), value.as_str()?.to_owned())));
        Some(Self { program: words.next()?, args: words.collect(), variables: variables.collect() })
    }

    /// Launches the server and calls a tool. An error's text continues a sentence that begins "the MCP server".
    pub fn call(&self) -> Result<()> {
        let mut complaints = tempfile::tempfile()?;
        let mut command = Command::new(&self.program);
        // The entry must work in a client that has none of this shell's variables.
        let inherited = std::env::vars_os().filter(|(name, _)| !name.to_str().is_some_and(launch::is_carried));
        command.args(&self.args).env_clear().envs(inherited).envs(self.variables.iter().cloned());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(complaints.try_clone()?);
        let mut child = command.spawn().with_context(|| format!("cannot be started as {}", self.program))?;
        let outcome = converse(&mut child);
        child.kill()?;
        child.wait()?;
        let mut said = Vec::new();
        complaints.rewind()?;
        complaints.read_to_end(&mut said)?;
        match (outcome, one_line(&String::from_utf8_lossy(&said))) {
            (Err(error), said) if !said.is_empty() => bail!("{error} ({})", clip(&said, LONGEST_COMPLAINT)),
            (outcome, _) => outcome,
        }
    }
}

fn converse(child: &mut Child) -> Result<()> {
    const ENDED: &str = "ended without an answer";
    let (mut input, output) = child.stdin.take().zip(child.stdout.take()).context(ENDED)?;
    let (sender, lines) = channel();
    std::thread::spawn(move || {
        BufReader::new(output).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    let deadline = Instant::now() + PATIENCE;
    let client = json!({"name": "session-memory doctor", "version": env!("CARGO_PKG_VERSION")});
    let greeting = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    let messages = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": greeting}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "get_context", "arguments": {}}}),
    ];
    for message in messages {
        writeln!(input, "{message}").ok().context(ENDED)?;
        while !message["id"].is_null() {
            let reply: Value = match lines.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(line) => serde_json::from_str(&line).ok().context("prints something other than MCP")?,
                Err(RecvTimeoutError::Timeout) => bail!("gave no answer within {} seconds", PATIENCE.as_secs()),
                Err(RecvTimeoutError::Disconnected) => bail!(ENDED),
            };
            if reply["id"] == message["id"] && reply["method"].is_null() {
                let is_sound = reply["result"].is_object() && reply["result"]["isError"] != true;
                ensure!(is_sound, "answers with an error: {}", clip(&reply.to_string(), LONGEST_COMPLAINT));
                break;
            }
        }
    }
    Ok(())
}
