//! Tells what a person typed from what Cursor puts around it for the model.

use jiff::civil::DateTime;
use jiff::tz::Offset;
use schema::Time;

use crate::text::{cut_tags, inside};

const OPEN: &str = "<user_query>";
const CLOSE: &str = "</user_query>";

/// A message in the user's role. Either text may be empty.
pub struct Prompt {
    pub typed: String,
    pub injected: String,
    pub at: Option<Time>,
}

pub fn split(text: &str) -> Prompt {
    // Reminders mention the tag in passing, so one that starts a line is preferred.
    let starts = || text.match_indices(OPEN).map(|(start, _)| start);
    let start = starts().find(|&start| start == 0 || text[..start].ends_with('\n')).or_else(|| starts().next());
    let (typed, around) = match start {
        Some(start) => {
            let rest = &text[start + OPEN.len()..];
            let (typed, after) = rest.rsplit_once(CLOSE).unwrap_or((rest, ""));
            (typed, [&text[..start], after].concat())
        }
        None if text.trim_start().starts_with('<') => ("", text.to_owned()),
        None => (text, String::new()),
    };
    let (typed, around) = if is_notice(typed.trim(), &around) { ("", text.to_owned()) } else { (typed, around) };
    let (injected, stamp) = cut_tags(&around.replace("<timestamp/>", ""), &["timestamp"]);
    Prompt { typed: typed.trim().to_owned(), injected, at: inside(&stamp, "timestamp").and_then(time) }
}

/// Cursor wakes the agent with a query of its own when a background task ends. The wording varies, but it speaks of the
/// person in the third person, which tells it from a prompt that happens to follow a notice.
fn is_notice(query: &str, around: &str) -> bool {
    let is_canned = ["the user", "follow-up action"].iter().any(|words| query.contains(words));
    query.starts_with("Briefly inform the user about the task result")
        || is_canned && around.contains("<system_notification>")
}

/// Reads `Monday, Aug 24, 2026, 3:01 PM (UTC-5)`.
fn time(stamp: &str) -> Option<Time> {
    let (local, zone) = stamp.split_once(", ")?.1.split_once(" (UTC")?;
    let local = DateTime::strptime("%b %d, %Y, %I:%M %p", local.replace('\u{202f}', " ")).ok()?;
    let zone = zone.trim_end().trim_end_matches(')');
    let digits = zone.trim_start_matches(['+', '-']);
    let (hours, minutes) = digits.split_once(':').unwrap_or((digits, ""));
    let number = |text: &str| if text.is_empty() { Some(0) } else { text.parse::<u8>().ok().map(i32::from) };
    let seconds = (number(hours)? * 60 + number(minutes)?) * if zone.starts_with('-') { -60 } else { 60 };
    Offset::from_seconds(seconds).ok()?.to_timestamp(local).ok().map(Time::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stamps_are_read_in_their_zone() {
        assert_eq!(time("Monday, Aug 24, 2026, 3:01 PM (UTC-5)"), Time::parse("2026-08-24T20:01:00Z"));
        assert_eq!(time("Monday, Aug 3, 2026, 12:10 AM (UTC+5:30)"), Time::parse("2026-08-02T18:40:00Z"));
        assert_eq!(time("Monday, Aug 3, 2026, 9:00 AM (UTC)"), Time::parse("2026-08-03T09:00:00Z"));
        assert_eq!(time("Monday, Aug 3, 2026, 9:00 AM (UTC+99)"), None);
    }

    #[test]
    fn only_the_query_is_typed() {
        let prompt = split("<rules>Obey <user_query>.</rules>\n<timestamp/>\n<user_query>\n<b>why</b>\n</user_query>");
        assert_eq!((&*prompt.typed, &*prompt.injected), ("<b>why</b>", "<rules>Obey <user_query>.</rules>"));
        assert_eq!(split("<user_info>linux</user_info>").typed, "");
    }
}
