//! plytree as the board: asks an outside engine for moves.

use std::time::{Duration, Instant};

use super::link::{Address, Link};
use super::message::{Limits, Protocol, first_word};
use crate::rules::Record;

/// The time for a move, if it has no other limit.
const DEFAULT_TIME: Duration = Duration::from_secs(1);

/// A connection to an outside engine. An error is a cause, which calls the engine "it".
pub(crate) struct Client {
    protocol: Box<dyn Protocol>,
    link: Link,
    /// How long the engine may take beyond the time that it is given.
    timeout: Duration,
}

impl Client {
    /// Reaches the engine, and waits until it is ready.
    pub(crate) fn connect(
        protocol: Box<dyn Protocol>,
        address: &Address,
        timeout: Duration,
    ) -> Result<Client, String> {
        let mut link = Link::open(address, timeout)
            .map_err(|error| format!("it cannot be reached: {error}"))?;
        for step in protocol.handshake() {
            link.send(&step.send);
            wait_for(&mut link, timeout, step.expect, |line| match first_word(line) {
                "error" => Some(Err(format!("it says {line:.200?}"))),
                word => (word == step.expect).then_some(Ok(())),
            })?;
        }
        Ok(Client { protocol, link, timeout })
    }

    /// The engine's move in `record`, found within this `depth` and `time`, and the last score that it
    /// gave on the way.
    pub(crate) fn choose_move(
        &mut self,
        record: &Record,
        depth: Option<u32>,
        time: Option<Duration>,
    ) -> Result<(String, Option<i32>), String> {
        let time = time.or(depth.is_none().then_some(DEFAULT_TIME));
        let limits = Limits { depth, time, ..Limits::default() };
        self.link.send(&self.protocol.write_go(record, &limits));
        let timeout = self.timeout.saturating_add(time.unwrap_or_default());
        let mut score = None;
        let chosen = wait_for(&mut self.link, timeout, "move", |line| {
            score = self.protocol.read_score(line).or(score);
            self.protocol.read_best(record, line)
        })?;
        Ok((chosen, score))
    }
}

/// Waits for the first line that `read` recognises. Other lines do not extend the `timeout`.
fn wait_for<T>(
    link: &mut Link,
    timeout: Duration,
    expected: &str,
    mut read: impl FnMut(&str) -> Option<Result<T, String>>,
) -> Result<T, String> {
    let began = Instant::now();
    while let Some(left) = timeout.checked_sub(began.elapsed()) {
        if let Some(answer) = link.receive(left)?.and_then(|line| read(&line)) {
            return answer;
        }
    }
    let timeout = humantime::format_duration(timeout);
    Err(format!("it has sent no {expected} in {timeout}; `engine_timeout` allows more"))
}
