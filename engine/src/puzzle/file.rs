//! Puzzles in files. The [`Reader`] gives positions with their tags, and games. This makes puzzles of
//! those, and completes by a proof any that lacks a solution.

use std::time::Duration;

use super::patience::Patience;
use super::problem::{MAX_MATE, Puzzle, rules};
use super::proof::prove;
use crate::rules::{Error, Key, Outcome, Result, quoted};
use crate::text::pdn::{Ply, Replay};
use crate::text::{Item, Reader, is_move_line, line_in_san, play_text};

/// The longest search for the solution of one line.
const PROOF_TIME: Duration = Duration::from_secs(60);

// The names of the operations, columns and fields that matter.
/// A whole solution. With an even count of moves, the first is the opponent's, as Lichess has it.
const SOLUTION: [&str; 2] = ["solution", "moves"];
const VARIATION: [&str; 2] = ["pv", "line"];
const BEST_MOVES: [&str; 6] = ["bm", "best", "bestmove", "best move", "best_move", "alternatives"];
const MATE_IN: [&str; 3] = ["dm", "mate", "mate_in"];

/// A line, a row or a game of a file of puzzles.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// The line's number, from 1.
    pub line: usize,
    /// Its puzzle, or why it has none.
    pub puzzle: Result<Puzzle>,
}

/// The puzzles of a file that is being read by the [`rules`] of chess.
///
/// One that gives no solution is solved when it is asked for, which may take up to a minute.
pub fn read(file: Reader) -> impl Iterator<Item = Result<Entry>> {
    file.map(|item| {
        let item = item?;
        let puzzle = match &item {
            Item::Position { key, .. } => key.clone().and_then(|key| of_position(key, &item)),
            Item::Game { replay: Ok(replay), .. } => of_game(replay, &item),
            Item::Game { replay: Err(fault), .. } => {
                return Ok(Entry {
                    line: fault.line,
                    puzzle: Err(Error::Input(fault.cause.clone())),
                });
            }
        };
        Ok(Entry { line: item.line(), puzzle })
    })
}

impl Puzzle {
    /// The solution, in standard algebraic notation.
    pub fn solution_in_san(&self) -> Result<Vec<String>> {
        line_in_san(&*rules(), &self.key, &self.solution)
    }

    /// The puzzle as a FEN, with its task and its solution in a remark, and `bm` if it has alternatives.
    pub fn to_fen_line(&self) -> Result<String> {
        let position = rules().position_text(&self.key);
        let task = self.mate_in.map_or("best line".into(), |moves| format!("mate in {moves}"));
        let line = format!("{position} ; {task}: {}", self.solution_in_san()?.join(" "));
        Ok(if self.alternatives.is_empty() {
            line
        } else {
            format!("{line} ; bm {}", self.best_moves()?)
        })
    }

    /// The puzzle as a line of EPD, with the operations `bm` and `pv`, and for a mate `dm`.
    pub fn to_epd(&self) -> Result<String> {
        let fen = rules().position_text(&self.key);
        let position = fen.trim_end_matches(" 0 1");
        let mate_in = self.mate_in.map(|moves| format!(" dm {moves};")).unwrap_or_default();
        let solution = self.solution_in_san()?.join(" ");
        Ok(format!("{position} bm {};{mate_in} pv {solution};", self.best_moves()?))
    }

    /// Every first move that solves it, in standard algebraic notation.
    fn best_moves(&self) -> Result<String> {
        let moves = self.solution.first().into_iter().chain(&self.alternatives);
        let san = moves.map(|mv| Ok(rules().san(&self.key, mv)?.unwrap_or_default()));
        Ok(san.collect::<Result<Vec<_>>>()?.join(" "))
    }
}

