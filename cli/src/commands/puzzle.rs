//! `puzzle`: makes or reads chess puzzles, and prints or poses them.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::ArgGroup;
use plytree_engine::puzzle::{self, Request, generate};
use plytree_engine::text::{ReadOptions, Reader};
use plytree_pipeline::job_file::{parse_count, parse_threads, parse_time};
use serde::Serialize;

use crate::failure::{Failure, Result};
use crate::interactive::quiz::Score;
use crate::options::EncodingOptions;
use crate::output::Output;
use crate::progress;
use crate::prompt::Prompt;
use crate::units::Count;

const MAX_COUNT: u64 = 100_000;

#[derive(clap::Args)]
#[command(group = ArgGroup::new("source").args(["mate", "max_mate", "file"]).required(true))]
pub(crate) struct Puzzle {
    /// Make mates in exactly N moves, from 1 to 5
    #[arg(long, value_name = "N")]
    mate: Option<u32>,
    /// Make mates in any number of moves up to N
    #[arg(long, value_name = "N")]
    max_mate: Option<u32>,
    /// Take the puzzles from FEN lines, EPD, PGN, or CSV such as Lichess's
    #[arg(long, value_name = "FILE", conflicts_with_all = ["seed", "max_games", "max_time", "threads"])]
    file: Option<PathBuf>,
    #[command(flatten)]
    encoding: EncodingOptions,
    /// How many puzzles [default: 1; from a file, all; at the prompt, until you quit]
    #[arg(long, value_name = "K", value_parser = parse_count)]
    count: Option<u64>,
    /// Chooses the puzzles [default: at random]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Pose the puzzles at the prompt
    #[arg(long, short, conflicts_with = "format")]
    interactive: bool,
    /// How the puzzles are printed
    #[arg(long, value_enum, default_value = "fen", ignore_case = true)]
    format: Format,
    /// The games to play for a puzzle, before a shorter one has to do [default: 2000]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    max_games: Option<u64>,
    /// Stop after this long, with the longest puzzle at hand
    #[arg(long, value_name = "TIME", conflicts_with = "interactive", value_parser = parse_time)]
    max_time: Option<Duration>,
    /// The threads to use [default: one for each core, up to 16]
    #[arg(long, value_name = "N", value_parser = parse_threads)]
    threads: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Fen,
    Epd,
    #[value(alias = "jsonl")]
    Json,
}

/// Why the puzzles end before their source does.
enum Interruption {
    /// The person at the prompt, or the reader of the output, has had enough.
    Quit,
    Failed(Failure),
}

impl<E: Into<Failure>> From<E> for Interruption {
    fn from(error: E) -> Interruption {
        Interruption::Failed(error.into())
    }
}

type Flow = std::result::Result<(), Interruption>;

/// Prints or poses a puzzle. It gets the seed too, if the puzzle was made from one.
type Sink<'a> = &'a mut dyn FnMut(puzzle::Puzzle, Option<u64>) -> Flow;

impl Puzzle {
    pub(super) fn run(self, output: &mut Output) -> Result {
        self.check_flags()?;
        if self.format == Format::Json {
            *output = Output::new(true);
        }
        let mut score = Score::default();
        let mut sink = |puzzle: puzzle::Puzzle, seed| -> Flow {
            if !self.interactive {
                self.print(puzzle, seed, output)?;
                return if output.is_closed { Err(Interruption::Quit) } else { Ok(()) };
            }
            let wants_more = score.pose(&puzzle, output.prompt())?;
            if wants_more { Ok(()) } else { Err(Interruption::Quit) }
        };
        let options = &self.encoding.read_options();
        let flow = match &self.file {
            Some(path) if self.interactive => self.read(path, options, &mut sink),
            Some(path) => {
                progress::reading(&options.progress, true, || self.read(path, options, &mut sink))
            }
            None => self.compose(&mut sink),
        };
        if score.posed > 0 {
            output.print(&score)?;
        }
        match flow {
            Ok(()) | Err(Interruption::Quit) => Ok(()),
            Err(Interruption::Failed(failure)) => Err(failure),
        }
    }

