//! Damages text in the ways that crashes, merges and new versions of a tool do.

use fastrand::Rng;
use serde_json::{Value, json};

/// Far more than a parser that recurses could survive.
const DEEP: usize = 20_000;

/// Stands in for what serde_json would refuse to write.
const SLOT: &str = "\"@slot@\"";

pub fn bytes(random: &mut Rng, text: &[u8]) -> Vec<u8> {
    let (a, b) = (random.usize(..=text.len()), random.usize(..=text.len()));
    let odd: [&[u8]; 8] = [b"\0", b"\xff\xfe", b"\\ud83d", b"\n", b"\"", b"}", "缓🚀".as_bytes(), b"\xef\xbb\xbf"];
    match random.u8(..5) {
        0 => text[..a].to_vec(),
        1 => [&text[..a], &text[b..]].concat(),
        2 => [&text[..a], random.choice(odd).unwrap(), &text[a..]].concat(),
        3 => [&text[..a], &random.choice([&b"["[..], b"{\"a\":"]).unwrap().repeat(DEEP), &text[a..]].concat(),
        _ => text.iter().enumerate().map(|(n, byte)| if n == a || n == b { random.u8(..) } else { *byte }).collect(),
    }
}

/// Mostly keeps JSON well-formed, as that is what gets past the reader and into an adapter.
pub fn record(random: &mut Rng, text: &[u8]) -> Vec<u8> {
    let Some(mut value) = serde_json::from_slice::<Value>(text).ok().filter(|_| random.u8(..5) > 0) else {
        return bytes(random, text);
    };
    (0..random.u8(1..4)).for_each(|_| descend(random, &mut value));
    let depth = random.choice([100, DEEP]).unwrap();
    let unwritable = ["1e999".to_owned(), r#""\ud83d""#.to_owned(), "[".repeat(depth) + &"]".repeat(depth)];
    value.to_string().replace(SLOT, &random.choice(unwritable).unwrap()).into_bytes()
}

fn descend(random: &mut Rng, value: &mut Value) {
    let goes_on = random.u8(..8) > 0;
    match value {
        Value::Array(items) if goes_on && !items.is_empty() => {
            let n = random.usize(..items.len());
            descend(random, &mut items[n]);
        }
        Value::Object(fields) if goes_on && !fields.is_empty() => {
            let name = fields.keys().nth(random.usize(..fields.len())).unwrap().clone();
            if random.u8(..8) == 0 { drop(fields.remove(&name)) } else { descend(random, &mut fields[&name]) }
        }
        // Arguments and results are often JSON within a string.
        Value::String(text) if random.bool() => {
            *text = String::from_utf8_lossy(&record(random, text.as_bytes())).into()
        }
        _ => *value = wrong_type(random),
    }
}

fn wrong_type(random: &mut Rng) -> Value {
    let values = json!([
        null, true, 0, -1, 0.5, 1e300, i64::MAX, i64::MIN, u64::MAX, "", " ", "../..", "\u{0}", "é🚀缓", "9999-12-31T23:59:59Z",
        "-009999-01-02T01:59:59Z", [], [null], [[]], {}, {"type": 7}, "@slot@", "@slot@"
    ]);
    random.choice(values.as_array().unwrap()).unwrap().clone()
}
