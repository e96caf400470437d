//! Gathers every message that a file ever held.
//!
//! The CLI replays a file's records to get the model's context, from which compression, errors and rewinds remove
//! messages. The history is what is left when nothing is ever removed.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value, json};

use crate::json::{Lenient, parse};
use crate::jsonl::without_lone_surrogates;
use crate::{Document, Parsed};

pub struct Chat {
    /// The header's fields, as last set.
    pub metadata: Value,
    pub messages: Vec<Value>,
    /// The indexes of the messages that the person took back.
    pub rewound: HashSet<usize>,
    places: HashMap<String, usize>,
}

impl Chat {
    pub fn read(document: &Document, out: &mut Parsed) -> Self {
        let mut chat =
            Self { metadata: json!({}), messages: Vec::new(), rewound: HashSet::new(), places: HashMap::new() };
        if document.log.name.contains(".jsonl") {
            out.each_record(document.bytes, |out, record| chat.record(record, out));
            return chat;
        }
        let text = String::from_utf8_lossy(document.bytes);
        let text = text.trim_start_matches('\u{feff}');
        match parse(text).or_else(|_| parse(&without_lone_surrogates(text))) {
            Ok(Value::Object(fields)) if fields.get("messages").is_some_and(Value::is_array) => chat.set(fields),
            Ok(_) => out.problem(0, "the file has no list of messages"),
            Err(error) => out.problem(0, format!("not a whole JSON file, at line {}", error.line())),
        }
        chat
    }

    fn record(&mut self, record: Value, out: &mut Parsed) {
        let Value::Object(mut fields) = record else { return };
        if let Some(Value::Object(fields)) = fields.remove("$set") {
            self.set(fields);
        } else if let Some(target) = fields.get("$rewindTo") {
            let first = self.places.get(target.string()).copied().unwrap_or(self.messages.len());
            self.rewound.extend(first..self.messages.len());
        } else if fields.contains_key("type") {
            self.revise(fields);
        } else if fields.contains_key("sessionId") {
            // The header comes again on a resume, with a later start.
            fields.retain(|name, _| self.metadata[name].is_null());
            self.set(fields);
        } else if let Some(name) = fields.keys().next().filter(|name| *name != "$patch") {
            out.unknown_type(name);
        }
    }

    /// A list that replaces the messages holds poorer copies of them, so only those that are new count.
    fn set(&mut self, fields: Map<String, Value>) {
        for (name, value) in fields {
            match value {
                Value::Array(messages) if name == "messages" => {
                    messages.into_iter().for_each(|message| self.add(message))
                }
                value => self.metadata[name] = value,
            }
        }
    }

    fn add(&mut self, message: Value) {
        let id = message["id"].string();
        if message.is_object() && (id.is_empty() || !self.places.contains_key(id)) {
            self.places.insert(id.to_owned(), self.messages.len());
            self.messages.push(message);
        }
    }

    /// A message is written again as its calls are made and answered.
    fn revise(&mut self, fields: Map<String, Value>) {
        let place = fields.get("id").and_then(Value::as_str).and_then(|id| self.places.get(id));
        match place.and_then(|&place| self.messages[place].as_object_mut()) {
            Some(message) => message.extend(fields),
            None => self.add(Value::Object(fields)),
        }
    }
}
