//! UCI.

use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use plytree_engine::search::Answer;
use plytree_engine::{MAX_THREADS, Outcome, Record, Rules, Value, Workers};

use super::{Clock, Limits, Protocol, Request, seconds};

const MAX_HASH_MIB: u64 = 1 << 20;

pub(super) struct Uci(pub(super) Arc<dyn Rules>);

impl Uci {
    fn position(&self, words: &[&str]) -> plytree_engine::Result<Record> {
        let (start, moves) =
            words.split_at(words.iter().position(|&word| word == "moves").unwrap_or(words.len()));
        let start =
            self.0.parse_position(&start.strip_prefix(&["fen"]).unwrap_or(start).join(" "))?;
        let mut record = Record::new(Arc::clone(&self.0), start);
        moves.iter().skip(1).try_for_each(|text| record.play(text).map(drop))?;
        Ok(record)
    }
}

/// The number after `name`.
fn number<T: FromStr>(words: &[&str], name: &str) -> Option<T> {
    words.iter().skip_while(|&&word| word != name).nth(1)?.parse().ok()
}

fn go(words: &[&str]) -> Request {
    let time = |name| number(words, name).map(|milliseconds: f64| milliseconds / 1000.0);
    let clock = |[left, increment]: [_; 2]| {
        Some(Clock {
            left: time(left)?,
            increment: time(increment).unwrap_or(0.0),
            moves: number(words, "movestogo"),
        })
    };
    let is_endless = words.contains(&"infinite");
    let limits = Limits {
        depth: number(words, "depth")
            .or(number(words, "mate").map(|moves: u32| moves.saturating_mul(2))),
        nodes: number(words, "nodes"),
        time: if is_endless { Some(Duration::MAX) } else { time("movetime").map(seconds) },
        clocks: [["wtime", "winc"], ["btime", "binc"]].map(clock),
    };
    Request::Go { limits: Some(limits), is_held: is_endless || words.contains(&"ponder") }
}

impl Protocol for Uci {
    fn name(&self) -> &'static str {
        "uci"
    }

    fn read_request(&self, line: &str) -> Result<Request, String> {
        let is_option = |name: &str, wanted| name.eq_ignore_ascii_case(wanted);
        Ok(match Vec::from_iter(line.split_whitespace())[..] {
            ["uci", ..] => Request::Say(format!(
                "id name plytree {}\nid author the plytree project\n\
                 option name Threads type spin default {} min 1 max {MAX_THREADS}\n\
                 option name Hash type spin default 256 min 1 max {MAX_HASH_MIB}\nuciok",
                env!("CARGO_PKG_VERSION"),
                Workers::available()
            )),
            ["isready", ..] => Request::Say("readyok".into()),
            ["setoption", "name", name, "value", value] if is_option(name, "threads") => {
                Request::Threads(value.parse::<crate::units::Threads>()?.0)
            }
            ["setoption", "name", name, "value", value] if is_option(name, "hash") => {
                let size =
                    value.parse::<u64>().ok().filter(|size| (1..=MAX_HASH_MIB).contains(size));
                Request::Memory(size.ok_or(format!("Hash is 1 to {MAX_HASH_MIB}"))? << 20)
            }
            ["position", ref words @ ..] => {
                Request::Position(self.position(words).map_err(|error| error.to_string())?)
            }
            ["go", ref words @ ..] => go(words),
            ["ponderhit", ..] => Request::Release,
            ["stop", ..] => Request::Stop,
            ["quit", ..] => Request::Quit,
            _ => Request::Nothing,
        })
    }

    fn progress(&self, _: &Record, answer: &Answer, time: Duration) -> String {
        let score = match answer.value {
            Some(Value { outcome: Outcome::Win, distance: Some(plies), .. }) => {
                format!(" score mate {}", plies.div_ceil(2))
            }
            Some(Value { distance: Some(plies), .. }) => {
                format!(" score mate {}", -i64::from(plies / 2))
            }
            _ => answer.score.map(|score| format!(" score cp {score}")).unwrap_or_default(),
        };
        let (depth, line) = (answer.depth.unwrap_or(1), answer.line.join(" "));
        format!(
            "info depth {depth}{score} nodes {} time {} pv {line}",
            answer.nodes,
            time.as_millis()
        )
    }

    fn best(&self, _: &Record, line: &[String]) -> String {
        match line {
            [] => "bestmove 0000".into(),
            [best] => format!("bestmove {best}"),
            [best, reply, ..] => format!("bestmove {best} ponder {reply}"),
        }
    }

    fn error(&self, cause: &str) -> String {
        format!("info string error: {cause}")
    }

    fn greeting(&self) -> Vec<(String, &'static str)> {
        vec![("uci".into(), "uciok"), ("ucinewgame\nisready".into(), "readyok")]
    }

    fn ask(&self, record: &Record, limits: &Limits) -> String {
        let mut text = format!("position fen {}", self.0.position_text(&record.positions()[0]));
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
        let text =
            words.next().filter(|&word| word == "bestmove").map(|_| words.next().unwrap_or(""))?;
        Some(
            self.0
                .play(record.position(), text)
                .map(|played| played.text)
                .map_err(|error| error.to_string()),
        )
    }
}
