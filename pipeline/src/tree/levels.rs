//! Which levels of a tree a question is about.

use std::ops::{Range, RangeInclusive};

use plytree_engine::{Recurrence, Rules};
use plytree_storage::{Dedup, Level, Store};

use crate::job::{Error, Result};

/// The levels that can hold a position, in the order to search them: the first that has it holds
/// the node that is wanted. `ply` is the length of some line from a root to it, if one is known.
///
/// - Under level dedup, a line ends in the level of its length. Without one, the shallowest node
///   is wanted, so the levels ascend.
/// - Under global dedup a position has one node. The line's own level is the likeliest, and then
///   the deeper the likelier. A line cannot be shorter than its node is deep, unless the tree is
///   sampled: a position that was dropped may come back later.
pub(crate) fn levels_that_may_hold<'a>(
    store: &'a Store,
    rules: &dyn Rules,
    ply: Option<u32>,
) -> impl Iterator<Item = &'a Level> + use<'a> {
    let levels = store.levels();
    let (ascending, descending): (&[Level], &[Level]) = match (store.manifest().identity.dedup, ply)
    {
        (Dedup::Level, None) => (levels, &[]),
        (Dedup::Level, Some(_)) => (&[], &[]),
        (Dedup::Global, Some(ply)) if !store.is_sampled() => {
            (&[], &levels[..levels.len().min(ply as usize)])
        }
        (Dedup::Global, _) => (&[], levels),
    };
    // What a game says of recurrence holds for the lines from one root only.
    let has_one_root = levels.first().is_none_or(|roots| roots.nodes() == 1);
    let recurrence = if has_one_root { rules.recurrence() } else { Recurrence::AnyPly };
    let may_recur = move |level: &&Level| {
        ply.is_none_or(|ply| ply != level.depth() && recurrence.allows(ply.abs_diff(level.depth())))
    };
    let own = ply.and_then(|ply| levels.get(ply as usize));
    own.into_iter().chain(ascending).chain(descending.iter().rev().filter(may_recur))
}

/// The levels at `depths`, which the tree must have, or all of them. A range that ends at
/// `u32::MAX` goes to the last level.
pub(crate) fn depths_within(
    store: &Store,
    depths: Option<RangeInclusive<u32>>,
) -> Result<Range<u32>> {
    let levels = store.manifest().levels;
    let first = depths.as_ref().map(|depths| *depths.start());
    let last = depths.map(|depths| *depths.end()).filter(|&last| last < u32::MAX);
    if let Some(absent) = first.max(last).filter(|&depth| depth >= levels) {
        return Err(Error::Input(format!(
            "the tree has {levels} levels, so none at depth {absent}; a range such as 3.. goes to the last"
        )));
    }
    let end = last.map_or(levels, |last| last + 1);
    if end as usize > store.levels().len() {
        store.check_all_listed()?;
    }
    Ok(first.unwrap_or(0)..end)
}
