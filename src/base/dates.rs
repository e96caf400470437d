//! Parses and formats dates for people. Days start at local midnight.

use std::ops::Range;

use jiff::civil::{Date, DateTime, Weekday};
use jiff::tz::TimeZone;
use jiff::{Span, ToSpan, ZonedDateTime};
use schema::Time;

use crate::base::error::{Error, ErrorKind, Result};

pub fn start_of(when: &str) -> Result<Time> {
    start_in(when, &TimeZone::system())
}

pub fn start_in(when: &str, zone: &TimeZone) -> Result<Time> {
    let now = Time::now().timestamp().to_zoned_datetime(zone.clone());
    Ok(parse(when, &now).map_err(|error| error.in_field("since"))?.start)
}

/// The first instant after `when`, so that a day includes its evening.
pub fn end_of(when: &str) -> Result<Time> {
    Ok(parse(when, &ZonedDateTime::now()).map_err(|error| error.in_field("until"))?.end)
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
    let local =
        || Some(when.parse::<DateTime>().ok()?.to_zoned_datetime(now.time_zone().clone()).ok()?.timestamp().into());
    let range = named(when, now).or_else(|| match when.len() == "2026-03-01".len() {
        true => when.parse().ok().and_then(day),
        false => Time::parse(when).or_else(local).or_else(ago).map(instant),
    });
    let refusal = || Error::new(ErrorKind::Invalid, format!("{when:?} is not a date"));
    range.ok_or_else(|| refusal().with_hint("write it like 2026-03-01, 3d, 12h, yesterday, monday or \"last week\""))
}

/// The calendar day, week, month or year that words such as "yesterday", "friday", "last week" or "2 months ago" name.
pub fn named(words: &str, now: &ZonedDateTime) -> Option<Range<Time>> {
    let (words, today) = (words.to_ascii_lowercase(), now.date());
    let since = |name: &str| Some(i64::from(today.weekday().since(weekday(name)?)));
    let (back, unit) = match words.split([' ', '-', '_']).filter(|word| !word.is_empty()).collect::<Vec<_>>()[..] {
        ["today"] => (0, "day"),
        ["yesterday"] => (1, "day"),
        [name] => (since(name)?, "day"),
        ["this", unit] => since(unit).map_or((0, unit), |days| (days, "day")),
        // On a Monday, "last monday" is a week ago.
        ["last", unit] => since(unit).map_or((1, unit), |days| (if days == 0 { 7 } else { days }, "day")),
        [count, unit, "ago"] => {
            let spelled = ["a", "two", "three", "four"].iter().zip(1..).find(|(word, _)| **word == count);
            (spelled.map(|(_, n)| n).or(count.parse::<u16>().ok())?.into(), unit.strip_suffix('s').unwrap_or(unit))
        }
        _ => return None,
    };
    let before = |span: Span| today.checked_sub(span).ok();
    let (first, length) = match unit {
        "day" => (before(back.days())?, 1),
        "week" => (before((7 * back + i64::from(today.weekday().to_monday_zero_offset())).days())?, 7),
        "month" => before(back.months()).map(|date| (date.first_of_month(), date.days_in_month().into()))?,
        "year" => {
            before(Span::new().try_years(back).ok()?).map(|date| (date.first_of_year(), date.days_in_year().into()))?
        }
        _ => return None,
    };
    days(first, length, now.time_zone())
}

/// A weekday by its English name, or the first three letters or more of it.
fn weekday(name: &str) -> Option<Weekday> {
    let names = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
    let mut days = names.into_iter().zip(Weekday::Monday.cycle_forward());
    days.find(|(full, _)| name.len() >= 3 && full.starts_with(name)).map(|(_, day)| day)
}

/// `count` local days from `first` on.
pub fn days(first: Date, count: i64, zone: &TimeZone) -> Option<Range<Time>> {
    let start = |date: Date| Some(Time::from(date.to_zoned_datetime(zone.clone()).ok()?.timestamp()));
    Some(start(first)?..start(first.checked_add(Span::new().try_days(count).ok()?).ok()?)?)
}

/// The zone with this IANA name. This machine's own stands in if it lacks the name, as one without a zone database does.
pub fn zone(name: Option<&str>) -> TimeZone {
    name.and_then(|name| TimeZone::get(name).ok()).unwrap_or_else(TimeZone::system)
}

/// `2026-03-01`
pub fn day(time: Time) -> String {
    day_in(time, &TimeZone::system())
}

pub fn day_in(time: Time, zone: &TimeZone) -> String {
    time.timestamp().to_zoned_datetime(zone.clone()).strftime("%F").to_string()
}

/// `2026-03-01 18:30`
pub fn minute(time: Time) -> String {
    time.timestamp().to_zoned_datetime(TimeZone::system()).strftime("%F %R").to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(when: &str) -> Result<[String; 2]> {
        let now = "2026-03-10T05:00:00Z"
            .parse::<jiff::Timestamp>()
            .unwrap()
            .to_zoned_datetime(TimeZone::fixed(jiff::tz::offset(-8)));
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
    fn days_and_weeks_are_read_as_people_say_them() {
        // The local date is Monday, 9 March.
        let first_and_next = |when: &str| read(when).unwrap().map(|time| time[5..10].to_owned()).join(" ");
        let cases = [
            ("Last Week", "03-02 03-09"),
            ("last-month", "02-01 03-01"),
            ("this week", "03-09 03-16"),
            ("monday", "03-09 03-10"),
            ("last monday", "03-02 03-03"),
            ("Fri", "03-06 03-07"),
            ("3 days ago", "03-06 03-07"),
        ];
        for (when, expected) in cases {
            assert_eq!(first_and_next(when), expected, "{when}");
        }
    }

    #[test]
    fn anything_else_is_refused_with_examples() {
        for when in ["", "soon", "2026-02-30", "99999999999999d", "3é", "60000 years ago", "last one"] {
            assert!(read(when).unwrap_err().to_string().contains("write it like"), "{when}");
        }
    }
}
