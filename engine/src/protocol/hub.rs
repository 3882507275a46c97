//! Hub, version 2. A line is a command and then `name=value` pairs. Squares are numbered, and a
//! capture is its two ends and then its victims.

use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use super::message::{
    Clock, HandshakeStep, Limits, Protocol, Request, first_word, seconds, threads_request,
};
use crate::games::draughts::Bitboards;
use crate::rules::{Record, Rules, Side};
use crate::search::{Answer, WIN};
use crate::system::MAX_THREADS;

pub(super) struct Hub {
    rules: Arc<dyn Rules>,
    /// What Hub calls this kind of draughts.
    variant: &'static str,
    /// The squares in a row, light ones too.
    size: usize,
}

/// A legal move in both notations.
struct Move {
    /// plytree's text.
    text: String,
    /// Hub's squares: the two ends, and then the captured pieces in ascending order.
    squares: Vec<usize>,
}

/// The value of the argument `name`, which is empty if the name stands alone. Spaces may stand around
/// the `=`.
fn argument<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    let mut rest = line.trim_start().trim_start_matches(|c: char| !c.is_whitespace()).trim_start();
    while !rest.is_empty() {
        let (found, after) = split_word(rest, |c| c.is_whitespace() || c == '=');
        let value;
        (value, rest) = match after.strip_prefix('=').map(str::trim_start) {
            None => ("", after),
            Some(text) => match text.strip_prefix('"') {
                Some(quoted) => quoted.split_once('"').unwrap_or((quoted, "")),
                None => split_word(text, char::is_whitespace),
            },
        };
        if found == name {
            return Some(value);
        }
        rest = rest.trim_start();
    }
    None
}

/// The text before the first character that `ends` it, and the rest without its leading spaces.
fn split_word(text: &str, ends: impl Fn(char) -> bool) -> (&str, &str) {
    let (word, rest) = text.split_at(text.find(ends).unwrap_or(text.len()));
    (word, rest.trim_start())
}

fn number<T: FromStr>(line: &str, name: &str) -> Option<T> {
    argument(line, name)?.parse().ok()
}

impl Hub {
    pub(super) fn new(rules: &Arc<dyn Rules>, variant: &'static str) -> Hub {
        Hub { rules: Arc::clone(rules), variant, size: rules.diagram(&rules.start()).columns }
    }

    fn moves(&self, key: &[u64]) -> Vec<Move> {
        let number = |&square: &u8| {
            let rank = usize::from(square) / self.size;
            let file = usize::from(square) % self.size;
            ((self.size - 1 - rank) * self.size + file) / 2 + 1
        };
        let mut moves = Vec::new();
        let listed = self.rules.each_move(key, &mut |mv| {
            let route = mv.route();
            let mut text = String::new();
            mv.write_text(&mut text);
            let ends = route.path().first().into_iter().chain(route.path().last());
            let mut squares = Vec::from_iter(ends.chain(route.captures()).map(number));
            squares[2..].sort_unstable();
            moves.push(Move { text, squares });
        });
        listed.expect("the built-in rules do not fail");
        moves
    }

    /// The moves of `line` from `key` in Hub's notation, as far as they are legal.
    fn write_line(&self, key: &[u64], line: &[String]) -> Vec<String> {
        let mut key = key.to_vec();
        let write = |text: &String| {
            let Move { squares, .. } = self.moves(&key).into_iter().find(|mv| mv.text == *text)?;
            key = self.rules.play(&key, text).ok()?.key;
            let separator = if squares.len() > 2 { "x" } else { "-" };
            Some(Vec::from_iter(squares.iter().map(usize::to_string)).join(separator))
        };
        line.iter().map_while(write).collect()
    }

    /// plytree's text for a move in Hub's notation.
    fn read_move(&self, key: &[u64], text: &str) -> Result<String, String> {
        let mut squares =
            Vec::from_iter(text.split(['-', 'x']).map(|square| square.parse().unwrap_or(0)));
        squares.get_mut(2..).map(<[usize]>::sort_unstable);
        let found = self.moves(key).into_iter().find(|mv| mv.squares == squares);
        found.map(|mv| mv.text).ok_or_else(|| format!("{text:.60?} is not a legal move"))
    }

    /// The side to move, and then a letter for each dark square.
    fn write_position(&self, key: &[u64]) -> String {
        let Bitboards { white, black, kings, to_move } =
            Bitboards::from_key(&*self.rules, key).expect("Hub is for draughts");
        let symbol =
            |square: usize| match [white, black, kings].map(|squares| squares >> square & 1) {
                [1, _, king] => ['w', 'W'][king as usize],
                [_, 1, king] => ['b', 'B'][king as usize],
                _ => 'e',
            };
        let turn = if to_move == Side::White { 'W' } else { 'B' };
        [turn].into_iter().chain((0..self.size * self.size / 2).map(symbol)).collect()
    }

    fn read_position(&self, line: &str) -> Result<Record, String> {
        let text = argument(line, "pos").unwrap_or("").as_bytes();
        let count = self.size * self.size / 2;
        let start = match text {
            [] if argument(line, "start").is_some() => self.rules.start(),
            [turn @ (b'W' | b'B'), squares @ ..]
                if squares.len() == count
                    && squares.iter().all(|symbol| b"wWbBe".contains(symbol)) =>
            {
                let bits = |symbols: &[u8]| {
                    squares
                        .iter()
                        .rfold(0, |bits, symbol| bits << 1 | u64::from(symbols.contains(symbol)))
                };
                let to_move = if *turn == b'W' { Side::White } else { Side::Black };
                let bitboards = Bitboards {
                    white: bits(b"wW"),
                    black: bits(b"bB"),
                    kings: bits(b"WB"),
                    to_move,
                };
                bitboards.to_key(&*self.rules).map_err(|error| error.to_string())?
            }
            _ => {
                return Err(format!(
                    "a position of {} is W or B, and then {count} of w, b, W, B and e",
                    self.rules.name()
                ));
            }
        };
        let mut record = Record::new(Arc::clone(&self.rules), start);
        for text in argument(line, "moves").unwrap_or("").split_whitespace() {
            record
                .play(&self.read_move(record.position(), text)?)
                .map_err(|error| error.to_string())?;
        }
        Ok(record)
    }
}

