//! The least of an MCP client.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::support::World;

/// The revision that has no handshake.
pub const STATELESS: &str = "2026-07-28";

pub struct Client {
    pub server: Child,
    lines: Lines<BufReader<ChildStdout>>,
    serial: u64,
    /// Sent with every request.
    pub meta: Value,
    /// The URIs with which `roots/list` is answered.
    pub roots: Vec<String>,
}

impl Client {
    /// A server that has been sent nothing yet.
    pub fn spawn(command: &mut Command) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(server.stdout.take().unwrap()).lines();
        Self { server, lines, serial: 0, meta: json!({}), roots: Vec::new() }
    }

    /// With the logs already imported, so that no answer depends on how fast that goes.
    pub fn start(world: &World, folder: impl AsRef<std::path::Path>) -> Self {
        Self::named(world, folder, "tester")
    }

    pub fn named(world: &World, folder: impl AsRef<std::path::Path>, name: &str) -> Self {
        world.run(&["sync"]);
        let mut client = Self::spawn(world.command(&["mcp"]).current_dir(folder));
        client.initialize("2025-06-18", name);
        client
    }

    pub fn initialize(&mut self, version: &str, name: &str) -> Value {
        let client = json!({"name": name, "version": "1"});
        let params = json!({"protocolVersion": version, "capabilities": {"roots": {}}, "clientInfo": client});
        let result = self.ask("initialize", params)["result"].take();
        self.send(json!({"method": "notifications/initialized"}));
        result
    }

    /// Makes every request stand by itself.
    pub fn go_stateless(&mut self) {
        self.meta = json!({
            "io.modelcontextprotocol/protocolVersion": STATELESS,
            "io.modelcontextprotocol/clientInfo": {"name": "tester", "version": "1"},
            "io.modelcontextprotocol/clientCapabilities": {"roots": {}},
        });
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        self.send_line(&message.to_string());
    }

    pub fn send_line(&mut self, line: &str) {
        writeln!(self.server.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    /// The whole response. Every line that the server prints must be JSON.
    pub fn ask(&mut self, method: &str, mut params: Value) -> Value {
        self.serial += 1;
        params["_meta"] = self.meta.clone();
        self.send(json!({"id": self.serial, "method": method, "params": params}));
        loop {
            let message: Value = serde_json::from_str(&self.lines.next().expect("an answer").unwrap()).unwrap();
            if message["method"] == "roots/list" {
                let roots: Vec<_> = self.roots.iter().map(|uri| json!({"uri": uri})).collect();
                self.send(json!({"id": message["id"], "result": {"roots": roots}}));
            } else if message["id"] == self.serial {
                return message;
            }
        }
    }

    /// The reply to a call that must succeed.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> String {
        self.reply(tool, arguments, false)
    }

    /// The reply to a call that must be a tool error.
    #[track_caller]
    pub fn refused(&mut self, tool: &str, arguments: Value) -> String {
        self.reply(tool, arguments, true)
    }

    #[track_caller]
    fn reply(&mut self, tool: &str, arguments: Value, is_error: bool) -> String {
        let budget = arguments["budget"].as_u64().filter(|_| !is_error).unwrap_or(6000);
        let response = self.ask("tools/call", json!({"name": tool, "arguments": arguments}));
        assert_eq!(response["result"]["isError"], is_error, "{tool}: {response}");
        let text = response["result"]["content"][0]["text"].as_str().unwrap();
        assert!(text.len() as u64 <= budget, "{tool} replied with {} bytes", text.len());
        text.to_owned()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // Waiting closes the server's input, which ends it.
        let _ = self.server.wait();
    }
}

/// The first group of a pattern's first match.
#[track_caller]
pub fn capture(text: &str, pattern: &str) -> String {
    try_capture(text, pattern).unwrap_or_else(|| panic!("no {pattern} in: {text}"))
}

pub fn try_capture(text: &str, pattern: &str) -> Option<String> {
    Some(regex::Regex::new(pattern).unwrap().captures(text)?[1].to_owned())
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in: {text}");
    }
}

#[track_caller]
pub fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "{part:?} in: {text}");
}
