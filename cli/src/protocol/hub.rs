//! Hub, version 2. A line is a command and then `name=value` pairs. Squares are numbered, and a
//! capture is its two ends and then its victims.

use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use plytree_engine::games::draughts::Bitboards;
use plytree_engine::search::{Answer, WIN};
use plytree_engine::{Record, Rules, Side};

use super::{Clock, Limits, Protocol, Request, first_word, seconds};

pub(super) struct Hub {
    rules: Arc<dyn Rules>,
    /// The squares in a row, light ones too.
    size: usize,
}

/// The value of the argument `name`. A flag's is empty.
fn argument<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    let mut is_quoted = false;
    let words = line.split(move |symbol: char| {
        is_quoted ^= symbol == '"';
        symbol.is_whitespace() && !is_quoted
    });
    let mut pairs = words.skip(1).map(|word| word.split_once('=').unwrap_or((word, "")));
    pairs.find(|pair| pair.0 == name).map(|(_, value)| value.trim_matches('"'))
}

fn number<T: FromStr>(line: &str, name: &str) -> Option<T> {
    argument(line, name)?.parse().ok()
}

impl Hub {
    pub(super) fn new(rules: &Arc<dyn Rules>) -> Hub {
        Hub { size: rules.diagram(&rules.start()).columns, rules: Arc::clone(rules) }
    }

    fn variant(&self) -> String {
        if self.size == 10 { "normal".into() } else { self.rules.name() }
    }

    /// Each legal move's one text, with its squares as Hub lists them.
    fn moves(&self, key: &[u64]) -> Vec<(String, Vec<usize>)> {
        let number = |&square: &u8| {
            let (rank, file) = (usize::from(square) / self.size, usize::from(square) % self.size);
            ((self.size - 1 - rank) * self.size + file) / 2 + 1
        };
        let mut moves = Vec::new();
        let listed = self.rules.each_move(key, &mut |mv| {
            let (route, mut text) = (mv.route(), String::new());
            mv.write_text(&mut text);
            let ends = route.path().first().into_iter().chain(route.path().last());
            let mut squares = Vec::from_iter(ends.chain(route.captures()).map(number));
            squares[2..].sort_unstable();
            moves.push((text, squares));
        });
        listed.expect("the built-in rules do not fail");
        moves
    }

    /// The moves of `line` from `key`, as far as they are legal.
    fn write_line(&self, key: &[u64], line: &[String]) -> Vec<String> {
        let mut key = key.to_vec();
        let write = |text: &String| {
            let (_, squares) = self.moves(&key).into_iter().find(|mv| mv.0 == *text)?;
            key = self.rules.play(&key, text).ok()?.key;
            Some(Vec::from_iter(squares.iter().map(usize::to_string)).join(if squares.len() > 2 {
                "x"
            } else {
                "-"
            }))
        };
        line.iter().map_while(write).collect()
    }

    fn read_move(&self, key: &[u64], text: &str) -> Result<String, String> {
        let mut squares =
            Vec::from_iter(text.split(['-', 'x']).map(|square| square.parse().unwrap_or(0)));
        squares.get_mut(2..).map(<[usize]>::sort_unstable);
        let found = self.moves(key).into_iter().find(|mv| mv.1 == squares);
        found.map(|mv| mv.0).ok_or_else(|| format!("{text:.60?} is not a legal move"))
    }

    fn write_position(&self, key: &[u64]) -> String {
        let Bitboards { white, black, kings, to_move } =
            Bitboards::from_key(&*self.rules, key).expect("Hub is for draughts");
        let symbol =
            |square: usize| match [white, black, kings].map(|squares| squares >> square & 1) {
                [1, _, king] => ['w', 'W'][king as usize],
                [_, 1, king] => ['b', 'B'][king as usize],
                _ => 'e',
            };
        [['W', 'B'][to_move as usize]]
            .into_iter()
            .chain((0..self.size * self.size / 2).map(symbol))
            .collect()
    }

    fn read_position(&self, line: &str) -> Result<Record, String> {
        let (text, count) =
            (argument(line, "pos").unwrap_or("").as_bytes(), self.size * self.size / 2);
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

fn level(line: &str) -> Limits {
    // The increment comes before the move.
    let increment = number(line, "inc").unwrap_or(0.0);
    let moves = number(line, "moves").filter(|&moves| moves > 0.0);
    let clock =
        number(line, "time").map(|left: f64| Clock { left: left + increment, increment, moves });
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
        let (variant, value) = (self.variant(), argument(line, "value").unwrap_or(""));
        Ok(match (first_word(line), argument(line, "name")) {
            ("hub", _) => Request::Say(format!(
                "id name=plytree version={}\nparam name=variant value={variant} type=enum values=\"{variant}\"\n\
                 param name=threads value={} type=int min=1 max={}\nwait",
                env!("CARGO_PKG_VERSION"),
                self.rules.default_threads(),
                plytree_engine::MAX_THREADS
            )),
            ("init", _) => Request::Say("ready".into()),
            ("ping", _) => Request::Say("pong".into()),
            ("set-param", Some("threads")) => {
                Request::Threads(value.parse::<crate::units::Threads>()?.0)
            }
            ("set-param", Some("variant")) if value != variant && value != self.rules.name() => {
                return Err(format!("this engine was started for {}", self.rules.name()));
            }
            ("pos", _) => Request::Position(self.read_position(line)?),
            ("level", _) => Request::Limits(level(line)),
            ("go", _) => Request::Go { limits: None, is_held: argument(line, "ponder").is_some() },
            ("ponder-hit", _) => Request::Release,
            ("stop", _) => Request::Stop,
            ("quit", _) => Request::Quit,
            _ => Request::Nothing,
        })
    }

    /// Scores are in men, and boards take a hundred less the plies' hundredths for a win.
    fn progress(&self, record: &Record, answer: &Answer, time: Duration) -> String {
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
        let (depth, line) =
            (answer.depth.unwrap_or(1), self.write_line(record.position(), &answer.line).join(" "));
        format!(
            "info depth={depth}{score} nodes={} time={:.3} pv=\"{line}\"",
            answer.nodes,
            time.as_secs_f64()
        )
    }

    fn best(&self, record: &Record, line: &[String]) -> String {
        match &self.write_line(record.position(), line)[..] {
            [] => "done".into(),
            [best] => format!("done move={best}"),
            [best, reply, ..] => format!("done move={best} ponder={reply}"),
        }
    }

    fn error(&self, cause: &str) -> String {
        format!("error message=\"{}\"", cause.replace('"', "'"))
    }

    fn greeting(&self) -> Vec<(String, &'static str)> {
        vec![
            ("hub".into(), "wait"),
            (format!("set-param name=variant value={}\ninit", self.variant()), "ready"),
        ]
    }

    fn ask(&self, record: &Record, limits: &Limits) -> String {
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
}
