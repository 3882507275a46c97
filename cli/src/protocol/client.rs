//! An outside engine as a player.

use std::time::{Duration, Instant};

use plytree_engine::Record;
use plytree_engine::search::Search;

use super::link::{Address, Link};
use super::{Limits, Protocol, first_word};

/// Errors are the cause alone, and call the engine "it".
pub(crate) struct Client {
    protocol: Box<dyn Protocol>,
    link: Link,
    /// How long it may take beyond its time.
    patience: Duration,
}

impl Client {
    pub(crate) fn connect(
        protocol: Box<dyn Protocol>,
        address: &Address,
        patience: Duration,
    ) -> Result<Client, String> {
        let link = Link::open(address, patience)
            .map_err(|error| format!("it cannot be reached: {error}"))?;
        let mut client = Client { protocol, link, patience };
        for (lines, awaited) in client.protocol.greeting() {
            client.link.send(&lines);
            let read = |line: &str| match first_word(line) {
                "error" => Some(Err(format!("it says {line:.200?}"))),
                word => (word == awaited).then_some(Ok(())),
            };
            wait(&mut client.link, patience, awaited, read)?;
        }
        Ok(client)
    }

    /// Its move, under the depth and the time of `search`.
    pub(crate) fn choose(&mut self, record: &Record, search: &Search) -> Result<String, String> {
        let time = search.time.or(search.depth.is_none().then_some(Duration::from_secs(1)));
        self.link.send(
            &self.protocol.ask(record, &Limits { depth: search.depth, time, ..Limits::default() }),
        );
        let patience = self.patience.saturating_add(time.unwrap_or_default());
        wait(&mut self.link, patience, "move", |line| self.protocol.read_best(record, line))
    }
}

/// Waits for the line that `read` makes something of. Other lines buy no time.
fn wait<T>(
    link: &mut Link,
    patience: Duration,
    what: &str,
    read: impl Fn(&str) -> Option<Result<T, String>>,
) -> Result<T, String> {
    let began = Instant::now();
    while let Some(left) = patience.checked_sub(began.elapsed()) {
        if let Some(answer) = link.receive(left)?.and_then(|line| read(&line)) {
            return answer;
        }
    }
    Err(format!(
        "it has sent no {what} in {}; --engine-timeout allows more",
        humantime::format_duration(patience)
    ))
}
