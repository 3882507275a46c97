//! Limits on the search for a mate.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// When a search for mates gives up.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Patience<'a> {
    /// After this long.
    pub time: Option<Duration>,
    /// When this is set.
    pub cancel: Option<&'a AtomicBool>,
}

impl<'a> Patience<'a> {
    /// Starts the clock, and returns the test of whether to give up.
    pub(super) fn timer(self) -> impl Fn() -> bool + Sync + use<'a> {
        let began = Instant::now();
        move || {
            self.cancel.is_some_and(|cancel| cancel.load(Relaxed))
                || self.time.is_some_and(|time| began.elapsed() >= time)
        }
    }
}
