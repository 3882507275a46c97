//! Tells whether rules are those that made a tree.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use plytree_engine::{Children, Rules, games};
use plytree_storage::{self as storage, Level, Reader, Store};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Error, Result};

/// So many nodes are taken from each span of a level, evenly spread. It is part of the format.
const NODES_PER_SPAN: usize = 32;

/// A hash of where the moves of some of a level's nodes lead, in any order, and of which
/// of them end the game, and how.
pub(crate) fn fingerprint(store: &Store, level: &Level, rules: &dyn Rules) -> Result<u64> {
    let mut reader = Reader::default();
    let mut children = Children::default();
    let mut sum = 0u64;
    for (seed, span) in level.fingerprint_spans(store.levels().get(level.depth() as usize + 1)) {
        let stride = span.clone().count().div_ceil(NODES_PER_SPAN);
        let mut keys = Vec::new();
        reader.level(store, level).select(&Vec::from_iter(span.step_by(stride)), &mut keys)?;
        rules.expand(&keys, &mut children)?;
        for (key, &parent) in children.keys.chunks_exact(store.key_words()).zip(&children.parents) {
            let mut bytes = Vec::from_iter(key.iter().flat_map(|word| word.to_le_bytes()));
            bytes.extend(rules.outcome(key)?.map(|outcome| outcome as u8));
            sum = sum.wrapping_add(xxh3_64_with_seed(&bytes, seed << 32 | u64::from(parent)));
        }
    }
    Ok(sum)
}

/// Whether `rules` are a user's own, with the name and the empty version of a built-in game.
pub(super) fn is_namesake(rules: &dyn Rules) -> bool {
    !rules.is_built_in() && rules.version().is_empty() && games::by_name(&rules.name()).is_ok()
}

/// Refuses rules that differ from the tree's in name, in version or in their moves. Otherwise it returns
/// them as the tree's nodes need them: folded, if it is.
pub(crate) fn check_rules(store: &Store, rules: &dyn Rules) -> Result<Arc<dyn Rules>> {
    let identity = &store.manifest().identity;
    let fitted = rules.with_folding(identity.symmetry);
    let rules = &*fitted;
    let difference = match identity.other_rules(&rules.name(), &rules.version(), rules.key_words())
    {
        Some(difference) => Some(difference),
        None if !rules.is_built_in() => other_moves(store, store.levels(), rules)?,
        None => is_of_namesake(store, rules)
            .then(|| format!("its {} is not the built-in one", identity.game)),
    };
    difference.map_or(Ok(fitted), |difference| {
        let path = store.folder().path().display();
        Err(Error::Input(format!("{path} was made by other rules: {difference}")))
    })
}

/// Whether a tree that names the `built_in` game was made by a user's rules of that name.
///
/// Release 0.1.0 did not mark such trees, so the moves of the roots are compared. The deeper ones
/// are not, because a tree of a built-in game must open even after a release has corrected that
/// game. Built-in rules may panic on keys that they did not make, which is an answer too.
fn is_of_namesake(store: &Store, built_in: &dyn Rules) -> bool {
    let first_two = &store.levels()[..store.levels().len().min(2)];
    let compare =
        AssertUnwindSafe(|| matches!(other_moves(store, first_two, built_in), Ok(Some(_))));
    store.manifest().identity.is_namesake || panic::catch_unwind(compare).unwrap_or(true)
}

/// How the moves of `rules` differ from those that made `levels`, if their fingerprints show it.
fn other_moves(store: &Store, levels: &[Level], rules: &dyn Rules) -> Result<Option<String>> {
    for [parents, level] in levels.array_windows() {
        let recorded = level.facts().fingerprint.filter(|_| parents.fits_fingerprint_of(level));
        let Some(recorded) = recorded else { continue };
        match fingerprint(store, parents, rules) {
            // Damage is reported when its page is needed, and is no reason to refuse the rest.
            Err(Error::Storage(storage::Error::Damaged { .. })) => {}
            Err(error) => return Err(error),
            Ok(found) if found == recorded => {}
            Ok(_) => {
                let depth = parents.depth();
                return Ok(Some(format!(
                    "the moves at depth {depth} are not the same, or their results"
                )));
            }
        }
    }
    Ok(None)
}
