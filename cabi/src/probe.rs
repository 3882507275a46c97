//! The values of a solved tree, as an engine asks for them.

use std::ffi::c_int;
use std::mem::MaybeUninit;

use plytree_engine::Value;
use plytree_pipeline::{ErrorKind, Probed, Tree};

use crate::moves::PlytreeMove;
use crate::pointers::{Array, non_null, put};
use crate::position::PlytreePosition;
use crate::solve::PlytreeValue;
use crate::status::{Failure, PlytreeStatus, guard};
use crate::tree::PlytreeTree;

fn value_in(tree: &Tree, value: Option<Value>) -> PlytreeValue {
    PlytreeValue::new(value, value.is_some() && tree.is_exact())
}

/// The value of a node. In a tree that is not solved, none is proved.
#[unsafe(no_mangle)]
pub extern "C" fn plytree_tree_value(
    tree: Option<&PlytreeTree>,
    id: u64,
    value: Option<&mut MaybeUninit<PlytreeValue>>,
) -> PlytreeStatus {
    guard(|| {
        let tree = &non_null(tree, "tree")?.tree;
        let out = non_null(value, "value")?;
        let value = tree.value(id).map_err(|error| {
            if error.kind() == ErrorKind::Input { Failure::no_node(id) } else { error.into() }
        });
        put(out, value_in(tree, value?))
    })
}

/// The value of a position, as an engine probes an endgame table. One that the tree lacks has none.
/// One with too many pieces for the tree reads no page. Once the pages that it needs are in the
/// cache, it takes no lock and allocates nothing.
#[unsafe(no_mangle)]
pub extern "C" fn plytree_tree_probe(
    tree: Option<&PlytreeTree>,
    position: PlytreePosition,
    value: Option<&mut MaybeUninit<PlytreeValue>>,
) -> PlytreeStatus {
    guard(|| {
        let PlytreeTree { game, tree } = non_null(tree, "tree")?;
        put(non_null(value, "value")?, value_in(tree, tree.probe(game.key(&position)?)?))
    })
}

/// `plytree_tree_probe` from the cache alone: it never reads the disk. Where it would have to,
/// `cached` is 0 and `value` is `PLYTREE_UNDECIDED`. The cache is filled by `plytree_tree_probe`
/// and `plytree_tree_preload`, and emptied by `plytree_tree_refresh`. `cached` may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn plytree_tree_probe_cached(
    tree: Option<&PlytreeTree>,
    position: PlytreePosition,
    value: Option<&mut MaybeUninit<PlytreeValue>>,
    cached: Option<&mut MaybeUninit<c_int>>,
) -> PlytreeStatus {
    guard(|| {
        let PlytreeTree { game, tree } = non_null(tree, "tree")?;
        let out = non_null(value, "value")?;
        let (value, is_cached) = match tree.probe_cached(game.key(&position)?)? {
            Probed::Answer(value) => (value, true),
            Probed::NotCached => (None, false),
        };
        cached.map(|cached| cached.write(is_cached.into()));
        put(out, value_in(tree, value))
    })
}

/// Reads the tree's positions and solved values into the cache, the shallowest first, until it is
/// full. `whole` tells whether they all fit, and if so no later probe or find reads the disk. It may
/// be NULL. A cache with room to spare holds them unpacked, which makes a probe several times as fast.
/// Other threads may probe meanwhile.
#[unsafe(no_mangle)]
pub extern "C" fn plytree_tree_preload(
    tree: Option<&PlytreeTree>,
    whole: Option<&mut MaybeUninit<c_int>>,
) -> PlytreeStatus {
    guard(|| {
        let is_whole = non_null(tree, "tree")?.tree.preload()?;
        whole.map(|whole| whole.write(is_whole.into()));
        Ok(())
    })
}

/// The moves that keep a position's value, in the order of `plytree_moves`: the quickest wins, the
/// slowest losses, or all that hold a draw. A position with no solved value has those that
/// `plytree_minimax` found best, if any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_tree_best_moves(
    tree: Option<&PlytreeTree>,
    position: PlytreePosition,
    moves: *mut PlytreeMove,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> PlytreeStatus {
    guard(|| {
        let PlytreeTree { game, tree } = non_null(tree, "tree")?;
        // SAFETY: it has room for `capacity` moves, or is null.
        let out = unsafe { Array::new(moves, capacity, "moves") }?;
        let count = non_null(count, "count")?;
        let key = game.key(&position)?;
        let best = tree.best_moves(key)?;
        let mut moves = game.moves(key)?;
        moves.retain(|mv| best.iter().any(|best| best.place == mv.place as usize));
        put(count, out.fill(moves)?)
    })
}
