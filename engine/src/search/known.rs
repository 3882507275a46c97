//! What need not be searched: known values, and positions that the game has had before.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{Answer, Oracle, RootMove, Search, score};
use crate::rules::{Game, MAX_KEY_WORDS, Outcome, Recurrence, Result, Rules, Successor, Value};

/// Known values are looked up only this near to the root, because a probe that goes to the disk
/// costs as much as hundreds of nodes.
pub(super) const MAX_PROBE_PLY: u32 = 4;

/// The longest line that is read out of an oracle.
const MAX_LINE: usize = 1000;

pub(super) struct KnownValues<'a> {
    rules: &'a dyn Rules,
    oracle: Option<&'a dyn Oracle>,
    history: HashSet<&'a [u64]>,
    /// Whether a repetition was scored as a draw. That is a convention, so a draw that follows from
    /// it is not proved.
    has_repeated: AtomicBool,
}

impl<'a> KnownValues<'a> {
    pub(super) fn new(rules: &'a dyn Rules, search: &Search<'a>) -> KnownValues<'a> {
        let history = if rules.recurrence() == Recurrence::Never { &[] } else { search.history };
        KnownValues {
            rules,
            oracle: search.oracle,
            history: history.iter().map(Vec::as_slice).collect(),
            has_repeated: false.into(),
        }
    }

    pub(super) fn has_repeated(&self) -> bool {
        self.has_repeated.load(Relaxed)
    }

    /// Whether the distances found so far are exact. A repetition, or an oracle of upper bounds,
    /// can hide a shorter win.
    pub(super) fn is_exact(&self) -> bool {
        !self.has_repeated() && self.oracle.is_none_or(Oracle::is_exact)
    }

    /// A draw if the game has had this position before, and otherwise the oracle's value.
    #[inline]
    pub(super) fn value<G: Game>(&self, game: &G, position: &G::Position) -> Result<Option<Value>> {
        if self.oracle.is_none() && self.history.is_empty() {
            return Ok(None);
        }
        let mut key = [0; MAX_KEY_WORDS];
        game.encode(position, &mut key[..game.key_words()]);
        let key = &key[..self.rules.key_words()];
        if self.history.contains(key) {
            self.has_repeated.store(true, Relaxed);
            return Ok(Some(Value::new(Outcome::Draw, 0)));
        }
        self.oracle.map_or(Ok(None), |oracle| oracle.value(key))
    }

    /// The answer without a search, if the game is over, or if the oracle knows the root and a move
    /// that achieves its value. With `scores_all`, it must know every move.
    pub(super) fn answer(&self, root: &[u64], scores_all: bool) -> Result<Option<Answer>> {
        if let Some(outcome) = self.rules.outcome(root)? {
            let value = Value::new(outcome, 0);
            return Ok(Some(Answer {
                value: Some(value),
                exact: true,
                score: Some(score::of(value, 0)),
                ..Answer::default()
            }));
        }
        let Some(oracle) = self.oracle else { return Ok(None) };
        let value = oracle.value(root)?;
        let mut moves = self.scored_moves(oracle, root)?;
        let Some(value) = value else { return Ok(None) };
        let is_decided = moves.iter().any(|&(_, score)| score >= Some(score::of(value, 0)));
        if !is_decided || scores_all && moves.iter().any(|(_, score)| score.is_none()) {
            return Ok(None);
        }
        let mut line = Vec::new();
        let mut key = root.to_vec();
        while line.len() < (value.distance.unwrap_or(1) as usize).min(MAX_LINE)
            && let Some((best, Some(_))) =
                self.scored_moves(oracle, &key)?.into_iter().rev().max_by_key(|&(_, score)| score)
        {
            line.push(best.text);
            key = best.key;
        }
        moves.sort_by_key(|(mv, _)| mv.place);
        let moves = Vec::from_iter(moves.into_iter().map(|(mv, score)| RootMove {
            text: mv.text,
            score,
            is_draw: score == Some(0),
            ..RootMove::default()
        }));
        Ok(Some(Answer {
            line,
            nodes: moves.len() as u64,
            depth: None,
            score: Some(score::of(value, 0)),
            value: Some(value),
            exact: oracle.is_exact(),
            is_from_book: false,
            moves,
        }))
    }

    /// Marks the moves from `root` whose even score is a draw that the oracle or the rules give.
    pub(super) fn mark_draws(&self, root: &[u64], moves: &mut [RootMove]) -> Result<()> {
        for mv in moves.iter_mut().filter(|mv| mv.score == Some(0)) {
            let key = self.rules.play(root, &mv.text)?.key;
            let known = self.oracle.map_or(Ok(None), |oracle| oracle.value(&key))?;
            let outcome = self.rules.outcome(&key)?.or(known.map(|value| value.outcome));
            mv.is_draw |= outcome == Some(Outcome::Draw);
        }
        Ok(())
    }

    fn scored_moves(
        &self,
        oracle: &dyn Oracle,
        key: &[u64],
    ) -> Result<Vec<(Successor, Option<i32>)>> {
        let scored = |mv: Successor| {
            let sign = if self.rules.to_move(&mv.key) == self.rules.to_move(key) { 1 } else { -1 };
            let score = oracle.value(&mv.key)?.map(|value| sign * score::of(value, 1));
            Ok((mv, score))
        };
        self.rules.moves(key)?.into_iter().map(scored).collect()
    }
}
