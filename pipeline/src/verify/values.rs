//! Checks each solved value against those of the node's children.
//!
//! A win must be one ply longer than a child's, so no cycle can hold up a false one, and the wins and
//! losses that pass are all proved. In a tree that lacks positions, a draw and an unknown value are
//! told apart only as far as one node's children show.

use std::ops::Range;

use plytree_engine::{Outcome, Rules, Side, Value};
use plytree_storage::Level;

use crate::job::{Phase, Result};
use crate::level::Context;
use crate::tree::{EdgeScan, SolvedValues, View};

/// More edges at once would make a job slow to stop.
const MAX_BATCH_EDGES: usize = 1 << 20;

/// What is wrong with the values at `depths`, if the tree is solved.
pub(super) fn check(context: Context, view: &View, depths: Range<u32>) -> Result<Vec<String>> {
    let Context { store, rules, memory_plan, pool, monitor, .. } = context;
    let mut problems = Vec::new();
    if SolvedValues::summary(store).is_none() {
        return Ok(problems);
    }
    let edge_bytes = 32 * store.key_words() + 128;
    let batch_edges = (memory_plan.sort_bytes / edge_bytes).clamp(1, MAX_BATCH_EDGES);
    for level in &store.levels()[depths.start as usize..depths.end as usize] {
        monitor.begin(level.depth(), Phase::Edges, 0, level.nodes())?;
        let task_nodes = view.nodes_with_edges(level.depth(), batch_edges) as u64;
        let tasks = level.nodes().div_ceil(task_nodes) as usize;
        let faults = pool.map(&mut vec![(); pool.count()], tasks, |(), task| -> Result<_> {
            let first = level.ids().start + task as u64 * task_nodes;
            let ids = Vec::from_iter(first..level.ids().end.min(first + task_nodes));
            let wrong = wrong_nodes(view, rules, level, &ids, batch_edges)?;
            monitor.advance(ids.len() as u64).map(|()| (wrong.len(), wrong.first().copied()))
        })?;
        if let Some(example) = faults.iter().find_map(|&(_, example)| example) {
            let count: usize = faults.iter().map(|&(count, _)| count).sum();
            problems.push(format!(
                "level {}: {count} values do not follow from the children's, such as that of node {example}",
                level.depth()
            ));
        }
    }
    Ok(problems)
}

/// Those of `ids` whose values are wrong. The ids count up.
fn wrong_nodes(
    view: &View,
    rules: &dyn Rules,
    level: &Level,
    ids: &[u64],
    batch_edges: usize,
) -> Result<Vec<u64>> {
    let words = view.store.key_words();
    let keys = view.keys_of(level, ids)?;
    let mut tallies = Vec::from_iter(keys.chunks(words).map(|key| Tally::new(rules.to_move(key))));
    let mut scan = EdgeScan::new(view, rules, level.depth(), ids, &keys, batch_edges);
    let mut turns = Vec::new();
    while view.is_expanded(level.depth())
        && let Some(links) = scan.next_batch_of(|keys, children| {
            rules.expand(keys, children)?;
            let mut exchanged = children.exchanged.iter();
            turns.extend(children.keys.chunks(words).map(|key| match exchanged.next() {
                Some(true) => !rules.to_move(key),
                _ => rules.to_move(key),
            }));
            Ok(())
        })?
    {
        let edges = links.iter().zip(turns.drain(..));
        let mut edges = Vec::from_iter(
            edges.map(|(link, turn)| (link.target, (link.source - ids[0]) as usize, turn)),
        );
        edges.sort_unstable_by_key(|&(target, ..)| target);
        let targets = Vec::from_iter(edges.iter().filter_map(|&(target, ..)| target));
        let (missing, stored) = edges.split_at(edges.len() - targets.len());
        missing.iter().for_each(|&(_, place, _)| tallies[place].any_missing = true);
        for (&(_, place, turn), value) in stored.iter().zip(view.values(&targets)?) {
            tallies[place].add(turn, value);
        }
    }
    let mut wrong = Vec::new();
    let values = view.values(ids)?;
    for (((&id, key), tally), value) in ids.iter().zip(keys.chunks(words)).zip(tallies).zip(values)
    {
        let is_right = if tally.any_stored {
            tally.allows(value) && (value.is_some() || !SolvedValues::are_exact(&view.store))
        } else {
            value == rules.outcome(key)?.map(|outcome| Value::new(outcome, 0))
        };
        wrong.extend((!is_right).then_some(id));
    }
    Ok(wrong)
}

/// What a node's children are worth to its side to move.
struct Tally {
    turn: Side,
    quickest_win: Option<u32>,
    slowest_loss: Option<u32>,
    any_stored: bool,
    any_missing: bool,
    any_drawn: bool,
    any_unknown: bool,
}

impl Tally {
    fn new(turn: Side) -> Tally {
        Tally {
            turn,
            quickest_win: None,
            slowest_loss: None,
            any_stored: false,
            any_missing: false,
            any_drawn: false,
            any_unknown: false,
        }
    }

    /// Counts a stored child, whose `value` is for the side that has its `turn`.
    fn add(&mut self, turn: Side, value: Option<Value>) {
        self.any_stored = true;
        let Some(Value { outcome, distance, .. }) = value else {
            self.any_unknown = true;
            return;
        };
        let plies = distance.unwrap_or(0).saturating_add(1);
        if outcome == Outcome::Draw {
            self.any_drawn = true;
        } else if (outcome == Outcome::Win) == (turn == self.turn) {
            self.quickest_win = Some(self.quickest_win.map_or(plies, |least| least.min(plies)));
        } else {
            self.slowest_loss = self.slowest_loss.max(Some(plies));
        }
    }

    fn allows(&self, value: Option<Value>) -> bool {
        let is_open = self.any_missing || self.any_drawn || self.any_unknown;
        match (self.quickest_win, self.slowest_loss) {
            (Some(plies), _) => value == Some(Value::new(Outcome::Win, plies)),
            (None, Some(plies)) if !is_open => value == Some(Value::new(Outcome::Loss, plies)),
            _ => match value {
                Some(value) => value.outcome == Outcome::Draw && !self.any_missing,
                None => self.any_missing || self.any_unknown,
            },
        }
    }
}
