//! Turns another program's rows into JSON lines, without the credentials that it keeps among them.

use serde_json::Value;

use crate::document;

/// Endings of the names of fields that hold a credential or name an account, in lower case.
const SECRET_NAMES: &[&str] = &["key", "token", "secret", "password", "credentials", "authorization", "repoowner"];

/// Fields whose string is what was said, read or written. It stays as it is, even if it happens to be JSON.
const VERBATIM: &[&str] =
    &["text", "rawText", "content", "contents", "output", "old_string", "new_string", "Text", "old_text", "new_text"];

/// JSON in strings nests beyond any one parse's limit. Whatever is deeper than this is left out.
const DEEPEST: usize = 120;

/// Parses a row as JavaScript wrote it, and strips its credentials. What cannot be parsed cannot be stripped, and so
/// must not be kept.
pub fn parse(bytes: &[u8]) -> Option<Value> {
    let mut value = document::parse(bytes)?;
    strip(&mut value, 0);
    Some(value)
}

/// The named fields of an object.
pub fn only(object: &Value, names: &[&str]) -> Value {
    names.iter().filter_map(|name| Some((*name, object.get(name)?.clone()))).collect()
}

pub fn push_line(lines: &mut Vec<u8>, line: &Value) {
    lines.extend_from_slice(line.to_string().as_bytes());
    lines.push(b'\n');
}

fn is_secret(name: &str, value: &Value) -> bool {
    let ends_with = |ending: &&str| {
        let start = name.len().checked_sub(ending.len());
        start.is_some_and(|start| name.as_bytes()[start..].eq_ignore_ascii_case(ending.as_bytes()))
    };
    !value.is_number() && !value.is_boolean() && SECRET_NAMES.iter().any(ends_with)
}

/// Tells whether anything was taken out.
fn strip(value: &mut Value, depth: usize) -> bool {
    if depth > DEEPEST {
        *value = Value::Null;
        return true;
    }
    let mut stripped = false;
    match value {
        Value::Object(fields) => fields.retain(|name, field| {
            let secret = is_secret(name, field);
            let verbatim = field.is_string() && VERBATIM.contains(&name.as_str());
            stripped |= secret || (!verbatim && strip(field, depth + 1));
            !secret
        }),
        Value::Array(items) => items.iter_mut().for_each(|item| stripped |= strip(item, depth + 1)),
        Value::String(text) if text.starts_with(['{', '[']) => {
            if let Some(mut inner) = document::parse(text.as_bytes())
                && strip(&mut inner, depth + 1)
            {
                *text = inner.to_string();
                stripped = true;
            }
        }
        _ => {}
    }
    stripped
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn credentials_go_at_any_depth_and_the_conversation_stays() {
        let row = json!({
            "blobEncryptionKey": "k",
            "inputTokens": 7,
            "text": r#"{"key": "pasted"}"#,
            "params": json!({"query": "q", "inner": json!([{"access_token": "t"}]).to_string()}).to_string(),
        });
        let want = json!({"inputTokens": 7, "text": row["text"], "params": r#"{"query":"q","inner":"[{}]"}"#});
        assert_eq!(parse(row.to_string().as_bytes()), Some(want));
    }

    #[test]
    fn half_a_surrogate_pair_is_replaced_and_a_cut_row_is_refused() {
        assert_eq!(parse(br#"{"text":"a\ud83d"}"#), Some(json!({"text": "a\u{fffd}"})));
        assert_eq!(parse(br#"{"apiKey":"k","te"#), None);
    }
}
