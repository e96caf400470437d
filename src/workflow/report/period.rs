//! The period of a report that was given no dates.

use std::collections::BTreeSet;
use std::ops::Range;

use jiff::ZonedDateTime;
use jiff::civil::{Date, Weekday};
use schema::Time;

use crate::base::dates;

/// How many days a weekend lies after its Friday at most.
const WEEKEND: i32 = 2;

/// The last day before today on which a person worked. Work on a weekend goes with the Friday before it, which is what
/// a stand-up on Monday is about. With no earlier work, it is today.
pub fn last_working_day(activity: impl Iterator<Item = Time>, now: &ZonedDateTime) -> Option<Range<Time>> {
    let date = |time: Time| time.timestamp().to_zoned_datetime(now.time_zone().clone()).date();
    let days: BTreeSet<_> = activity.map(date).filter(|day| *day < now.date()).collect();
    let last = days.last().copied().unwrap_or(now.date());
    let is_weekend = |day: Date| matches!(day.weekday(), Weekday::Saturday | Weekday::Sunday);
    let mut first = last;
    for day in days.iter().rev().skip(1) {
        if !is_weekend(first) || (last - *day).get_days() > WEEKEND || day.weekday() == Weekday::Thursday {
            break;
        }
        first = *day;
    }
    dates::days(first, i64::from((last - first).get_days()) + 1, now.time_zone())
}

#[cfg(test)]
mod tests {
    use jiff::tz::TimeZone;

    use super::*;

    /// Days are those of March 2026, whose 2nd and 9th are Mondays.
    fn period(worked: &[u8], today: u8) -> [String; 2] {
        let noon = |day: u8| Time::parse(&format!("2026-03-{day:02}T12:00:00Z")).unwrap();
        let now = noon(today).timestamp().to_zoned_datetime(TimeZone::UTC);
        let period = last_working_day(worked.iter().copied().map(noon), &now).unwrap();
        [period.start, period.end].map(|time| time.to_string()[8..10].to_owned())
    }

    #[test]
    fn it_is_the_last_day_with_work_and_a_weekend_goes_with_its_friday() {
        assert_eq!(period(&[2, 3, 4], 4), ["03", "04"]);
        assert_eq!(period(&[5, 6], 9), ["06", "07"]);
        assert_eq!(period(&[5, 6, 8], 9), ["06", "09"]);
        assert_eq!(period(&[5, 7], 9), ["07", "08"]);
        assert_eq!(period(&[2], 20), ["02", "03"]);
        assert_eq!(period(&[9], 9), ["09", "10"]);
    }
}
