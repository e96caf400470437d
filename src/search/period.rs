//! Finds words such as "last week" in a query.

use std::sync::LazyLock;

use jiff::civil::Date;
use jiff::{ToSpan, ZonedDateTime};
use regex::Regex;
use schema::Time;
use schemars::JsonSchema;
use serde::Serialize;

use super::words;
use crate::dates;

/// A time that the query names. Sessions from it are favoured, and others still found.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Period {
    pub words: String,
    pub since: Time,
    pub until: Time,
}

/// The period, and the query without its words. A query that says nothing else is searched as it is.
pub fn find(query: &str, now: &ZonedDateTime) -> Option<(Period, String)> {
    static WORDS: LazyLock<Regex> = LazyLock::new(|| {
        let period =
            r"today|yesterday|(?:this|last) (?:week|month|year)|([0-9]{1,3}|a|two|three|four) (day|week|month)s? ago";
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
    let (back, unit) = match (&found[1], found.get(2)) {
        ("today", _) => (0, "day"),
        ("yesterday", _) => (1, "day"),
        (named, None) => (i64::from(named.starts_with("last")), &named[5..]),
        (_, Some(count)) => {
            let spelled = ["a", "two", "three", "four"].iter().position(|word| *word == count.as_str());
            (spelled.map(|index| index as i64 + 1).or(count.as_str().parse().ok())?, &found[3])
        }
    };
    let (first, days) = calendar_unit(now.date(), unit, back)?;
    let range = dates::days(first, days, now.time_zone())?;
    Some((Period { words: found[1].to_owned(), since: range.start, until: range.end }, rest))
}

/// The first day and the length of the day, week, month or year that is `back` before today's.
fn calendar_unit(today: Date, unit: &str, back: i64) -> Option<(Date, i64)> {
    let before = |span: jiff::Span| today.checked_sub(span).ok();
    Some(match unit {
        "day" => (before(back.days())?, 1),
        "week" => (before((7 * back + i64::from(today.weekday().to_monday_zero_offset())).days())?, 7),
        "month" => before(back.months()).map(|date| (date.first_of_month(), date.days_in_month().into()))?,
        _ => before(back.years()).map(|date| (date.first_of_year(), date.days_in_year().into()))?,
    })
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