/// Reads a `level` line.
fn read_limits(line: &str) -> Limits {
    // Hub adds the increment to the clock before the move, and not after it.
    let increment = number(line, "inc").unwrap_or(0.0);
    let moves_to_go = number(line, "moves").filter(|&moves| moves > 0.0);
    let clock = number(line, "time").map(|left: f64| Clock {
        left: left + increment,
        increment,
        moves_to_go,
    });
    let time = argument(line, "infinite")
        .map(|_| Duration::MAX)
        .or(number(line, "move-time").map(seconds));
    Limits { depth: number(line, "depth"), nodes: number(line, "nodes"), time, clocks: [clock; 2] }
}

impl Protocol for Hub {
    fn name(&self) -> &'static str {
        "hub"
    }

    fn read_request(&self, line: &str) -> Result<Request, String> {
        let variant = self.variant;
        let value = argument(line, "value").unwrap_or("");
        Ok(match (first_word(line), argument(line, "name")) {
            ("hub", _) => Request::Reply(format!(
                "id name=plytree version={}\nparam name=variant value={variant} type=enum values=\"{variant}\"\n\
                 param name=threads value={} type=int min=1 max={MAX_THREADS}\nwait",
                env!("CARGO_PKG_VERSION"),
                self.rules.default_threads(),
            )),
            ("init", _) => Request::Reply("ready".into()),
            ("ping", _) => Request::Reply("pong".into()),
            ("set-param", Some("threads")) => threads_request(value)?,
            ("set-param", Some("variant")) if value != variant && value != self.rules.name() => {
                return Err(format!("this engine was started for {}", self.rules.name()));
            }
            ("pos", _) => Request::Position(self.read_position(line)?),
            ("level", _) => Request::Limits(read_limits(line)),
            ("go", _) => Request::Go {
                limits: None,
                moves: Vec::new(),
                is_held: argument(line, "ponder").is_some(),
            },
            ("ponder-hit", _) => Request::Release,
            ("stop", _) => Request::Stop,
            ("quit", _) => Request::Quit,
            _ => Request::Nothing,
        })
    }

    /// A score is in men. Boards read 100 less a hundredth for each ply as a win: 99.95 is in 5.
    fn write_progress(&self, record: &Record, answer: &Answer, elapsed: Duration) -> String {
        let hundredths = |score: i32| {
            if score.abs() > WIN / 2 {
                score.signum() * (10_000 - (WIN - score.abs()).min(999))
            } else {
                score
            }
        };
        let score = answer
            .score
            .map(|score| format!(" score={:.2}", f64::from(hundredths(score)) / 100.0))
            .unwrap_or_default();
        let depth = answer.depth.unwrap_or(1);
        let line = self.write_line(record.position(), &answer.line).join(" ");
        format!(
            "info depth={depth}{score} nodes={} time={:.3} pv=\"{line}\"",
            answer.nodes,
            elapsed.as_secs_f64()
        )
    }

    fn write_best(&self, record: &Record, best_line: &[String]) -> String {
        match &self.write_line(record.position(), best_line)[..] {
            [] => "done".into(),
            [best] => format!("done move={best}"),
            [best, reply, ..] => format!("done move={best} ponder={reply}"),
        }
    }

    fn write_error(&self, cause: &str) -> String {
        format!("error message=\"{}\"", cause.replace('"', "'"))
    }

    fn handshake(&self) -> Vec<HandshakeStep> {
        vec![
            HandshakeStep { send: "hub".into(), expect: "wait" },
            HandshakeStep {
                send: format!("set-param name=variant value={}\ninit", self.variant),
                expect: "ready",
            },
        ]
    }

    fn write_go(&self, record: &Record, limits: &Limits) -> String {
        let start = &record.positions()[0];
        let mut text = format!("pos pos={}", self.write_position(start));
        if !record.moves().is_empty() {
            text += &format!(" moves=\"{}\"", self.write_line(start, record.moves()).join(" "));
        }
        text += "\nlevel";
        text.extend(limits.depth.map(|depth| format!(" depth={depth}")));
        text.extend(limits.time.map(|time| format!(" move-time={}", time.as_secs_f64())));
        text + "\ngo think"
    }

    fn read_best(&self, record: &Record, line: &str) -> Option<Result<String, String>> {
        match first_word(line) {
            "done" => Some(self.read_move(record.position(), argument(line, "move").unwrap_or(""))),
            "error" => {
                Some(Err(format!("it says {:.200?}", argument(line, "message").unwrap_or(""))))
            }
            _ => None,
        }
    }

    fn read_score(&self, line: &str) -> Option<i32> {
        let men: f64 = number(line, "score").filter(|_| first_word(line) == "info")?;
        let hundredths = (100.0 * men).round().clamp(-10_000.0, 10_000.0) as i32;
        let plies = 10_000 - hundredths.abs();
        Some(if plies <= 999 { hundredths.signum() * (WIN - plies) } else { hundredths })
    }
}
