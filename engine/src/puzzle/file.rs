//! Puzzles in files: FEN lines, EPD, Lichess's CSV, and plytree's own JSON Lines.
//!
//! A line is read in two steps. Its syntax gives a `Statement`, which is then checked against the
//! rules, and completed by a proof if it lacks a solution.

use std::time::Duration;

use super::patience::Patience;
use super::problem::{MAX_MATE, Puzzle, rules};
use super::proof::prove;
use crate::rules::{Error, Key, Result, Rules};
use crate::text::{line_in_san, list_entries};

/// The longest search for the solution of one line.
const PROOF_TIME: Duration = Duration::from_secs(60);

/// A line of a file of puzzles.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// The line's number, from 1.
    pub line: usize,
    /// Its puzzle, or why it has none.
    pub puzzle: Result<Puzzle>,
}

/// The puzzles of `text`, one to a line. Comments and the headings of tables are passed over.
///
/// A line that gives no solution is solved when it is asked for, which may take up to a minute.
pub fn read(text: &str) -> impl Iterator<Item = Entry> {
    let rules = rules();
    list_entries(text)
        .filter(|entry| !is_heading(entry.text))
        .map(move |entry| Entry { line: entry.line, puzzle: parse(&*rules, entry.text) })
}

impl Puzzle {
    /// The solution, in standard algebraic notation.
    pub fn solution_in_san(&self) -> Result<Vec<String>> {
        line_in_san(&*rules(), &self.key, &self.solution)
    }

    /// The puzzle as a FEN, with its task and its solution in a remark.
    pub fn to_fen_line(&self) -> Result<String> {
        let position = rules().position_text(&self.key);
        let task = self.mate_in.map_or("best line".into(), |moves| format!("mate in {moves}"));
        Ok(format!("{position} ; {task}: {}", self.solution_in_san()?.join(" ")))
    }

    /// The puzzle as a line of EPD, with the operations `bm` and `pv`, and for a mate `dm`.
    pub fn to_epd(&self) -> Result<String> {
        let fen = rules().position_text(&self.key);
        let position = fen.trim_end_matches(" 0 1");
        let solution = self.solution_in_san()?;
        let best = solution.first().map_or("", String::as_str);
        let mate_in = self.mate_in.map(|moves| format!(" dm {moves};")).unwrap_or_default();
        Ok(format!("{position} bm {best};{mate_in} pv {};", solution.join(" ")))
    }
}

/// Whether a line names the columns of a table, tells a spreadsheet their separator, or has only
/// empty cells.
fn is_heading(line: &str) -> bool {
    let names_columns = cells(line).any(|cell| cell.eq_ignore_ascii_case("fen"));
    !line.contains('/') && (names_columns || line.starts_with("sep="))
        || cells(line).all(str::is_empty)
}

fn cells(line: &str) -> impl Iterator<Item = &str> {
    line.split([',', ';', '\t', '|']).map(|cell| cell.trim().trim_matches(['"', '\'']).trim())
}

fn parse(rules: &dyn Rules, line: &str) -> Result<Puzzle> {
    let statement = if line.starts_with('{') { from_json(line)? } else { from_cells(line)? };
    let key = rules.parse_position(&statement.position)?;
    match Vec::from_iter(statement.moves.iter().map(String::as_str))[..] {
        [first, ref solution @ ..] if statement.opponent_moves_first => {
            Puzzle::new(rules.play(&key, first)?.key, solution)
        }
        [] => solve(key, None, statement.mate_in),
        [best] => {
            let best = rules.play(&key, best)?.text;
            solve(key, Some(&best), statement.mate_in)
        }
        ref solution => Puzzle::new(key, solution),
    }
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

/// What a line says, not yet checked.
#[derive(Default)]
struct Statement {
    position: String,
    moves: Vec<String>,
    /// Whether the first of the moves only sets the puzzle up, as in Lichess's files.
    opponent_moves_first: bool,
    mate_in: Option<u32>,
}

fn from_json(line: &str) -> Result<Statement> {
    #[derive(serde::Deserialize)]
    struct Fields {
        position: String,
        #[serde(default)]
        solution: Vec<String>,
    }
    let Fields { position, solution } =
        serde_json::from_str(line).map_err(|error| Error::Input(format!("bad JSON: {error}")))?;
    Ok(Statement { position, moves: solution, ..Statement::default() })
}

/// Reads a row of a table, or a FEN with EPD's operations or plytree's remark after it.
fn from_cells(line: &str) -> Result<Statement> {
    let is_uci = |word: &String| {
        matches!(word.as_bytes(), [b'a'..=b'h', b'1'..=b'8', b'a'..=b'h', b'1'..=b'8', ..])
    };
    let mut cells = Vec::from_iter(
        cells(line).map(|cell| Vec::from_iter(cell.split_whitespace().map(String::from))),
    );
    let is_fen =
        |cell: &Vec<String>| cell.first().is_some_and(|word| word.matches('/').count() == 7);
    let column = cells.iter().position(is_fen).unwrap_or(0);
    let fields = cells[column].len().min(4);
    let mut statement =
        Statement { position: cells[column][..fields].join(" "), ..Statement::default() };
    // The first operation shares the position's cell, and may follow move counters.
    cells[column] =
        cells[column].drain(fields..).skip_while(|word| word.parse::<u32>().is_ok()).collect();
    for cell in &cells[column..] {
        match cell.split_first().map(|(first, rest)| (first.as_str(), rest)) {
            Some(("dm", moves)) => {
                let moves = moves.join(" ");
                let bad = |_| Error::Input(format!("dm is a number of moves, not {moves:.20?}"));
                statement.mate_in = Some(moves.parse().map_err(bad)?);
            }
            Some(("bm", [best, ..])) if statement.moves.is_empty() => {
                statement.moves = vec![best.clone()]
            }
            // A variation may end on the opponent's move, and a solution does not.
            Some(("pv", moves @ [_, ..])) => {
                statement.moves = moves[..moves.len().div_ceil(2) * 2 - 1].to_vec()
            }
            Some(("mate" | "best", rest)) => {
                statement.moves =
                    rest.iter().skip_while(|word| !word.ends_with(':')).skip(1).cloned().collect();
            }
            Some(_) if cell.iter().all(is_uci) => {
                statement.opponent_moves_first = column > 0 && cell.len().is_multiple_of(2);
                statement.moves.clone_from(cell);
                // The cells after it hold themes, such as `mate`.
                break;
            }
            _ => {}
        }
    }
    Ok(statement)
}
