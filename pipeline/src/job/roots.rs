//! The positions that a tree starts from.

use plytree_engine::games::draughts::Endings;
use plytree_engine::{Key, Rules};
use plytree_storage::{Identity, RootsSource};
use xxhash_rust::xxh3::Xxh3;

use super::{Error, Monitor, Phase, Result};

const BATCH: usize = 8192;

/// A game for each size of board, a count of pieces, and the [`RootsHash`] of that table. Working one
/// out takes up to minutes.
const TABLE_HASHES: [(&str, u32, u128); 9] = [
    ("russian", 2, 0x3029d20ee2296746178c83e29467cb50),
    ("russian", 3, 0x5cc79d5cf0c93aea8f42d5c368d2e14a),
    ("russian", 4, 0x0d37cab7e44af9ebd0430ed51203d539),
    ("russian", 5, 0x708b27029f518be67d5459b019c16ee8),
    ("russian", 6, 0xee14b0e1d8054533bee73d4cccd6a6f5),
    ("international", 2, 0x311adffc023813be54084a9f71bc00d0),
    ("international", 3, 0x16a5c3695b6d5030c0fac40777ead279),
    ("international", 4, 0x9c953216cdaf1b1f63b2467926fdde32),
    ("international", 5, 0x48549b73ac2561d19ee7b09af41d8942),
];

/// The positions at level 0.
#[derive(Clone, Debug)]
pub struct Roots(Source);

#[derive(Clone, Debug)]
enum Source {
    /// They ascend.
    Keys(Vec<Key>),
    Pieces(u32),
}

impl Roots {
    /// Every draughts position with at most so many pieces.
    pub fn pieces(pieces: u32) -> Roots {
        Roots(Source::Pieces(pieces))
    }

    /// What a tree records of them.
    pub(crate) fn source(&self) -> RootsSource {
        match &self.0 {
            Source::Keys(keys) if keys.len() == 1 => RootsSource::Position(keys[0].clone()),
            Source::Keys(_) => RootsSource::Elsewhere,
            Source::Pieces(pieces) => RootsSource::Pieces(*pieces),
        }
    }

    /// The inverse of [`Roots::source`], where there is one.
    pub(crate) fn from_source(source: &RootsSource) -> Option<Roots> {
        match source {
            RootsSource::Elsewhere => None,
            RootsSource::Position(key) => Some(key.clone().into()),
            RootsSource::Pieces(pieces) => Some(Roots::pieces(*pieces)),
        }
    }

    pub(crate) fn count(&self, rules: &dyn Rules) -> Result<u64> {
        match &self.0 {
            Source::Keys(keys) => Ok(keys.len() as u64),
            Source::Pieces(pieces) => Ok(Endings::new(rules, *pieces)?.count()),
        }
    }

    /// Visits them in batches, in key order.
    pub(crate) fn each(
        &self,
        rules: &dyn Rules,
        mut visit: impl FnMut(&[u64]) -> Result<()>,
    ) -> Result<()> {
        match &self.0 {
            Source::Keys(keys) if keys.is_empty() => {
                Err(Error::Input("a tree needs a root".into()))
            }
            Source::Keys(keys) if keys.iter().any(|key| key.len() != rules.key_words()) => {
                Err(Error::Input(format!("a root is no position of {}", rules.name())))
            }
            Source::Keys(keys) => keys.chunks(BATCH).try_for_each(|batch| visit(&batch.concat())),
            Source::Pieces(pieces) => {
                let mut batch = Vec::new();
                Endings::new(rules, *pieces)?.each(|key| {
                    if batch.len() >= BATCH * key.len() {
                        visit(&batch)?;
                        batch.clear();
                    }
                    batch.extend_from_slice(key);
                    Ok::<_, Error>(())
                })?;
                visit(&batch)
            }
        }
    }

    /// How many there are, and their hash.
    pub(crate) fn survey(&self, rules: &dyn Rules, monitor: &Monitor) -> Result<(u64, u128)> {
        let mut count = 0;
        let mut hash = RootsHash::default();
        self.each(rules, |keys| {
            // The first batch cannot be cancelled, so that a job with few roots always leaves a tree.
            match count / BATCH as u64 {
                0 => {}
                1 => monitor.begin(0, Phase::Read, count, 0)?,
                _ => monitor.advance(BATCH as u64)?,
            }
            count += (keys.len() / rules.key_words()) as u64;
            hash.add(keys);
            Ok(())
        })?;
        Ok((count, hash.finish()))
    }
}

/// If a tree's roots are every position of up to so many pieces, that number. Format 1 records only
/// their hash, and so does a tree that was given them in a file.
pub(crate) fn table_pieces(identity: &Identity) -> Option<u32> {
    if let RootsSource::Pieces(pieces) = identity.roots_source {
        return Some(pieces);
    }
    TABLE_HASHES.iter().find(|&&(_, _, hash)| hash == identity.roots).map(|&(_, pieces, _)| pieces)
}

impl From<Key> for Roots {
    fn from(key: Key) -> Roots {
        Roots::from_iter([key])
    }
}

/// In any order. A position that comes twice is one root.
impl FromIterator<Key> for Roots {
    fn from_iter<I: IntoIterator<Item = Key>>(keys: I) -> Roots {
        let mut keys = Vec::from_iter(keys);
        keys.sort_unstable();
        keys.dedup();
        Roots(Source::Keys(keys))
    }
}

/// What an identity holds of level 0.
#[derive(Default)]
pub(crate) struct RootsHash(Xxh3);

impl RootsHash {
    pub(crate) fn add(&mut self, keys: &[u64]) {
        self.0.update(&Vec::from_iter(keys.iter().flat_map(|word| word.to_le_bytes())));
    }

    pub(crate) fn finish(&self) -> u128 {
        self.0.digest128()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::job::{Budget, Control};

    fn check_table_hashes(is_wanted: impl Fn(u32) -> bool) {
        let monitor = Monitor::new(Control::default(), Budget::default());
        for (game, pieces, hash) in TABLE_HASHES.into_iter().filter(|table| is_wanted(table.1)) {
            let rules = plytree_engine::games::by_name(game).unwrap();
            assert_eq!(Roots::pieces(pieces).survey(&*rules, &monitor).unwrap().1, hash);
        }
    }

    #[test]
    fn small_tables_have_their_hashes() {
        check_table_hashes(|pieces| pieces <= 3);
    }

    #[test]
    #[ignore = "takes minutes"]
    fn deep_large_tables_have_their_hashes() {
        check_table_hashes(|pieces| pieces > 3);
    }
}
