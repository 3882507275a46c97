//! A solved tree's wins, draws and losses, level by level.

use std::cmp::Reverse;
use std::ops::Range;

use plytree_engine::{Outcome, Recurrence, Side, Workers};
use plytree_storage::{Level, Reader};
use serde::Serialize;

use super::{Tree, View};
use crate::job::{Budget, Control, Error, Monitor, Orbit, Phase, Result};

const TASK_NODES: u64 = 1 << 16;

/// What [`Tree::values`] counted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ValueCounts {
    /// From depth 0.
    pub values: Vec<LevelValues>,
    /// If any node is won.
    pub longest: Option<LongestWin>,
}

/// The nodes of a level, by their values. The first side is the one that moves in the game's usual start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LevelValues {
    /// The plies from a root.
    pub depth: u32,
    /// Those that the first side wins.
    pub first_wins: u64,
    /// Those that are drawn.
    pub draws: u64,
    /// Those that the second side wins.
    pub second_wins: u64,
    /// Those with no value.
    pub unknown: u64,
    /// Of all these, those where the game is over.
    pub finished: u64,
    /// How many positions they stand for. Only in a folded tree is that more than the nodes.
    pub images: u64,
}

/// The lowest of the nodes that the side to move takes longest to win.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LongestWin {
    /// Its id.
    pub id: u64,
    /// The plies to the end.
    pub distance: u32,
}

impl Tree {
    /// Counts the values of a solved tree. It reads every node, on `threads` threads or else on the rules'
    /// default.
    pub fn values(&self, threads: Option<usize>, control: Control) -> Result<ValueCounts> {
        let view = self.view();
        view.store.check_all_listed()?;
        if !self.is_solved() {
            let path = view.store.folder().path().display();
            return Err(Error::Input(format!("{path} is not solved; `plytree solve` does that")));
        }
        let monitor = Monitor::new(control, Budget::default());
        let pool = Workers::new(threads.unwrap_or_else(|| self.rules.default_threads()))?;
        let mut readers = Vec::from_iter((0..pool.count()).map(|_| Reader::default()));
        let mut counts = ValueCounts { values: Vec::new(), longest: None };
        for level in view.store.levels() {
            monitor.begin(level.depth(), Phase::Read, 0, level.nodes())?;
            let turn = self.turn_at(level.depth());
            let parts = pool.map(
                &mut readers,
                level.nodes().div_ceil(TASK_NODES) as usize,
                |reader, task| {
                    let first = task as u64 * TASK_NODES;
                    let ranks = first..level.nodes().min(first + TASK_NODES);
                    monitor.advance(ranks.end - first)?;
                    count_some(&view, reader, level, ranks, turn)
                },
            )?;
            let mut total = LevelValues { depth: level.depth(), ..LevelValues::default() };
            for (part, longest) in parts {
                total.first_wins += part.first_wins;
                total.draws += part.draws;
                total.second_wins += part.second_wins;
                total.unknown += part.unknown;
                total.finished += part.finished;
                total.images += part.images;
                counts.longest = longer(counts.longest, longest);
            }
            counts.values.push(total);
        }
        Ok(counts)
    }

    /// The longest win among the first `max_nodes` nodes. Unlike [`Tree::values`], it reads no position.
    pub(crate) fn longest_win(&self, max_nodes: u64) -> Result<Option<LongestWin>> {
        let view = self.view();
        let end = view.store.nodes().min(max_nodes);
        let mut longest = None;
        for first in (0..end).step_by(TASK_NODES as usize) {
            let ids = Vec::from_iter(first..end.min(first + TASK_NODES));
            for (&id, value) in ids.iter().zip(view.values(&ids)?) {
                let distance = value
                    .filter(|value| value.outcome == Outcome::Win)
                    .and_then(|value| value.distance);
                longest = longer(longest, distance.map(|distance| LongestWin { id, distance }));
            }
        }
        Ok(longest)
    }

    /// Folding may have exchanged a node's colours. If the sides alternate, this is whose turn it is after
    /// so many plies from the root as it was given.
    fn turn_at(&self, depth: u32) -> Option<Side> {
        let root =
            self.given_root().filter(|_| self.rules.recurrence() == Recurrence::EvenPlies)?;
        let turn = self.rules.to_move(&root);
        Some(if depth.is_multiple_of(2) { turn } else { !turn })
    }
}

fn longer(a: Option<LongestWin>, b: Option<LongestWin>) -> Option<LongestWin> {
    a.into_iter().chain(b).max_by_key(|win| (win.distance, Reverse(win.id)))
}

/// Counts `ranks` of `level`, where it is `turn`'s move if that is given.
fn count_some(
    view: &View,
    reader: &mut Reader,
    level: &Level,
    ranks: Range<u64>,
    turn: Option<Side>,
) -> Result<(LevelValues, Option<LongestWin>)> {
    let rules = &*view.rules;
    let first_side = rules.to_move(&rules.start());
    let ids = Vec::from_iter(ranks.clone().map(|rank| level.ids().start + rank));
    let values = view.values(&ids)?;
    let mut nodes = ids.into_iter().zip(values);
    let mut counts = LevelValues::default();
    let mut longest = None;
    reader.level(&view.store, level).scan(ranks, |_, keys| -> Result<()> {
        for (key, (id, value)) in keys.chunks_exact(rules.key_words()).zip(&mut nodes) {
            counts.images += Orbit::of(rules, key)?.images();
            let Some(value) = value else {
                counts.unknown += 1;
                continue;
            };
            let Some(distance) = value.distance else {
                counts.draws += 1;
                counts.finished += u64::from(rules.outcome(key)?.is_some());
                continue;
            };
            let is_won = value.outcome == Outcome::Win;
            let first_moves = turn.unwrap_or_else(|| rules.to_move(key)) == first_side;
            counts.first_wins += u64::from(is_won == first_moves);
            counts.second_wins += u64::from(is_won != first_moves);
            counts.finished += u64::from(distance == 0);
            longest = longer(longest, is_won.then_some(LongestWin { id, distance }));
        }
        Ok(())
    })?;
    Ok((counts, longest))
}