fn of_position(key: Key, item: &Item) -> Result<Puzzle> {
    let tag = |names: &[&str]| names.iter().find_map(|name| item.tag(name));
    // `bm #2` gives the length of a mate, and no move.
    let (lengths, best): (Vec<&str>, Vec<&str>) =
        tag(&BEST_MOVES).unwrap_or("").split_whitespace().partition(|word| word.starts_with('#'));
    let best = best.into_iter().map(|mv| play(&key, mv)).collect::<Result<Vec<_>>>()?;
    let mut best = Vec::from_iter(best.into_iter().flatten().map(|ply| ply.text));

    // Or any column of moves. EPD's other operations, such as `am`, have short names.
    let unnamed = item.tags().iter().find(|(name, value)| name.len() > 3 && is_move_line(value));
    let unnamed = unnamed.filter(|_| best.is_empty() && tag(&VARIATION).is_none());
    let solution = tag(&SOLUTION).or(unnamed.map(|(_, moves)| &**moves));
    let plies = play(&key, solution.or(tag(&VARIATION)).unwrap_or(""))?;
    let mut puzzle = match &plies[..] {
        [opponents, rest @ ..] if solution.is_some() && plies.len().is_multiple_of(2) => {
            return of_plies(opponents.key.clone(), rest);
        }
        [_, _, _, ..] => of_variation(key, &plies)?,
        // One move may be only the start of a mate.
        short => {
            if let Some(ply) = short.first() {
                best.retain(|mv| *mv != ply.text);
                best.insert(0, ply.text.clone());
            }
            let claimed = tag(&MATE_IN).or(lengths.first().map(|length| &length[1..]));
            solve(key, best.first().map(String::as_str), claimed.map(mate_length).transpose()?)?
        }
    };
    best.retain(|mv| *mv != puzzle.solution[0]);
    puzzle.alternatives = best;
    Ok(puzzle)
}

fn of_game(replay: &Replay, item: &Item) -> Result<Puzzle> {
    if item.tag("FEN").is_none() {
        return Err(Error::Input("a puzzle in PGN has a FEN tag, and this is a whole game".into()));
    }
    let ends_in_mate = |last: &Ply| rules().outcome(&last.key) == Ok(Some(Outcome::Loss));
    match &replay.plies[..] {
        [] => solve(replay.start.clone(), None, None),
        // The side that mates is the solver.
        plies @ [opponents, .., last] if plies.len().is_multiple_of(2) && ends_in_mate(last) => {
            of_plies(opponents.key.clone(), &plies[1..])
        }
        plies => of_variation(replay.start.clone(), plies),
    }
}

/// A variation may end on the opponent's move, and a solution does not.
fn of_variation(key: Key, plies: &[Ply]) -> Result<Puzzle> {
    of_plies(key, &plies[..(plies.len().div_ceil(2) * 2).saturating_sub(1)])
}

fn of_plies(key: Key, solution: &[Ply]) -> Result<Puzzle> {
    Puzzle::new(key, &Vec::from_iter(solution.iter().map(|ply| &*ply.text)))
}

fn play(key: &Key, moves: &str) -> Result<Vec<Ply>> {
    // A notebook saves a list with its brackets and quotes.
    let moves = moves.replace(['[', ']', '\'', '"', ','], " ");
    play_text(&*rules(), key.clone(), &moves).map_err(|(_, error)| error)
}

fn mate_length(text: &str) -> Result<u32> {
    text.parse().map_err(|_| {
        Error::Input(match text.parse::<i32>() {
            Ok(_) => "the side to move is the one that is mated".into(),
            Err(_) => format!("dm is a number of moves, not {}", quoted(text)),
        })
    })
}

/// The puzzle of a line that gives at most a `best` move and the length of its mate. If there is
/// no mate and none was claimed, the best move is the whole solution.
fn solve(key: Key, best: Option<&str>, claimed_mate: Option<u32>) -> Result<Puzzle> {
    let within = claimed_mate.unwrap_or(MAX_MATE);
    let proof = prove(&key, within, Patience { time: Some(PROOF_TIME), cancel: None })?;
    let cause = match (proof.mate, best) {
        (Some(mate), _) => match claimed_mate.zip(mate.mate_in) {
            Some((claimed, proved)) if claimed != proved => {
                format!("dm is {claimed}, but there is a mate in {proved}")
            }
            _ => return Ok(mate),
        },
        (None, Some(best)) if claimed_mate.is_none() => return Puzzle::new(key, &[best]),
        (None, _) if proof.none_within == within => {
            format!("there is no mate in {within} or fewer")
        }
        (None, _) => format!(
            "there is no mate in {} or fewer, and a minute is too short to look further",
            proof.none_within
        ),
    };
    Err(Error::Input(cause))
}
