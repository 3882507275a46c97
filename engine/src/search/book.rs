//! Playing from an opening book, while it lasts.

use super::{Answer, RootMove, Search};
use crate::rules::{Result, Rules, Successor};

/// The longest line that is read out of a book.
const MAX_LINE: usize = 100;

/// The book's answer, if it has a move that leads to a new position. Its scores do not tell how near a
/// win is, so following them back to an earlier position could go round for ever.
pub(super) fn answer(rules: &dyn Rules, root: &[u64], settings: &Search) -> Result<Option<Answer>> {
    let Some(oracle) = settings.oracle else { return Ok(None) };
    let in_book = oracle.book_moves(root)?;
    if in_book.is_empty() {
        return Ok(None);
    }
    let mut seen = settings.history.to_vec();
    seen.push(root.into());
    let mut line = Vec::new();
    let mut choices = in_book.clone();
    while line.len() < MAX_LINE {
        let top = best_score(&choices);
        let is_wanted = |(mv, score): &(Successor, f64)| *score == top && !seen.contains(&mv.key);
        let Some((best, _)) = choices.into_iter().find(is_wanted) else { break };
        choices = oracle.book_moves(&best.key)?;
        line.push(best.text);
        seen.push(best.key);
    }

    let mut legal = rules.moves(root)?;
    let wants_every_score = settings.unpruned_plies > 0;
    if line.is_empty() || wants_every_score && in_book.len() < legal.len() {
        return Ok(None);
    }
    legal.sort_by_key(|mv| mv.place);
    let listed = |mv: Successor| {
        let score =
            in_book.iter().find(|(known, _)| *known == mv).map(|(_, score)| score.round() as i32);
        RootMove { text: mv.text, score, ..RootMove::default() }
    };
    Ok(Some(Answer {
        line,
        nodes: in_book.len() as u64,
        score: Some(best_score(&in_book).round() as i32),
        is_from_book: true,
        moves: legal.into_iter().map(listed).collect(),
        ..Answer::default()
    }))
}

fn best_score(moves: &[(Successor, f64)]) -> f64 {
    moves.iter().map(|&(_, score)| score).fold(f64::NEG_INFINITY, f64::max)
}
