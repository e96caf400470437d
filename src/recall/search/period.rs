//! Finds words such as "last week" in a query.

use std::sync::LazyLock;

use jiff::ZonedDateTime;
use regex::Regex;
use schema::Time;
use schemars::JsonSchema;
use serde::Serialize;

use crate::base::{dates, words};

/// A time that the query names. Sessions from it are favoured, and others still found.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Period {
    pub words: String,
    pub since: Time,
    pub until: Time,
}

/// The period that the query names, and the rest of the query. `None` if it names none, or has no other words.
pub fn find(query: &str, now: &ZonedDateTime) -> Option<(Period, String)> {
    static WORDS: LazyLock<Regex> = LazyLock::new(|| {
        let period = [
            "today|yesterday",
            "(?:this|last) (?:week|month|year)",
            "last (?:mon|tues|wednes|thurs|fri|satur|sun)day",
            "(?:[0-9]{1,3}|a|two|three|four) (?:day|week|month)s? ago",
        ];
        let period = period.join("|");
        Regex::new(&format!(r"(?i-u)(?:^|\s)(?:(?:from|in|during) )?({period})(?:$|[\s?.,!])")).unwrap()
    });
    let lower = query.to_ascii_lowercase();
    if !["day", "week", "month", "year"].iter().any(|unit| lower.contains(unit)) {
        return None;
    }
    let found = WORDS.captures(&lower)?;
    let whole = found.get(0)?;
    let rest = format!("{} {}", &query[..whole.start()], &query[whole.end()..]);
    let in_quotes = query[..whole.start()].matches('"').count() % 2 == 1;
    words::spans(&rest).next().filter(|_| !in_quotes)?;
    let range = dates::named(&found[1], now)?;
    Some((Period { words: found[1].to_owned(), since: range.start, until: range.end }, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(query: &str) -> Option<String> {
        let now = "2026-03-11T12:00:00Z".parse::<jiff::Timestamp>().unwrap().to_zoned_datetime(jiff::tz::TimeZone::UTC);
        let (period, rest) = find(query, &now)?;
        Some(format!("{}|{:.10}|{:.10}", rest.trim(), period.since.to_string(), period.until.to_string()))
    }

    #[test]
    fn a_period_is_taken_out_of_the_query() {
        assert_eq!(read("authentication work from Last Week").unwrap(), "authentication work|2026-03-02|2026-03-09");
        assert_eq!(read("two months ago, retry").unwrap(), "retry|2026-01-01|2026-02-01");
        assert_eq!(read("the crash yesterday?").unwrap(), "the crash|2026-03-10|2026-03-11");
    }

    #[test]
    fn quoted_or_lone_words_are_no_period() {
        assert_eq!((read("yesterday"), read("\"seen last week here\" x"), read("get_today fails")), (None, None, None));
    }
}
