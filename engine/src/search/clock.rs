//! The time limit and the cancel flag of a search, which both algorithms poll.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::Search;

/// Says when a search must end.
pub(super) struct Clock<'a> {
    began: Instant,
    time: Duration,
    cancel: Option<&'a AtomicBool>,
}

impl<'a> Clock<'a> {
    pub(super) fn new(search: &Search<'a>) -> Clock<'a> {
        let has_limit = search.depth.is_some() || search.iterations.or(search.nodes).is_some();
        let time =
            search.time.unwrap_or(if has_limit { Duration::MAX } else { Duration::from_secs(1) });
        Clock { began: Instant::now(), time, cancel: search.cancel }
    }

    pub(super) fn is_up(&self) -> bool {
        self.cancel.is_some_and(|cancel| cancel.load(Relaxed)) || self.began.elapsed() >= self.time
    }
}
