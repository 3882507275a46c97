//! The Universal Chess Interface. A line is a command and then words, and moves are in plytree's
//! own text for chess.

use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use super::message::{Clock, HandshakeStep, Limits, Protocol, Request, seconds, threads_request};
use crate::rules::{Error, Key, Outcome, Record, Rules, Value};
use crate::search::{Answer, WIN};
use crate::system::{MAX_THREADS, Workers};
use crate::text::is_uci_line;

const MAX_HASH_MIB: u64 = 1 << 20;
/// Every command of a board. The standard has an engine pass over any words before one.
const COMMANDS: [&str; 11] = [
    "uci",
    "debug",
    "isready",
    "setoption",
    "register",
    "ucinewgame",
    "position",
    "go",
    "stop",
    "ponderhit",
    "quit",
];
const NULL_MOVE: &str = "0000";

pub(super) struct Uci {
    rules: Arc<dyn Rules>,
}

impl Uci {
    pub(super) fn new(rules: &Arc<dyn Rules>) -> Uci {
        Uci { rules: Arc::clone(rules) }
    }

    /// Reads the words after `position`: `startpos` or `fen ...`, and then perhaps `moves ...`.
    fn read_position(&self, words: &[&str]) -> Result<Record, Error> {
        let moves_at = words.iter().position(|&word| word == "moves").unwrap_or(words.len());
        let (start, moves) = words.split_at(moves_at);
        let start = start.strip_prefix(&["fen"]).unwrap_or(start).join(" ");
        let mut record = Record::new(Arc::clone(&self.rules), self.rules.parse_position(&start)?);
        for &text in moves.iter().skip(1) {
            if text == NULL_MOVE {
                record =
                    Record::new(Arc::clone(&self.rules), self.after_null_move(record.position())?);
            } else {
                record.play(text)?;
            }
        }
        Ok(record)
    }

    /// The same board with the other side to move. It is no legal move, so a new game starts there.
    fn after_null_move(&self, key: &[u64]) -> Result<Key, Error> {
        let mut squares = self.rules.to_squares(key)?;
        squares.to_move = !squares.to_move;
        let [_rights, en_passant] = squares.extra_mut() else { unreachable!("UCI is for chess") };
        *en_passant = 0;
        self.rules.set_up(&squares)
    }
}

/// The number after `name`.
fn number<T: FromStr>(words: &[&str], name: &str) -> Option<T> {
    words.iter().skip_while(|&&word| word != name).nth(1)?.parse().ok()
}

/// Reads the words after `go`.
fn read_go(words: &[&str]) -> Request {
    let time = |name| number(words, name).map(|milliseconds: f64| milliseconds / 1000.0);
    let clock = |left, increment| {
        Some(Clock {
            left: time(left)?,
            increment: time(increment).unwrap_or(0.0),
            moves_to_go: number(words, "movestogo"),
        })
    };
    let is_endless = words.contains(&"infinite");
    let limits = Limits {
        depth: number(words, "depth")
            .or(number(words, "mate").map(|moves: u32| moves.saturating_mul(2))),
        nodes: number(words, "nodes"),
        time: if is_endless { Some(Duration::MAX) } else { time("movetime").map(seconds) },
        clocks: [clock("wtime", "winc"), clock("btime", "binc")],
    };
    let listed = words.iter().skip_while(|&&word| word != "searchmoves").skip(1);
    let moves = listed.take_while(|word| is_uci_line(word)).map(|&word| word.into()).collect();
    Request::Go { limits: Some(limits), moves, is_held: is_endless || words.contains(&"ponder") }
}

