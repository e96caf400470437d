//! A bubble's `toolFormerData`, which holds a call together with its result.

use std::collections::HashMap;
use std::fmt::Write;

use schema::{Action, ParsedMessage};
use serde_json::Value;

use crate::Parsed;
use crate::calls::{Call, describe, todo_list};
use crate::cursor::tools;
use crate::json::Lenient;
use crate::paths::Paths;

#[derive(Default)]
pub struct Calls {
    /// Versions of edited files, by the keys of their rows.
    pub contents: HashMap<String, String>,
    pub paths: Paths,
    /// The workspace that the first search went through.
    pub searched: Option<String>,
}

impl Calls {
    pub fn read(&mut self, call: &Call, data: &Value, out: &mut Parsed) {
        let (raw, params, result) =
            (data["rawArgs"].unwrapped(), data["params"].unwrapped(), data["result"].unwrapped());
        let arguments = merged(&raw, &params);
        self.paths.note_arguments(&arguments);
        if self.searched.is_none() {
            self.searched = workspaces(&result).next().map(|(folder, _)| folder.clone());
        }

        let path = tools::path(&arguments);
        let content = |field: &str| self.contents.get(result[field].string()).map(String::as_str);
        let mcp = &params["tools"][0];
        let parsed = if let Some(after) = content("afterContentId") {
            call.rewrite(path, content("beforeContentId").unwrap_or_default(), after)
        } else if result["finalTodos"].is_array() {
            call.todos(todo_list(&result["finalTodos"]), false)
        } else if let Some(name) = mcp["name"].as_str().filter(|_| call.tool.contains("mcp")) {
            let tool = format!("mcp__{}__{name}", mcp["serverName"].string());
            Call { tool: &tool, ..*call }.other(&mcp["parameters"].unwrapped())
        } else {
            tools::call(call, &arguments, &mut out.header)
        };
        out.push(parsed);
        if data["status"] != "loading" {
            let text = output(call.tool, &result, &data["error"].unwrapped());
            out.push(ParsedMessage::result(call.id, text, call.at).with(outcome(call.tool, data, &arguments, &result)));
        }
    }
}

/// The model's own arguments, where they were recorded. `params` repeats them among the editor's settings, so then
/// only the path and the command are taken from it.
fn merged(raw: &Value, params: &Value) -> Value {
    let mut merged = raw.as_object().cloned().unwrap_or_default();
    let has_raw = !merged.is_empty();
    for (name, value) in params.as_object().into_iter().flatten() {
        if !has_raw || matches!(name.as_str(), "relativeWorkspacePath" | "command") {
            merged.entry(name).or_insert_with(|| value.clone());
        }
    }
    if let Some(input) = raw.as_str().filter(|input| !input.is_empty()) {
        merged.insert("input".to_owned(), input.into());
    }
    Value::Object(merged)
}

fn outcome(tool: &str, data: &Value, arguments: &Value, result: &Value) -> Option<Action> {
    if data["userDecision"] == "rejected" || result["rejected"] == true {
        return Some(Action::Rejected(None));
    }
    let failed = matches!(data["status"].string(), "error" | "cancelled");
    let in_background = arguments["is_background"] == true || arguments["isBackground"] == true;
    // A code of zero is left out.
    let zero =
        tools::is_command(tool) && result.is_object() && !failed && !in_background && result["notInterrupted"] != false;
    let code = result["exitCodeV2"].exit_code().or(result["exitCode"].exit_code()).or(zero.then_some(0));
    code.map(Action::Exit).or(failed.then_some(Action::Failed))
}

fn workspaces(result: &Value) -> impl Iterator<Item = (&String, &Value)> {
    result["success"]["workspaceResults"].as_object().into_iter().flatten()
}

/// The result as text. The large ones are mostly positions and scores, which are left out.
fn output(tool: &str, result: &Value, error: &Value) -> String {
    let mut text = String::new();
    if let Some(plain) = result.first_of(&["output", "contents", "resultForModel"]) {
        text.push_str(plain);
    } else if result["diff"].is_object() {
        text.extend(result["diff"]["chunks"].items().iter().flat_map(|chunk| [chunk["diffString"].string(), "\n"]));
    } else if result["codeResults"].is_array() {
        for block in result["codeResults"].items().iter().map(|found| &found["codeBlock"]) {
            let _ = writeln!(text, "{}\n{}", block["relativeWorkspacePath"].string(), block["contents"].string());
        }
    } else if workspaces(result).next().is_some() {
        workspaces(result).for_each(|(_, found)| write_matches(found, &mut text));
    } else if result["result"].is_string() {
        let reply = result["result"].unwrapped();
        text = reply.get("content").map_or_else(|| result["result"].text(), Lenient::text);
    } else if !tools::is_command(tool) && result["afterContentId"].is_null() && result["finalTodos"].is_null() {
        describe("", result, &mut text);
    }
    match error.first_of(&["modelVisibleErrorMessage", "clientVisibleErrorMessage"]) {
        Some(message) => text.extend(["\n", message]),
        None => describe("", error, &mut text),
    }
    text.trim_matches('\n').to_owned()
}

fn write_matches(found: &Value, text: &mut String) {
    if found["content"].is_null() {
        return describe("", found, text);
    }
    for file in found["content"]["matches"].items() {
        text.extend(["\n", file["file"].string()]);
        for line in file["matches"].items() {
            let _ = write!(text, "\n{}: {}", line["lineNumber"], line["content"].string());
        }
    }
}