    fn check_flags(&self) -> Result {
        let is_count_bad = self.count.is_some_and(|count| !(1..=MAX_COUNT).contains(&count));
        if is_count_bad || self.max_games == Some(0) {
            let most = Count(MAX_COUNT);
            Err(Failure::input(format!("--count is 1 to {most}, and --max-games at least 1")))
        } else if self.interactive && self.file.as_deref() == Some("-".as_ref()) {
            Err(Failure::input("standard input is for the moves, so the puzzles need a file"))
        } else {
            Ok(())
        }
    }

    fn request(&self) -> Request<'static> {
        // A random seed has 32 bits: short enough to type, and for readers of JSON to keep exact.
        let seed = self.seed.unwrap_or_else(|| RandomState::new().hash_one(()) >> 32);
        let mut request = Request::new(self.mate.or(self.max_mate).unwrap_or(1), seed);
        request.or_shorter = self.max_mate.is_some();
        request.count = self.count.unwrap_or(if self.interactive { MAX_COUNT } else { 1 });
        request.games = self.max_games.unwrap_or(request.games);
        request.threads = self.threads;
        request.patience.time = self.max_time;
        request
    }

    fn compose(&self, sink: Sink) -> Flow {
        let request = self.request();
        let Request { mate, seed, count, .. } = request;
        if self.seed.is_none() && (1..=puzzle::MAX_MATE).contains(&mate) {
            Prompt::Stderr.say(format!("seed {seed}"));
        }
        let mut made = 0;
        generate(&request, |puzzle| {
            made += 1;
            if let Some(moves) = puzzle.mate_in.filter(|&moves| moves < mate && !request.or_shorter)
            {
                Prompt::Stderr.say(format!(
                    "The budget gave no mate in {mate}, so puzzle {made} is the longest found, \
                     a mate in {moves}."
                ));
            }
            sink(puzzle, Some(seed))
        })?;
        if made < count {
            let advice = "raise --max-time or --max-games";
            let message = format!("stopped: the budget gave {made} of {count} puzzles; {advice}");
            return Err(Failure::stopped(message).into());
        }
        Ok(())
    }

    /// Reads the file at `path`. A bad line is reported and passed over, and makes the command fail
    /// at its end.
    fn read(&self, path: &Path, options: &ReadOptions, sink: Sink) -> Flow {
        let file = Reader::open(path, puzzle::rules(), options)?;
        let name = path.display();
        let mut total = 0;
        let mut bad = 0;
        for entry in puzzle::read(file).take(self.count.map_or(usize::MAX, |count| count as usize))
        {
            let entry = entry?;
            total += 1;
            match entry.puzzle {
                Ok(puzzle) => sink(puzzle, None)?,
                Err(error) => {
                    bad += 1;
                    Prompt::Stderr.say(format!("{name}, line {}: {error}", entry.line));
                }
            }
        }
        if total == 0 {
            Err(Failure::input(format!("{name} holds no puzzle")).into())
        } else if bad > 0 {
            Err(Failure::input(format!("{name}: {bad} of {total} lines are no puzzles")).into())
        } else {
            Ok(())
        }
    }

    fn print(&self, puzzle: puzzle::Puzzle, seed: Option<u64>, output: &mut Output) -> Result {
        let line = if self.format == Format::Epd { puzzle.to_epd() } else { puzzle.to_fen_line() }?;
        let report = Report {
            position: puzzle::rules().position_text(&puzzle.key),
            mate_in: puzzle.mate_in,
            san: puzzle.solution_in_san()?,
            solution: puzzle.solution,
            alternatives: puzzle.alternatives,
            seed,
        };
        output.print_with(&report, |_, f| writeln!(f, "{line}"))
    }
}

#[derive(Serialize)]
struct Report {
    position: String,
    mate_in: Option<u32>,
    solution: Vec<String>,
    san: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    alternatives: Vec<String>,
    seed: Option<u64>,
}
