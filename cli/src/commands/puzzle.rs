use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use clap::ArgGroup;
use plytree_engine::puzzle::{self, Request, generate};
use plytree_engine::{Rules, games};
use serde::Serialize;

use crate::failure::{Failure, Result, Status};
use crate::output::Output;
use crate::prompt::Prompt;
use crate::puzzles::{HELP, Tally, file, in_san};
use crate::text_file;
use crate::units::{Count, Threads, Time};

const MAX_FILE_BYTES: u64 = 256 << 20;
const MAX_COUNT: u64 = 100_000;
const ASIDE: Prompt = Prompt { is_aside: true };

#[derive(clap::Args)]
#[command(group = ArgGroup::new("source").args(["mate", "max_mate", "file"]).required(true))]
pub(crate) struct Puzzle {
    /// Make mates in exactly N moves, from 1 to 5
    #[arg(long, value_name = "N")]
    mate: Option<u32>,
    /// Make mates in any number of moves up to N
    #[arg(long, value_name = "N")]
    max_mate: Option<u32>,
    /// Take the puzzles from FEN lines, EPD, or Lichess's CSV
    #[arg(long, value_name = "FILE", conflicts_with_all = ["seed", "max_games", "max_time", "threads"])]
    file: Option<PathBuf>,
    /// How many puzzles [default: 1; from a file, all; at the prompt, until you quit]
    #[arg(long, value_name = "K")]
    count: Option<Count>,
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
    #[arg(long, value_name = "N")]
    max_games: Option<Count>,
    /// Stop after this long, with the longest puzzle at hand
    #[arg(long, value_name = "TIME", conflicts_with = "interactive")]
    max_time: Option<Time>,
    /// The threads to use [default: one for each core, up to 16]
    #[arg(long, value_name = "N")]
    threads: Option<Threads>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Fen,
    Epd,
    #[value(alias = "jsonl")]
    Json,
}

/// None is someone who has had enough.
type Flow = std::result::Result<(), Option<Failure>>;

impl Puzzle {
    pub(super) fn run(self, output: &mut Output) -> Result {
        if self.count.is_some_and(|count| !(1..=MAX_COUNT).contains(&count.0))
            || self.max_games == Some(Count(0))
        {
            return Err(Failure::input(format!(
                "--count is 1 to {}, and --max-games at least 1",
                Count(MAX_COUNT)
            )));
        } else if self.interactive && self.file.as_deref() == Some("-".as_ref()) {
            return Err(Failure::input(
                "standard input is for the moves, so the puzzles need a file",
            ));
        } else if self.format == Format::Json {
            *output = Output::new(true);
        }
        let (rules, prompt, mut tally) =
            (games::by_name("chess")?, output.prompt(), Tally::default());
        let mut take = |puzzle: puzzle::Puzzle, seed| -> Flow {
            if !self.interactive {
                return Ok(output.print(&Entry::new(&*rules, puzzle, seed, self.format)?)?);
            } else if tally.posed == 0 {
                prompt.say(HELP);
            }
            tally.pose(&puzzle, prompt)?.then_some(()).ok_or(None)
        };
        let flow = match &self.file {
            Some(path) => self.read(&*rules, path, &mut |puzzle| take(puzzle, None)),
            None => self.compose(&mut take),
        };
        if tally.posed > 0 {
            output.print(&tally)?;
        }
        flow.err().flatten().map_or(Ok(()), Err)
    }

    fn compose(&self, take: &mut dyn FnMut(puzzle::Puzzle, Option<u64>) -> Flow) -> Flow {
        // Short enough to type, and for JSON's readers to keep exact.
        let seed = self.seed.unwrap_or_else(|| RandomState::new().hash_one(()) >> 32);
        let mut request = Request::new(self.mate.or(self.max_mate).unwrap_or(1), seed);
        request.count =
            self.count.map_or(if self.interactive { MAX_COUNT } else { 1 }, |count| count.0);
        request.games = self.max_games.map_or(request.games, |games| games.0);
        (request.or_shorter, request.threads) =
            (self.max_mate.is_some(), self.threads.map(|threads| threads.0));
        request.patience.time = self.max_time.map(|time| time.0);
        if self.seed.is_none() && (1..=puzzle::MAX_MATE).contains(&request.mate) {
            ASIDE.say(format!("seed {seed}"));
        }
        let (mut made, mut flow) = (0, Ok(()));
        let generated = generate(&request, |puzzle| {
            made += 1;
            if let Some(moves) =
                puzzle.mate_in.filter(|&moves| moves < request.mate && !request.or_shorter)
            {
                ASIDE.say(format!("The budget gave no mate in {}, so puzzle {made} is the longest found, a mate in {moves}.", request.mate));
            }
            flow = take(puzzle, Some(seed));
            if flow.is_ok() { Ok(()) } else { Err(Failure::failed("")) }
        });
        flow?;
        generated?;
        if made < request.count {
            let message = format!(
                "stopped: the budget gave {made} of {} puzzles; raise --max-time or --max-games",
                request.count
            );
            return Err(Some(Failure { status: Status::Stopped, message }));
        }
        Ok(())
    }

    /// A bad line is reported and passed over, and fails the command last.
    fn read(
        &self,
        rules: &dyn Rules,
        path: &Path,
        take: &mut dyn FnMut(puzzle::Puzzle) -> Flow,
    ) -> Flow {
        let (text, name) = (text_file::read(path, MAX_FILE_BYTES)?, path.display());
        let (mut total, mut bad) = (0, 0);
        let lines = text_file::entries(&text).filter(|(_, line)| !file::is_heading(line));
        for (number, line) in lines.take(self.count.map_or(usize::MAX, |count| count.0 as usize)) {
            total += 1;
            match file::parse(rules, line) {
                Ok(puzzle) => take(puzzle)?,
                Err(error) => {
                    bad += 1;
                    ASIDE.say(format!("{name}, line {number}: {error}"));
                }
            }
        }
        match (total, bad) {
            (0, _) => Err(Some(Failure::input(format!("{name} holds no puzzle")))),
            (_, 0) => Ok(()),
            _ => {
                Err(Some(Failure::input(format!("{name}: {bad} of {total} lines are no puzzles"))))
            }
        }
    }
}

#[derive(Serialize)]
struct Entry {
    position: String,
    mate_in: Option<u32>,
    solution: Vec<String>,
    san: Vec<String>,
    seed: Option<u64>,
    #[serde(skip)]
    format: Format,
}

impl Entry {
    fn new(
        rules: &dyn Rules,
        puzzle::Puzzle { key, mate_in, solution, .. }: puzzle::Puzzle,
        seed: Option<u64>,
        format: Format,
    ) -> Result<Entry> {
        Ok(Entry {
            position: rules.position_text(&key),
            mate_in,
            san: in_san(rules, &key, &solution)?,
            solution,
            seed,
            format,
        })
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Entry { position, mate_in, san, .. } = self;
        if self.format == Format::Epd {
            let length = mate_in.map(|moves| format!(" dm {moves};")).unwrap_or_default();
            return writeln!(
                f,
                "{} bm {};{length} pv {};",
                position.trim_end_matches(" 0 1"),
                san[0],
                san.join(" ")
            );
        }
        let task = mate_in.map_or("best line".into(), |moves| format!("mate in {moves}"));
        writeln!(f, "{position} ; {task}: {}", san.join(" "))
    }
}
