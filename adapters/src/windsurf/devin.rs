//! The messages and tools of a Devin session.

use schema::{Action, Change, Kind, ParsedMessage, Time, TitleSource};
use serde_json::Value;

use super::forest::{Forest, Message};
use crate::calls::{Call, todo_list};
use crate::json::Lenient;
use crate::{Document, Parsed};

pub fn parse(document: &Document, out: &mut Parsed) {
    let mut lines = Vec::new();
    out.each_record(document.bytes, |_, line| lines.push(line));
    let session = lines.last().map_or(&Value::Null, |line| &line["session"]);
    out.header.start_in(session["working_directory"].string());
    out.header.set_title(TitleSource::Tool, session["title"].string());
    out.header.started_at = session["created_at"].as_f64().and_then(Time::from_seconds);

    let subagents = lines.iter().filter_map(|line| line["agent_id"].as_str().zip(line["chain_node_id"].as_i64()));
    let messages = Forest::new(&lines).messages(session["main_chain_id"].as_i64(), subagents);
    // A fork has its parent's message ids, and no other tie to it.
    let first_prompt = messages.iter().find(|message| is_typed(message));
    if let Some(id) = first_prompt.and_then(|message| message.body.first_of(&["message_id"])) {
        out.header.add_fork_key(id);
    }
    for message in &messages {
        let first = out.messages.len();
        read_message(message, out);
        out.messages[first..].iter_mut().for_each(|parsed| parsed.subagent = message.agent.map(str::to_owned));
    }
    if out.messages.is_empty() && !out.unknown.is_empty() {
        out.problem(0, "the session has no message in a known form");
    }
}

fn is_typed(message: &Message) -> bool {
    message.agent.is_none() && message.body["metadata"]["is_user_input"] == true
}

fn read_message(message: &Message, out: &mut Parsed) {
    let (key, body) = (message.id.as_str(), message.body);
    if !body.is_object() {
        return out.problem(0, format!("{key} is not a JSON object"));
    }
    let (text, at) = (body["content"].text(), Time::parse(body["metadata"]["created_at"].string()));
    match body["role"].string() {
        "user" if is_typed(message) => out.push(ParsedMessage::new(key, Kind::User, text, at)),
        "user" | "system" => out.push(ParsedMessage::new(key, Kind::Injected, text, at)),
        "assistant" => {
            out.push(ParsedMessage::new(
                format!("{key}:thinking"),
                Kind::Reasoning,
                body["thinking"]["thinking"].string(),
                at,
            ));
            out.push(ParsedMessage::new(
                key,
                if message.from_compaction { Kind::Summary } else { Kind::Assistant },
                text,
                at,
            ));
            for (number, made) in body["tool_calls"].items().iter().enumerate() {
                let made_call = Call { id: made["id"].string(), tool: made["name"].string(), at };
                // Some models number their calls afresh in each turn, so the id is not unique enough for a key.
                out.push(ParsedMessage {
                    key: format!("{key}:{number}"),
                    ..call(&made_call, &made["arguments"].unwrapped())
                });
            }
        }
        "tool" => out.push(ParsedMessage { key: key.to_owned(), ..result(body, text, at) }),
        other => out.unknown_type(other),
    }
}

fn call(call: &Call, arguments: &Value) -> ParsedMessage {
    let text = |name: &str| arguments[name].string();
    match call.tool {
        "exec" => call.command(text("command")),
        "write" => call.write(text("file_path"), text("content")),
        "edit" => call.edit(text("file_path"), Change::Changed, [(text("old_string"), text("new_string"))]),
        "apply_patch" => match arguments.as_str().or(arguments.first_of(&["patch", "input"])) {
            Some(patch) => call.patch(patch),
            None => call.other(arguments),
        },
        "todo_write" if arguments["todos"].is_array() => call.todos(todo_list(&arguments["todos"]), false),
        "mcp_call_tool" if arguments["tool_name"].is_string() => {
            let tool = format!("mcp__{}__{}", text("server_name"), text("tool_name"));
            Call { tool: &tool, ..*call }.other(&arguments["arguments"].unwrapped())
        }
        _ => call.other(arguments),
    }
}

fn result(body: &Value, text: String, at: Option<Time>) -> ParsedMessage {
    let extensions = &body["metadata"]["extensions"];
    let terminal = &extensions["chisel/terminal_output"];
    // `success` can be true of a command that failed, and a code of zero is left out.
    let outcome = if terminal["exit"].is_object() {
        Some(Action::Exit(terminal["exit"]["exit_code"].exit_code().unwrap_or(0)))
    } else {
        (extensions["chisel/tool_result_meta"]["success"] == false).then_some(Action::Failed)
    };
    let text = terminal["text"].as_str().map_or(text, str::to_owned);
    ParsedMessage::result(body["tool_call_id"].string(), text, at).with(outcome)
}
