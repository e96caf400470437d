//! The transcripts that Cascade writes for a hook: one step a line, with no ids, times or workspace.

use schema::{Action, Kind, ParsedMessage};
use serde_json::Value;

use crate::calls::Call;
use crate::json::Lenient;
use crate::paths::Paths;
use crate::text::path_of_uri;
use crate::turn::Turn;
use crate::{Document, Parsed};

/// Steps that only look at something.
const LOOKUPS: &[&str] =
    &["view_file", "list_directory", "find", "grep_search", "grep_search_v2", "list_resources", "search_web"];

/// The fields of a step that are its result.
const OUTPUTS: &[&str] = &["output", "content", "result"];

pub fn parse(document: &Document, out: &mut Parsed) {
    let mut transcript = Transcript::default();
    out.each_record(document.bytes, |out, step| transcript.step(&step, out));
    // Later generations know more paths, so theirs is the better guess.
    let folder = transcript.shell_folder.or_else(|| transcript.paths.common_folder().map(str::to_owned));
    out.header.cwd = folder.or(out.header.cwd.take());
    if out.messages.is_empty() && !out.unknown.is_empty() {
        out.problem(0, "the transcript has no step in a known form");
    }
}

#[derive(Default)]
struct Transcript {
    turn: Turn,
    paths: Paths,
    /// Where the first command ran.
    shell_folder: Option<String>,
}

impl Transcript {
    fn step(&mut self, step: &Value, out: &mut Parsed) {
        let name = step["type"].string();
        let payload = step.get(name).unwrap_or(&step[name.trim_end_matches("_v2")]);
        match name {
            "user_input" => self.turn.begin(Kind::User, payload["user_response"].string().trim(), None, out),
            "planner_response" => self.turn.say(Kind::Assistant, payload["response"].string(), None, out),
            "run_command" | "code_action" | "mcp_tool" => self.call(name, payload, step["status"].string(), out),
            _ if LOOKUPS.contains(&name) => self.call(name, payload, step["status"].string(), out),
            other => out.unknown_type(other),
        }
    }

    fn call(&mut self, tool: &str, payload: &Value, status: &str, out: &mut Parsed) {
        let text = |name: &str| payload[name].string();
        self.note_paths(tool, payload);
        let call = Call { id: "", tool, at: None };
        let message = match tool {
            "run_command" => call.command(text("command")),
            "code_action" => call.rewrite(&path_of_uri(text("path")), text("original_content"), text("new_content")),
            "mcp_tool" => {
                let tool = format!("mcp__{}__{}", text("server_name"), text("tool_name"));
                Call { tool: &tool, ..call }.other(&payload["arguments"].unwrapped())
            }
            _ => call.other(&arguments(payload)),
        };
        // The result is no part of the id: a later rewrite may complete it.
        let id = self.turn.key(&message.text, out);
        out.push(ParsedMessage { key: format!("call:{id}"), call: Some(id.clone()), ..message });

        let outcome = if payload["user_rejected"] == true || text("acknowledgement_type").ends_with("_REJECT") {
            Some(Action::Rejected(None))
        } else {
            let failed = matches!(status, "error" | "canceled");
            let code = payload["exit_code"].exit_code().filter(|code| *code != 0 || status == "done");
            code.map(Action::Exit).or(failed.then_some(Action::Failed))
        };
        // Output is a capture of the terminal, padded to its width.
        let output: Vec<_> = payload.first_of(OUTPUTS).unwrap_or_default().lines().map(str::trim_end).collect();
        out.push(ParsedMessage::result(&id, output.join("\n"), None).with(outcome));
    }

    fn note_paths(&mut self, tool: &str, payload: &Value) {
        if self.shell_folder.is_none() {
            self.shell_folder = payload.first_of(&["cwd"]).map(path_of_uri);
        }
        match tool {
            "list_directory" => self.paths.note_folder(payload["path"].string()),
            _ => self.paths.note_arguments(payload),
        }
    }
}

fn arguments(payload: &Value) -> Value {
    let fields = payload.as_object().into_iter().flatten();
    let given = fields.filter(|(name, _)| !OUTPUTS.contains(&name.as_str()) && *name != "total_results");
    let plain = |value: &Value| match value.as_str() {
        Some(uri) if uri.starts_with("file://") => path_of_uri(uri).into(),
        _ => value.clone(),
    };
    given.map(|(name, value)| (name.as_str(), plain(value))).collect()
}
