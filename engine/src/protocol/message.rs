//! What boards and engines say to each other, in terms that every protocol shares.

use std::io::{self, BufRead, Read};
use std::time::Duration;

use crate::rules::Record;
use crate::search::Answer;
use crate::system::{MAX_THREADS, Workers};

/// Enough for the moves of the longest game.
const MAX_LINE_BYTES: u64 = 1 << 20;

/// The lines of one protocol, from both of its ends. An error is a cause, for a longer message.
pub(crate) trait Protocol: Send + Sync {
    /// Its name in a player's text, such as `uci`.
    fn name(&self) -> &'static str;

    /// As an engine: reads what a board's line asks for.
    fn read_request(&self, line: &str) -> Result<Request, String>;

    /// As an engine: the line that reports on a search.
    fn write_progress(&self, record: &Record, answer: &Answer, elapsed: Duration) -> String;

    /// As an engine: the line that gives the first move of `best_line`, or says that there is none.
    fn write_best(&self, record: &Record, best_line: &[String]) -> String;

    /// As an engine: the line that reports an error.
    fn write_error(&self, cause: &str) -> String;

    /// As a board: the steps that ready an engine.
    fn handshake(&self) -> Vec<HandshakeStep>;

    /// As a board: the lines that ask for a move.
    fn write_go(&self, record: &Record, limits: &Limits) -> String;

    /// As a board: the legal move in an engine's line, if that line is its answer.
    fn read_best(&self, record: &Record, line: &str) -> Option<Result<String, String>>;

    /// As a board: the score in an engine's report on its best line, as a search of plytree's has it.
    fn read_score(&self, line: &str) -> Option<i32>;
}

/// Lines that a board sends, and the first word of the reply that it then waits for.
pub(crate) struct HandshakeStep {
    pub(super) send: String,
    pub(super) expect: &'static str,
}

/// What a board asks of an engine.
pub(crate) enum Request {
    /// Send this text at once, even during a search.
    Reply(String),
    /// Search this game next.
    Position(Record),
    /// Keep to these limits in the searches from now on.
    Limits(Limits),
    /// Start a search. If it is held, its move is kept back until it is released or stopped. If any
    /// of `moves` is legal, it chooses among those.
    Go { limits: Option<Limits>, moves: Vec<String>, is_held: bool },
    /// Let a held search give its move when it ends.
    Release,
    /// Give the move now.
    Stop,
    /// Use at most so many threads.
    Threads(usize),
    /// Use at most so many bytes.
    Memory(u64),
    /// End the session.
    Quit,
    /// The line is unknown or needs no action.
    Nothing,
}

/// A board's limits on a search.
#[derive(Clone, Copy, Default)]
pub(crate) struct Limits {
    pub(crate) depth: Option<u32>,
    pub(crate) nodes: Option<u64>,
    pub(crate) time: Option<Duration>,
    /// White's and Black's.
    pub(crate) clocks: [Option<Clock>; 2],
}

impl Limits {
    /// These limits, with each one that is missing taken from `others`.
    pub(crate) fn or(self, others: Limits) -> Limits {
        Limits {
            depth: self.depth.or(others.depth),
            nodes: self.nodes.or(others.nodes),
            time: self.time.or(others.time),
            clocks: [0, 1].map(|side| self.clocks[side].or(others.clocks[side])),
        }
    }
}

/// One side's game clock. Times are in seconds.
#[derive(Clone, Copy)]
pub(crate) struct Clock {
    pub(super) left: f64,
    pub(super) increment: f64,
    /// The moves until the next time control, if there is one.
    pub(super) moves_to_go: Option<f64>,
}

impl Clock {
    /// This move's share of the time left, with a margin for the board's own delays.
    pub(crate) fn time_for_move(self) -> Duration {
        let share = self.left / self.moves_to_go.unwrap_or(30.0).max(1.0) + 0.8 * self.increment;
        seconds(share.min(0.8 * self.left - 0.03))
    }
}

/// A number of seconds, brought into the range of a duration.
pub(super) fn seconds(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds.max(0.0)).unwrap_or(Duration::MAX)
}

/// The request that a board makes by setting the option for threads to `value`.
pub(super) fn threads_request(value: &str) -> Result<Request, String> {
    let threads = value.trim().parse().ok().filter(|&threads| Workers::check(threads).is_ok());
    threads.map(Request::Threads).ok_or_else(|| format!("threads are 1 to {MAX_THREADS}"))
}

/// The next line, trimmed, or none at the end of the input.
pub(crate) fn read_line(input: &mut dyn BufRead) -> io::Result<Option<String>> {
    let mut line = Vec::new();
    match input.take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? as u64 {
        0 => Ok(None),
        MAX_LINE_BYTES => Err(io::Error::other("a line is longer than 1 MiB")),
        _ => Ok(Some(String::from_utf8_lossy(&line).trim_start_matches('\u{feff}').trim().into())),
    }
}

pub(crate) fn first_word(line: &str) -> &str {
    line.split_whitespace().next().unwrap_or("")
}
