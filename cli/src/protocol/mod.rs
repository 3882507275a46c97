//! The protocols that boards and engines speak: Hub for draughts, and UCI for chess.

mod client;
mod hub;
mod link;
mod server;
mod uci;

use std::io::{self, BufRead, Read};
use std::sync::Arc;
use std::time::Duration;

pub(crate) use client::Client;
pub(crate) use link::Address;
use plytree_engine::games::draughts::Bitboards;
use plytree_engine::search::Answer;
use plytree_engine::{Record, Rules};
pub(crate) use server::serve;

use crate::failure::{Failure, Result};

/// Enough for the moves of the longest game.
const MAX_LINE: u64 = 1 << 20;

/// One protocol, from both of its ends.
pub(crate) trait Protocol: Sync {
    fn name(&self) -> &'static str;

    /// What a board's line asks of an engine. The error is the cause alone.
    fn read_request(&self, line: &str) -> std::result::Result<Request, String>;

    /// The line in which an engine tells of its search.
    fn progress(&self, record: &Record, answer: &Answer, time: Duration) -> String;

    /// The line in which it gives its move, or none.
    fn best(&self, record: &Record, line: &[String]) -> String;

    fn error(&self, cause: &str) -> String;

    /// What a board says first, each line with the word that it then waits for.
    fn greeting(&self) -> Vec<(String, &'static str)>;

    /// The lines that ask an engine for a move.
    fn ask(&self, record: &Record, limits: &Limits) -> String;

    /// The legal move in an engine's line, if that line is its answer.
    fn read_best(&self, record: &Record, line: &str)
    -> Option<std::result::Result<String, String>>;
}

pub(crate) enum Request {
    /// To be answered at once, even during a search.
    Say(String),
    Position(Record),
    /// For the searches from now on.
    Limits(Limits),
    /// Until it is released, the engine keeps its move to itself.
    Go {
        limits: Option<Limits>,
        is_held: bool,
    },
    Release,
    Stop,
    Threads(usize),
    Memory(u64),
    Quit,
    Nothing,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Limits {
    pub(crate) depth: Option<u32>,
    pub(crate) nodes: Option<u64>,
    pub(crate) time: Option<Duration>,
    /// For White and Black.
    clocks: [Option<Clock>; 2],
}

impl Limits {
    /// These, and where they have none, the others.
    fn or(self, others: Limits) -> Limits {
        Limits {
            depth: self.depth.or(others.depth),
            nodes: self.nodes.or(others.nodes),
            time: self.time.or(others.time),
            clocks: [0, 1].map(|side| self.clocks[side].or(others.clocks[side])),
        }
    }
}

#[derive(Clone, Copy)]
struct Clock {
    left: f64,
    increment: f64,
    moves: Option<f64>,
}

impl Clock {
    /// This move's part, with a margin for the board's own delays.
    fn share(self) -> Duration {
        let fair = self.left / self.moves.unwrap_or(30.0).max(1.0) + 0.8 * self.increment;
        seconds(fair.min(0.8 * self.left - 0.03))
    }
}

fn seconds(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds.max(0.0)).unwrap_or(Duration::MAX)
}

/// The protocol of a game.
pub(crate) fn of(rules: &Arc<dyn Rules>) -> Result<Box<dyn Protocol>> {
    match Bitboards::from_key(&**rules, &rules.start()) {
        Ok(_) => Ok(Box::new(hub::Hub::new(rules))),
        Err(_) if rules.name() == "chess" => Ok(Box::new(uci::Uci(Arc::clone(rules)))),
        Err(_) => Err(Failure::input(format!(
            "{} has no engine protocol; draughts has Hub, and chess UCI",
            rules.name()
        ))),
    }
}

/// The next line, trimmed, or none at the end.
fn read_line(input: &mut impl BufRead) -> io::Result<Option<String>> {
    let mut line = Vec::new();
    match input.take(MAX_LINE).read_until(b'\n', &mut line)? as u64 {
        0 => Ok(None),
        MAX_LINE => Err(io::Error::other("a line is longer than 1 MiB")),
        _ => Ok(Some(String::from_utf8_lossy(&line).trim_start_matches('\u{feff}').trim().into())),
    }
}

fn first_word(line: &str) -> &str {
    line.split_whitespace().next().unwrap_or("")
}

#[cfg(test)]
mod tests {
    use plytree_engine::games;

    use super::*;

    #[test]
    fn damaged_lines_never_panic() {
        let lines = [
            "position fen 4k3/8/8/8/8/8/4P3/4K3 w - - 0 1 moves e2e4",
            "go wtime 1000 btime 1000 winc 5 movestogo 3 depth 2 nodes 9 movetime 1",
            "setoption name Hash value 16",
            "bestmove e2e4 ponder e7e5",
            "pos pos=Wbbbbbbbbbbbbeeeeeeeewwwwwwwwwwww moves=\"22-18 11-15 18x11x15\"",
            "level moves=9 time=291.5 inc=1 depth=3",
            "done move=22-18",
        ];
        let (mut rng, mut understood) = (fastrand::Rng::with_seed(1), 0);
        for rules in ["chess", "russian"].map(|name| games::by_name(name).unwrap()) {
            let (protocol, record) =
                (of(&rules).unwrap(), Record::new(rules.clone(), rules.start()));
            for line in lines.iter().cycle().take(7000) {
                let mut symbols = Vec::from_iter(line.chars());
                let place = rng.usize(..symbols.len());
                symbols.splice(
                    place..symbols.len().min(place + rng.usize(..3)),
                    rng.choice("09 -x=\"é.e".chars().collect::<Vec<_>>()),
                );
                let line = String::from_iter(symbols);
                understood +=
                    usize::from(matches!(protocol.read_request(&line), Ok(Request::Position(_))));
                if let Some(Ok(text)) = protocol.read_best(&record, &line) {
                    assert!(rules.play(&rules.start(), &text).is_ok());
                }
            }
        }
        assert!(understood > 0);
    }
}
