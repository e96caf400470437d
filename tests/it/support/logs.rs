//! Writes a conversation as Claude Code or Codex would log it.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

#[derive(Clone)]
pub struct Log {
    pub native_id: String,
    pub records: Vec<Value>,
    is_codex: bool,
    cwd: String,
    branch: String,
    /// Each record comes a second after the one before.
    clock: Timestamp,
}

impl Log {
    /// `number` tells sessions apart, and a higher one starts later.
    pub fn claude(number: u32, cwd: &str) -> Self {
        let start: Timestamp = "2026-03-02T09:00:00Z".parse().unwrap();
        Self {
            native_id: format!("{number:08x}-0000-4000-8000-000000000000"),
            records: Vec::new(),
            is_codex: false,
            cwd: cwd.to_owned(),
            branch: "main".to_owned(),
            clock: start + SignedDuration::from_hours(number.into()),
        }
    }

    pub fn codex(number: u32, cwd: &str) -> Self {
        Self { is_codex: true, ..Self::claude(number, cwd) }
    }

    /// The time of the next record, in RFC 3339.
    pub fn at(self, time: &str) -> Self {
        Self { clock: time.parse().unwrap(), ..self }
    }

    pub fn on_branch(self, branch: &str) -> Self {
        Self { branch: branch.to_owned(), ..self }
    }

    pub fn prompt(self, text: &str) -> Self {
        match self.is_codex {
            true => self.rollout("event_msg", json!({"type": "user_message", "message": text})),
            false => self.turn("user", json!(text)),
        }
    }

    pub fn reply(self, text: &str) -> Self {
        match self.is_codex {
            true => self.rollout("event_msg", json!({"type": "agent_message", "message": text})),
            false => self.turn("assistant", json!([{"type": "text", "text": text}])),
        }
    }

    pub fn run(self, command: &str, output: &str, exit_code: i32) -> Self {
        match (self.is_codex, exit_code) {
            (true, _) => {
                let output = format!("Wall time: 0.1 seconds\nProcess exited with code {exit_code}\nOutput:\n{output}");
                self.call("exec_command", json!({"cmd": command}), &output)
            }
            (false, 0) => self.call("Bash", json!({"command": command}), output),
            (false, _) => {
                self.exchange("Bash", json!({"command": command}), &format!("Exit code {exit_code}\n{output}"), true)
            }
        }
    }

    pub fn edit(self, path: &str, old: &str, new: &str) -> Self {
        if self.is_codex {
            let patch = format!("*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch");
            return self.call("apply_patch", json!({"input": patch}), "Success.");
        }
        let path = format!("{}/{path}", self.cwd);
        self.call("Edit", json!({"file_path": path, "old_string": old, "new_string": new}), "Updated.")
    }

    /// Each item is its text and `pending`, `in_progress` or `completed`.
    pub fn todos(self, items: &[(&str, &str)]) -> Self {
        let (tool, list, name) =
            if self.is_codex { ("update_plan", "plan", "step") } else { ("TodoWrite", "todos", "content") };
        let items: Vec<_> = items.iter().map(|(text, status)| json!({name: text, "status": status})).collect();
        self.call(tool, json!({list: items}), "Updated.")
    }

    pub fn call(self, tool: &str, input: Value, output: &str) -> Self {
        self.exchange(tool, input, output, false)
    }

    /// A call and its result.
    pub fn exchange(self, tool: &str, input: Value, output: &str, is_error: bool) -> Self {
        let id = format!("call_{}", self.next_id());
        if self.is_codex {
            let call = json!({"type": "function_call", "name": tool, "arguments": input.to_string(), "call_id": id});
            let result = json!({"type": "function_call_output", "call_id": id, "output": output});
            return self.rollout("response_item", call).rollout("response_item", result);
        }
        self.turn("assistant", json!([{"type": "tool_use", "id": id, "name": tool, "input": input}]))
            .turn("user", json!([{"type": "tool_result", "tool_use_id": id, "content": output, "is_error": is_error}]))
    }

    /// Relative to the home directory.
    pub fn path(&self) -> String {
        match self.is_codex {
            true => format!(".codex/sessions/2026/03/02/rollout-2026-03-02T09-00-00-{}.jsonl", self.native_id),
            false => format!(
                ".claude/projects/{}/{}.jsonl",
                self.cwd.replace(|c: char| !c.is_alphanumeric(), "-"),
                self.native_id
            ),
        }
    }

    pub fn text(&self) -> String {
        self.records.iter().map(|record| format!("{record}\n")).collect()
    }

    fn next_id(&self) -> String {
        format!("{}-{}", &self.native_id[..8], self.records.len())
    }

    fn turn(self, role: &str, content: Value) -> Self {
        let id = self.next_id();
        let message = json!({"id": format!("msg_{id}"), "role": role, "content": content});
        let record = json!({"type": role, "uuid": id, "sessionId": self.native_id, "cwd": self.cwd, "gitBranch": self.branch, "message": message});
        self.record(record)
    }

    fn rollout(mut self, kind: &str, payload: Value) -> Self {
        if self.records.is_empty() {
            let meta = json!({"id": self.native_id, "cwd": self.cwd, "git": {"branch": self.branch}});
            self = self.record(json!({"type": "session_meta", "payload": meta}));
        }
        self.record(json!({"type": kind, "payload": payload}))
    }

    /// Any record, which is given the next time.
    pub fn record(mut self, mut record: Value) -> Self {
        record["timestamp"] = json!(self.clock.to_string());
        self.clock += SignedDuration::from_secs(1);
        self.records.push(record);
        self
    }
}
