//! Each tool's habit of counting gives the same call: 600 tokens of input, 400 from the cache, and 50 of output, of
//! which 20 are reasoning.

use schema::{Role, Time, Tokens};
use serde_json::{Value, json};

use crate::rows::json_lines;
use crate::{Document, Log, Parsed, by_id};

const CALL: Tokens = Tokens { input: 600, output: 50, cache_read: 400, cache_write: 0 };

fn parse(tool: &str, name: &str, records: &[Value]) -> Parsed {
    let (adapter, log, mut out) = (by_id(tool).unwrap(), Log::new("s", name, Role::Snapshot), Parsed::default());
    match adapter.parser(&log, None) {
        Some(mut parser) => records.iter().for_each(|record| parser.record(&record.to_string(), 0, &mut out).unwrap()),
        None => {
            let bytes = &json_lines(records.to_vec());
            adapter.parse(&Document { log: &log, path: name, bytes, modified_at: Time::default() }, &mut out)
        }
    }
    out
}

#[track_caller]
fn assert_calls(tool: &str, name: &str, records: &[Value], calls: usize) {
    let usage = parse(tool, name, records).usage;
    assert_eq!(usage.iter().map(|call| call.tokens).collect::<Vec<_>>(), vec![CALL; calls], "{tool}");
    assert!(usage.iter().all(|call| call.model.as_deref() == Some("m") || tool == "roo"), "{tool}: {usage:?}");
}

#[test]
fn input_leaves_out_the_cache_and_output_includes_reasoning() {
    for input in [1000, 600] {
        let tokens = json!({"input": input, "cached": 400, "output": 30, "thoughts": 20, "total": 1050});
        let reply = json!({"type": "gemini", "id": "a", "model": "m", "content": "Hi", "tokens": tokens});
        assert_calls("gemini", "session-1.jsonl", &[reply.clone(), reply], 1);
    }
    assert_calls("roo", "history_item.json", &[json!({"tokensIn": 1000, "tokensOut": 50, "cacheReads": 400})], 1);
    for candidates in [30, 50] {
        let counts = json!({"promptTokenCount": 1000, "cachedContentTokenCount": 400, "candidatesTokenCount": candidates,
                            "thoughtsTokenCount": 20, "totalTokenCount": 1050});
        assert_calls("qwen", "s.jsonl", &[json!({"type": "assistant", "model": "m", "usageMetadata": counts})], 1);
    }
    let reply = json!({"role": "assistant", "model": "m", "usage": {"input": 600, "output": 50, "cacheRead": 400, "reasoning": 20}});
    assert_calls("pi", "s.jsonl", &[json!({"type": "message", "message": reply})], 1);
    let metrics = json!({"inputTokens": 1000, "outputTokens": 50, "cacheReadTokens": 400});
    let reply = json!({"role": "assistant", "id": "a", "modelInfo": {"id": "m"}, "metrics": metrics});
    assert_calls("cline", "s.messages.json", &[json!({"messages": [reply]})], 1);
    let session = json!({"id": "s", "model": "m", "input_tokens": 600, "output_tokens": 50, "cache_read_tokens": 400});
    assert_calls("hermes", "state.db", &[session], 1);
    let total = json!({"input_tokens": 600, "output_tokens": 50, "cache_read_input_tokens": 400});
    assert_calls(
        "zed",
        "threads.db",
        &[json!({"thread": {"model": {"model": "m"}, "cumulative_token_usage": total}})],
        1,
    );
}

#[test]
fn a_step_that_repeats_its_message_counts_once_and_a_forks_copy_has_the_same_key() {
    let tokens = json!({"input": 600, "output": 30, "reasoning": 20, "cache": {"read": 400, "write": 0}});
    let data = json!({"role": "assistant", "modelID": "m", "time": {"created": 5000}, "tokens": tokens});
    let message = |id| json!({"table": "message", "id": id, "data": data});
    let step = json!({"table": "part", "data": {"type": "step-finish", "tokens": tokens}});
    assert_calls("opencode", "opencode.db", &[message("a"), step.clone()], 1);
    assert_calls("kilo", "kilo.db", &[message("a"), step.clone(), step], 2);
    assert_eq!(parse("opencode", "db", &[message("a")]).usage, parse("opencode", "db", &[message("b")]).usage);
}

#[test]
fn totals_at_a_shutdown_count_by_their_growth_and_not_beside_single_calls() {
    let counts = |calls: u64| json!({"model": "m", "inputTokens": 1000 * calls, "outputTokens": 50 * calls, "cacheReadTokens": 400 * calls});
    let shutdown =
        |calls| json!({"type": "session.shutdown", "data": {"modelMetrics": {"m": {"usage": counts(calls)}}}});
    // The third repeats the second, and the fourth follows a reset.
    assert_calls("copilot", "events.jsonl", &[shutdown(1), shutdown(2), shutdown(2), shutdown(1)], 3);
    let call = json!({"type": "session.usage_record", "data": {"usage": counts(1)}});
    assert_calls("copilot", "events.jsonl", &[call, shutdown(1)], 1);
}

#[test]
fn an_advisors_tokens_come_on_top_under_its_own_model() {
    let steps = json!([{"type": "message", "output_tokens": 50}, {"type": "advisor_message", "model": "big", "output_tokens": 7}]);
    let message = json!({"id": "a", "model": "m", "usage": {"output_tokens": 50, "iterations": steps}});
    let usage = parse("claude-code", "s.jsonl", &[json!({"type": "assistant", "message": message})]).usage;
    let calls: Vec<_> = usage.iter().map(|call| (call.model.as_deref().unwrap(), call.tokens.output)).collect();
    assert_eq!(calls, [("m", 50), ("big", 7)]);
}
