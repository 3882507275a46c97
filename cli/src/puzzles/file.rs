//! Puzzles in files: FEN lines, EPD, Lichess's CSV, and plytree's own JSON Lines.

use std::time::Duration;

use plytree_engine::puzzle::{MAX_MATE, Patience, Puzzle, prove};
use plytree_engine::{Error, Result, Rules};

/// Whether a line names the columns of a table, or tells a spreadsheet how they are parted.
pub(crate) fn is_heading(line: &str) -> bool {
    !line.contains('/')
        && (cells(line).any(|cell| cell.eq_ignore_ascii_case("fen")) || line.starts_with("sep="))
        || cells(line).all(str::is_empty)
}

fn cells(line: &str) -> impl Iterator<Item = &str> + Clone {
    line.split([',', ';', '\t', '|']).map(|cell| cell.trim().trim_matches(['"', '\'']).trim())
}

pub(crate) fn parse(rules: &dyn Rules, line: &str) -> Result<Puzzle> {
    let posed = if line.starts_with('{') { from_json(line)? } else { from_cells(line)? };
    let mut key = rules.parse_position(&posed.position)?;
    let mut moves = Vec::from_iter(posed.moves.iter().map(String::as_str));
    if posed.is_before_a_move {
        key = rules.play(&key, moves.remove(0))?.key;
    }
    if moves.len() > 1 || posed.is_before_a_move {
        return Puzzle::new(key, &moves);
    }
    // A best move alone is the start of a mate if there is one, and otherwise the whole solution.
    let best = moves.first().map(|best| rules.play(&key, best)).transpose()?.map(|best| best.text);
    let mut patience = Patience::default();
    patience.time = Some(Duration::from_secs(60));
    let within = posed.mate_in.unwrap_or(MAX_MATE);
    let proof = prove(&key, within, patience)?;
    let cause = match (proof.mate, best) {
        (Some(mate), _) => match posed.mate_in.zip(mate.mate_in) {
            Some((said, proved)) if said != proved => {
                format!("dm is {said}, but there is a mate in {proved}")
            }
            _ => return Ok(mate),
        },
        (None, Some(best)) if posed.mate_in.is_none() => return Puzzle::new(key, &[&best]),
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

/// What a line says.
#[derive(Default)]
struct Posed {
    position: String,
    moves: Vec<String>,
    /// Whether the first of the moves is the opponent's, as Lichess has it.
    is_before_a_move: bool,
    mate_in: Option<u32>,
}

fn from_json(line: &str) -> Result<Posed> {
    #[derive(serde::Deserialize)]
    struct Entry {
        position: String,
        #[serde(default)]
        solution: Vec<String>,
    }
    let entry: Entry =
        serde_json::from_str(line).map_err(|error| Error::Input(format!("bad JSON: {error}")))?;
    Ok(Posed { position: entry.position, moves: entry.solution, ..Posed::default() })
}

/// A row of a table, or a FEN with EPD's operations or plytree's remark after it.
fn from_cells(line: &str) -> Result<Posed> {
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
    let mut posed = Posed { position: cells[column][..fields].join(" "), ..Posed::default() };
    // The first operation shares the position's cell, and may follow move counters.
    cells[column] =
        cells[column].drain(fields..).skip_while(|word| word.parse::<u32>().is_ok()).collect();
    for cell in &cells[column..] {
        match cell.split_first().map(|(first, rest)| (first.as_str(), rest)) {
            Some(("dm", moves)) => {
                let moves = moves.join(" ");
                let bad = |_| Error::Input(format!("dm is a number of moves, not {moves:.20?}"));
                posed.mate_in = Some(moves.parse().map_err(bad)?);
            }
            Some(("bm", [best, ..])) if posed.moves.is_empty() => posed.moves = vec![best.clone()],
            // A variation may end on the opponent's move, and a solution does not.
            Some(("pv", moves @ [_, ..])) => {
                posed.moves = moves[..moves.len().div_ceil(2) * 2 - 1].to_vec()
            }
            Some(("mate" | "best", rest)) => {
                posed.moves =
                    rest.iter().skip_while(|word| !word.ends_with(':')).skip(1).cloned().collect();
            }
            Some(_) if cell.iter().all(is_uci) => {
                posed.is_before_a_move = column > 0 && cell.len().is_multiple_of(2);
                posed.moves.clone_from(cell);
                // The cells after it hold themes, such as `mate`.
                break;
            }
            _ => {}
        }
    }
    Ok(posed)
}
