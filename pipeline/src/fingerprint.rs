//! Tells whether rules are those that made a tree.

use plytree_engine::{Children, Rules, games};
use plytree_storage::{self as storage, Level, Reader, Store};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Error, Result};

/// So many nodes, evenly spread, of each of so many pages. The sample is part of the format.
const PAGES: u64 = 4;
const NODES: usize = 32;

/// A hash of where the moves of some of a level's nodes lead, in any order, and of which
/// of them end the game, and how.
pub(crate) fn fingerprint(store: &Store, level: &Level, rules: &dyn Rules) -> Result<u64> {
    let (mut reader, mut children, words) =
        (Reader::default(), Children::default(), store.key_words());
    let mut sum = 0u64;
    for page in (0..level.pages()).step_by(level.pages().div_ceil(PAGES) as usize) {
        let keys = reader.keys(store, level, page)?.chunks_exact(words);
        let stride = keys.len().div_ceil(NODES);
        rules.expand(&Vec::from_iter(keys.step_by(stride).flatten().copied()), &mut children)?;
        for (key, &parent) in children.keys.chunks_exact(words).zip(&children.parents) {
            let mut bytes = Vec::from_iter(key.iter().flat_map(|word| word.to_le_bytes()));
            bytes.extend(rules.outcome(key)?.map(|outcome| outcome as u8));
            sum = sum.wrapping_add(xxh3_64_with_seed(&bytes, page << 32 | u64::from(parent)));
        }
    }
    Ok(sum)
}

/// Refuses rules that differ from the tree's in name, in version or in their moves.
pub(crate) fn check_rules(store: &Store, rules: &dyn Rules) -> Result<()> {
    let refuse = |difference| {
        let path = store.folder().path().display();
        Err(Error::Input(format!("{path} was made by other rules: {difference}")))
    };
    if let Some(difference) =
        store.manifest().identity.other_rules(&rules.name(), &rules.version(), rules.key_words())
    {
        return refuse(difference);
    }
    // A tree of a built-in game must open even after a release has corrected that game.
    if games::by_name(&rules.name()).is_ok() {
        return Ok(());
    }
    for [parents, level] in store.levels().array_windows() {
        match (level.facts().fingerprint, fingerprint(store, parents, rules)) {
            // Damage is reported when its page is needed, and is no reason to refuse the rest.
            (None, _) | (_, Err(Error::Storage(storage::Error::Damaged { .. }))) => {}
            (Some(recorded), found) => {
                if recorded != found? {
                    return refuse(format!(
                        "the moves at depth {} are not the same, or their results",
                        parents.depth()
                    ));
                }
            }
        }
    }
    Ok(())
}
