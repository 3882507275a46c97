//! The column `best_moves`. It has what [`Tree::best_moves`](crate::Tree::best_moves) gives, but the
//! children of many nodes are found together.

use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_array::builder::{ListBuilder, StringBuilder};
use plytree_engine::{Children, Rules, Successor, Value};

use super::source::Source;
use crate::job::Result;
use crate::tree::{
    Cell, EdgeScan, MINIMAX, StoredColumn, View, best_scored, keeps_value, read_in_order,
    score_of_move,
};

/// A move with its text and key takes about so many times the memory of an edge.
const EDGES_PER_MOVE: usize = 4;

/// What a tree knows of a position's worth.
#[derive(Clone, Copy)]
struct Worth {
    solved: Option<Value>,
    minimax: Option<Cell>,
}

/// The lists of `ids`, which ascend at `depth` and have `keys`. A node with no value has none.
pub(super) fn best_moves(
    source: &Source,
    depth: u32,
    ids: &[u64],
    keys: &[u64],
) -> Result<ArrayRef> {
    let Source { view, rules, .. } = source;
    let own = worth_of(view, &Vec::from_iter(ids.iter().copied().map(Some)))?;
    let mut nodes = keys.chunks_exact(rules.key_words()).zip(own);
    let mut lists = ListBuilder::new(StringBuilder::new());
    let mut scan =
        EdgeScan::new(view, &**rules, depth, ids, keys, source.edge_rows.div_ceil(EDGES_PER_MOVE));
    loop {
        let mut moves = Vec::new();
        let list = |keys: &[u64], children: &mut Children| {
            list_moves(&**rules, keys, &mut moves, children)
        };
        let Some(links) = scan.next_batch_of(list)? else { return Ok(Arc::new(lists.finish())) };
        // The last level of an unfinished tree has no edges, though some of its moves lead to nodes.
        let targets = links.iter().map(|link| link.target.filter(|_| view.is_expanded(depth)));
        let mut after = worth_of(view, &Vec::from_iter(targets))?.into_iter();
        for (moves, (key, own)) in moves.into_iter().zip(&mut nodes) {
            let best = choose(&**rules, key, own, moves.into_iter().zip(&mut after));
            lists.append_option(best.map(|best| best.into_iter().map(Some)));
        }
    }
}

/// Appends the moves of each of `keys`, and replaces `children` with where they lead.
fn list_moves(
    rules: &dyn Rules,
    keys: &[u64],
    moves: &mut Vec<Vec<Successor>>,
    children: &mut Children,
) -> Result<()> {
    children.keys.clear();
    children.parents.clear();
    for (place, key) in (0..).zip(keys.chunks_exact(rules.key_words())) {
        let own = rules.moves(key)?;
        children.keys.extend(own.iter().flat_map(|mv| &mv.key));
        children.parents.extend(own.iter().map(|_| place));
        moves.push(own);
    }
    Ok(rules.fold(&mut children.keys)?)
}

fn worth_of(view: &View, ids: &[Option<u64>]) -> Result<Vec<Worth>> {
    let solved = read_in_order(ids, |ids| view.values(ids))?;
    let minimax = match StoredColumn::find(&view.store, MINIMAX)? {
        Some(column) => read_in_order(ids, |ids| view.cells(column, ids))?,
        None => vec![None; ids.len()],
    };
    Ok(solved.into_iter().zip(minimax).map(|(solved, minimax)| Worth { solved, minimax }).collect())
}

/// The texts of the best of `moves`, which are all used up.
fn choose(
    rules: &dyn Rules,
    key: &[u64],
    own: Worth,
    moves: impl Iterator<Item = (Successor, Worth)>,
) -> Option<Vec<String>> {
    if let Some(value) = own.solved {
        let keeps = |(mv, after): &(Successor, Worth)| {
            after.solved.is_some_and(|after| keeps_value(rules, key, value, &mv.key, after))
        };
        return Some(moves.filter(keeps).map(|(mv, _)| mv.text).collect());
    }
    let scored = moves.filter_map(|(mv, after)| {
        Some((mv.text, score_of_move(rules, key, &mv.key, after.minimax?)))
    });
    let best = best_scored(scored.collect());
    own.minimax.map(|_| best)
}
