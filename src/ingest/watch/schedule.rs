//! When the next sync is due.

use std::time::{Duration, Instant};

/// How long to wait after a change, to gather a burst into one sync. Later changes do not extend the wait, so a log
/// that never stops growing is still read.
const DEBOUNCE: Duration = Duration::from_millis(80);

/// How often to sync without a notification, which network and WSL mounts may not send.
const RESCAN: Duration = Duration::from_secs(30);
const POLL: Duration = Duration::from_secs(3);

/// After a sync, pause for this many times its duration, so that a constantly changing log cannot keep a core busy.
const REST: u32 = 3;
const LONGEST_REST: Duration = Duration::from_secs(5);

const FIRST_RETRY: Duration = Duration::from_secs(1);
const LONGEST_RETRY: Duration = Duration::from_secs(60);

pub struct Schedule {
    due: Instant,
    not_before: Instant,
    /// The time between syncs when no change is reported.
    interval: Duration,
    retry: Duration,
    is_first: bool,
}

impl Schedule {
    pub fn new(now: Instant) -> Self {
        Self { due: now, not_before: now, interval: RESCAN, retry: FIRST_RETRY, is_first: true }
    }

    pub fn is_due(&self, now: Instant) -> bool {
        now >= self.due.max(self.not_before)
    }

    pub fn changed(&mut self, now: Instant) {
        self.due = self.due.min(now + DEBOUNCE);
    }

    /// Switches to polling, because no more notifications will come.
    pub fn poll(&mut self, now: Instant) {
        self.interval = POLL;
        self.changed(now);
    }

    pub fn synced(&mut self, start: Instant, end: Instant) {
        // The first sync catches up on a backlog, so its duration says nothing about the next one's.
        let rest = if self.is_first { Duration::ZERO } else { ((end - start) * REST).min(LONGEST_REST) };
        *self = Self { due: end + self.interval, not_before: end + rest, retry: FIRST_RETRY, is_first: false, ..*self };
    }

    pub fn failed(&mut self, now: Instant) {
        self.not_before = now + self.retry;
        self.retry = (self.retry * 2).min(LONGEST_RETRY);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    fn idle() -> (Schedule, Instant) {
        let start = Instant::now();
        let (mut schedule, end) = (Schedule::new(start), start + SECOND * 100);
        assert!(schedule.is_due(start));
        schedule.synced(start, end);
        (schedule, end)
    }

    #[test]
    fn with_no_change_it_rescans_on_a_timer() {
        let (schedule, now) = idle();
        assert!(!schedule.is_due(now + RESCAN - SECOND) && schedule.is_due(now + RESCAN));
    }

    #[test]
    fn a_burst_is_gathered_but_cannot_put_the_sync_off() {
        let (mut schedule, now) = idle();
        schedule.changed(now);
        schedule.changed(now + DEBOUNCE / 2);
        assert!(!schedule.is_due(now + DEBOUNCE / 2) && schedule.is_due(now + DEBOUNCE));
    }

    #[test]
    fn a_slow_sync_is_followed_by_a_rest() {
        let (mut schedule, now) = idle();
        schedule.synced(now, now + SECOND);
        schedule.changed(now + SECOND);
        assert!(!schedule.is_due(now + SECOND * REST) && schedule.is_due(now + SECOND * (REST + 1)));
    }

    #[test]
    fn failures_back_off_whatever_changes() {
        let mut now = Instant::now();
        let mut schedule = Schedule::new(now);
        for seconds in [1, 2, 4, 8, 16, 32, 60, 60] {
            schedule.failed(now);
            schedule.changed(now);
            now += SECOND * seconds;
            assert!(!schedule.is_due(now - SECOND / 2) && schedule.is_due(now), "{seconds}");
        }
    }
}
