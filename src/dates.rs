//! Dates as people type and read them. Days are the local ones.

use std::ops::Range;

use anyhow::{Context, Result};
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{Span, ZonedDateTime};
use schema::Time;

pub fn start_of(when: &str) -> Result<Time> {
    Ok(parse(when, &ZonedDateTime::now())?.start)
}

/// The first instant after `when`, so that a day includes its evening.
pub fn end_of(when: &str) -> Result<Time> {
    Ok(parse(when, &ZonedDateTime::now())?.end)
}

fn parse(when: &str, now: &ZonedDateTime) -> Result<Range<Time>> {
    let when = when.trim();
    let instant = |time: Time| time..time;
    let day = |date: Date| days(date, 1, now.time_zone());
    let ago = || {
        let (number, unit) = when.split_at(when.find(|c: char| !c.is_ascii_digit())?);
        let (span, number) = (Span::new(), number.parse::<i64>().ok()?);
        let span = match unit.to_ascii_lowercase().as_str() {
            "m" | "min" => span.try_minutes(number),
            "h" => span.try_hours(number),
            "d" => span.try_days(number),
            "w" => span.try_weeks(number),
            "mo" => span.try_months(number),
            "y" => span.try_years(number),
            _ => return None,
        };
        Some(now.checked_sub(span.ok()?).ok()?.timestamp().into())
    };
    let range = match when.to_ascii_lowercase().as_str() {
        "today" => day(now.date()),
        "yesterday" => now.date().yesterday().ok().and_then(day),
        _ if when.len() == "2026-03-01".len() => when.parse().ok().and_then(day),
        _ => {
            let local = || {
                Some(when.parse::<DateTime>().ok()?.to_zoned_datetime(now.time_zone().clone()).ok()?.timestamp().into())
            };
            Time::parse(when).or_else(local).or_else(ago).map(instant)
        }
    };
    range.with_context(|| format!("{when:?} is not a date; write it like 2026-03-01, 3d, 12h, 2w or yesterday"))
}

/// `count` local days from `first` on.
pub fn days(first: Date, count: i64, zone: &TimeZone) -> Option<Range<Time>> {
    let start = |date: Date| Some(Time::from(date.to_zoned_datetime(zone.clone()).ok()?.timestamp()));
    Some(start(first)?..start(first.checked_add(Span::new().try_days(count).ok()?).ok()?)?)
}

/// `2026-03-01`
pub fn day(time: Time) -> String {
    time.timestamp().to_zoned_datetime(TimeZone::system()).strftime("%F").to_string()
}

/// `2026-03-01 18:30`
pub fn minute(time: Time) -> String {
    time.timestamp().to_zoned_datetime(TimeZone::system()).strftime("%F %R").to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(when: &str) -> Result<[String; 2]> {
        let now =
            "2026-03-10T05:00:00Z".parse::<jiff::Timestamp>()?.to_zoned_datetime(TimeZone::fixed(jiff::tz::offset(-8)));
        parse(when, &now).map(|range| [range.start, range.end].map(|time| time.to_string()[..16].to_owned()))
    }

    #[test]
    fn days_are_local_and_include_their_evening() {
        assert_eq!(read("2026-03-01").unwrap(), ["2026-03-01T08:00", "2026-03-02T08:00"]);
        assert_eq!(read("Yesterday").unwrap(), ["2026-03-08T08:00", "2026-03-09T08:00"]);
        assert_eq!(read("3d").unwrap()[0], "2026-03-07T05:00");
        assert_eq!(read("2026-03-01 18:30").unwrap()[0], "2026-03-02T02:30");
    }

    #[test]
    fn anything_else_is_refused_with_examples() {
        for when in ["", "soon", "2026-02-30", "99999999999999d", "3é"] {
            assert!(read(when).unwrap_err().to_string().contains("write it like"), "{when}");
        }
    }
}