impl Protocol for Uci {
    fn name(&self) -> &'static str {
        "uci"
    }

    fn read_request(&self, line: &str) -> Result<Request, String> {
        let is_option = |name: &str, wanted| name.eq_ignore_ascii_case(wanted);
        let words = line.split_whitespace().skip_while(|word| !COMMANDS.contains(word));
        Ok(match Vec::from_iter(words)[..] {
            ["uci", ..] => Request::Reply(format!(
                "id name plytree {}\nid author the plytree project\n\
                 option name Threads type spin default {} min 1 max {MAX_THREADS}\n\
                 option name Hash type spin default 256 min 1 max {MAX_HASH_MIB}\n\
                 option name Ponder type check default false\nuciok",
                env!("CARGO_PKG_VERSION"),
                Workers::available()
            )),
            ["isready", ..] => Request::Reply("readyok".into()),
            ["setoption", "name", name, "value", value] if is_option(name, "threads") => {
                threads_request(value)?
            }
            ["setoption", "name", name, "value", value] if is_option(name, "hash") => {
                let size =
                    value.parse::<u64>().ok().filter(|size| (1..=MAX_HASH_MIB).contains(size));
                Request::Memory(size.ok_or(format!("Hash is 1 to {MAX_HASH_MIB}"))? << 20)
            }
            ["position", ref words @ ..] => {
                Request::Position(self.read_position(words).map_err(|error| error.to_string())?)
            }
            ["go", ref words @ ..] => read_go(words),
            ["ponderhit", ..] => Request::Release,
            ["stop", ..] => Request::Stop,
            ["quit", ..] => Request::Quit,
            _ => Request::Nothing,
        })
    }

    fn write_progress(&self, _: &Record, answer: &Answer, elapsed: Duration) -> String {
        let score = match answer.value {
            Some(Value { outcome: Outcome::Win, distance: Some(plies), .. }) => {
                format!(" score mate {}", plies.div_ceil(2))
            }
            Some(Value { distance: Some(plies), .. }) => {
                format!(" score mate {}", -i64::from(plies / 2))
            }
            _ => answer.score.map(|score| format!(" score cp {score}")).unwrap_or_default(),
        };
        let depth = answer.depth.unwrap_or(1);
        let line = answer.line.join(" ");
        format!(
            "info depth {depth}{score} nodes {} time {} pv {line}",
            answer.nodes,
            elapsed.as_millis()
        )
    }

    fn write_best(&self, _: &Record, best_line: &[String]) -> String {
        match best_line {
            [] => "bestmove 0000".into(),
            [best] => format!("bestmove {best}"),
            [best, reply, ..] => format!("bestmove {best} ponder {reply}"),
        }
    }

    fn write_error(&self, cause: &str) -> String {
        format!("info string error: {cause}")
    }

    fn handshake(&self) -> Vec<HandshakeStep> {
        vec![
            HandshakeStep { send: "uci".into(), expect: "uciok" },
            HandshakeStep { send: "ucinewgame\nisready".into(), expect: "readyok" },
        ]
    }

    fn write_go(&self, record: &Record, limits: &Limits) -> String {
        let mut text = format!("position fen {}", self.rules.position_text(&record.positions()[0]));
        if !record.moves().is_empty() {
            text += &format!(" moves {}", record.moves().join(" "));
        }
        text += "\ngo";
        text.extend(limits.depth.map(|depth| format!(" depth {depth}")));
        text.extend(limits.time.map(|time| format!(" movetime {}", time.as_millis().max(1))));
        text
    }

    fn read_best(&self, record: &Record, line: &str) -> Option<Result<String, String>> {
        let mut words = line.split_whitespace();
        if words.next() != Some("bestmove") {
            return None;
        }
        let played = self.rules.play(record.position(), words.next().unwrap_or(""));
        Some(played.map(|played| played.text).map_err(|error| error.to_string()))
    }

    fn read_score(&self, line: &str) -> Option<i32> {
        let words = Vec::from_iter(line.split_whitespace().take_while(|&word| word != "string"));
        if words.first() != Some(&"info")
            || number(&words, "multipv").is_some_and(|rank: u32| rank > 1)
        {
            return None;
        }
        let mate = |moves: i16| {
            if moves > 0 { WIN + 1 - 2 * i32::from(moves) } else { -WIN - 2 * i32::from(moves) }
        };
        number(&words, "cp").or_else(|| number(&words, "mate").map(mate))
    }
}
