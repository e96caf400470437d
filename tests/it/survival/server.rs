//! Just enough of an MCP client to call a server that may be killed at any moment.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

pub struct Server {
    child: Child,
    answers: BufReader<ChildStdout>,
    calls: u64,
}

impl Server {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut server = Self { answers: BufReader::new(child.stdout.take().unwrap()), child, calls: 0 };
        let client = json!({"name": "test", "version": "1"});
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
        server.send(json!({"id": 0, "method": "initialize", "params": hello}));
        server.answer();
        server.send(json!({"method": "notifications/initialized"}));
        server
    }

    /// Sends a call without waiting for its answer.
    pub fn ask(&mut self, tool: &str, arguments: Value) {
        self.calls += 1;
        self.send(json!({"id": self.calls, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}));
    }

    /// The result of the earliest call that is still open.
    #[track_caller]
    pub fn answer(&mut self) -> Value {
        let mut line = String::new();
        assert!(self.answers.read_line(&mut line).unwrap() > 0, "the server ended: {:?}", self.child.wait());
        let mut answer: Value = serde_json::from_str(&line).unwrap();
        assert!(answer["error"].is_null(), "{answer}");
        answer["result"].take()
    }

    /// The text of a call that must succeed.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> String {
        self.ask(tool, arguments);
        let result = self.answer();
        assert_ne!(result["isError"], true, "{tool}: {result}");
        result["content"][0]["text"].as_str().unwrap().to_owned()
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        self.child.stdin.as_mut().unwrap().write_all(format!("{message}\n").as_bytes()).unwrap();
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
