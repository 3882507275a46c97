//! The words in which several commands describe the same things.

use std::fmt;

use plytree_engine::{Outcome, Rules};
use plytree_pipeline::Column;
use plytree_pipeline::report::ValueReport;

use crate::failure::Result;
use crate::units::Count;

/// Ends every text about a tree that has dropped positions.
pub(crate) const SAMPLED: &str = "This tree is sampled or partial: its counts are not the game's, and its depths are upper bounds.";

/// Goes with every text that gives a proved value.
pub(crate) const VALUE_CAVEAT: &str =
    "Endless play is a draw, and draws by a count of moves are ignored.";

/// A value, such as `win in at most 7 plies`.
pub(crate) fn value(report: ValueReport) -> String {
    let outcome = report.value.unwrap_or("unknown");
    match report.distance {
        Some(1) => format!("{outcome} in 1 ply"),
        Some(plies @ 2..) if report.exact => format!("{outcome} in {plies} plies"),
        Some(plies @ 2..) => format!("{outcome} in at most {plies} plies"),
        _ => outcome.into(),
    }
}

/// A position's diagram, its text, and whose turn it is or who has won. It ends in a newline.
pub(crate) fn board(rules: &dyn Rules, key: &[u64]) -> Result<String> {
    let side = rules.side_name(rules.to_move(key));
    let state = match rules.outcome(key)? {
        None => format!("{side} to move"),
        Some(Outcome::Win) => format!("The game is over: {side} has won"),
        Some(Outcome::Loss) => format!("The game is over: {side} has lost"),
        Some(Outcome::Draw) => "The game is over: a draw".into(),
    };
    Ok(format!("{}\n\n{}\n{state}\n", rules.diagram(key), rules.position_text(key)))
}

/// Names with their types, such as `games (integer), share (float)`.
pub(crate) fn columns(columns: &[Column]) -> String {
    Vec::from_iter(columns.iter().map(|column| format!("{} ({})", column.name, column.kind)))
        .join(", ")
}

/// A line about the games that `--skip-bad` has left out, if there are any.
pub(crate) fn skipped(games: u64, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    match games {
        0 => Ok(()),
        _ => writeln!(
            f,
            "Left out, as they cannot be read: {}. `plytree query --file` names them.",
            Count(games)
        ),
    }
}

/// A move in a table: its text, and its SAN if it has one.
pub(crate) fn move_label(text: &str, san: Option<&str>) -> String {
    san.map_or(text.into(), |san| format!("{text:<5} {san}"))
}

/// A line that lists the legal moves, in SAN if the game has that.
pub(crate) fn legal_moves(rules: &dyn Rules, key: &[u64]) -> Result<String> {
    let mut moves = Vec::new();
    for mv in rules.moves(key)? {
        moves.push(rules.san(key, &mv.text)?.unwrap_or(mv.text));
    }
    Ok(format!("Legal moves: {}", moves.join(" ")))
}
