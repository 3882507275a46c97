//! The positions that a tree starts from.

use std::path::Path;
use std::sync::Arc;

use plytree_engine::games::chess::Material;
use plytree_engine::games::draughts::Endings;
use plytree_engine::{Key, Rules};
use plytree_storage::{Identity, RootsSource};
use xxhash_rust::xxh3::Xxh3;

use super::root_file::{RootFile, RootSorter, Sorted};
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
    /// More than fit in memory, and how many differ.
    File(Arc<RootFile>, u64),
    Pieces(u32),
    Material(Material),
}

impl Roots {
    /// Every draughts position with at most so many pieces.
    pub fn pieces(pieces: u32) -> Roots {
        Roots(Source::Pieces(pieces))
    }

    /// Every legal chess position with just the pieces that `text` names, as in `KRvK`. Either side may
    /// be to move, and neither may castle or take en passant.
    pub fn material(text: &str) -> Result<Roots> {
        Ok(Roots(Source::Material(text.parse()?)))
    }

    /// The positions of `keys`, in any order and with any repeats. Beyond a few megabytes they wait in
    /// a temporary file in `scratch`, which goes when they do.
    pub fn try_from_iter<E: From<Error>>(
        keys: impl IntoIterator<Item = Result<Key, E>>,
        scratch: &Path,
    ) -> Result<Roots, E> {
        let mut sorter = RootSorter::new(scratch);
        keys.into_iter().try_for_each(|key| Ok::<_, E>(sorter.add(key?)?))?;
        Ok(Roots::sorted_by(sorter)?)
    }

    fn sorted_by(sorter: RootSorter) -> Result<Roots> {
        Ok(match sorter.finish()? {
            Sorted::InMemory(keys) => Roots::from_iter(keys),
            Sorted::OnDisk(file, count) => Roots(Source::File(Arc::new(file), count)),
        })
    }

    /// One of each class, if `rules` are folded. Only a list has to be sorted again for that. A single
    /// position stays as it was given, so that its tree knows where lines start.
    pub(crate) fn folded(&self, rules: &dyn Rules) -> Result<Roots> {
        let fold = |key: &[u64]| {
            let mut key = key.to_vec();
            Result::<_>::Ok(rules.fold(&mut key).map(|()| key)?)
        };
        match &self.0 {
            Source::Keys(keys) if rules.is_folded() && keys.len() > 1 => {
                self.check(rules)?;
                keys.iter().map(|key| fold(key)).collect()
            }
            Source::File(file, _) if rules.is_folded() => {
                let mut sorter = RootSorter::new(file.folder());
                file.each(|key| sorter.add(fold(key)?))?;
                Roots::sorted_by(sorter)
            }
            _ => Ok(self.clone()),
        }
    }

    /// What a tree records of them.
    pub(crate) fn source(&self) -> RootsSource {
        match &self.0 {
            Source::Keys(keys) if keys.len() == 1 => RootsSource::Position(keys[0].clone()),
            Source::Keys(_) | Source::File(..) => RootsSource::Elsewhere,
            Source::Pieces(pieces) => RootsSource::Pieces(*pieces),
            Source::Material(material) => RootsSource::Material(material.to_string()),
        }
    }

    /// The inverse of [`Roots::source`], where there is one.
    pub(crate) fn from_source(source: &RootsSource) -> Option<Roots> {
        match source {
            RootsSource::Elsewhere => None,
            RootsSource::Position(key) => Some(key.clone().into()),
            RootsSource::Pieces(pieces) => Some(Roots::pieces(*pieces)),
            RootsSource::Material(text) => Roots::material(text).ok(),
        }
    }

    /// Refuses them if they are no positions of `rules`.
    pub(crate) fn check(&self, rules: &dyn Rules) -> Result<()> {
        let cause = match &self.0 {
            Source::Keys(keys) if keys.is_empty() => "a tree needs a root".into(),
            Source::Keys(keys) if keys.iter().any(|key| key.len() != rules.key_words()) => {
                format!("a root is no position of {}", rules.name())
            }
            Source::Material(_) if !(rules.is_built_in() && rules.capabilities().mate_proofs) => {
                format!("material is for the built-in chess, and not for {}", rules.name())
            }
            Source::Pieces(pieces) => return Ok(Endings::new(rules, *pieces).map(drop)?),
            _ => return Ok(()),
        };
        Err(Error::Input(cause))
    }

    pub(crate) fn count(&self, rules: &dyn Rules) -> Result<u64> {
        match &self.0 {
            Source::Keys(keys) => Ok(keys.len() as u64),
            Source::File(_, count) => Ok(*count),
            // Each position of draughts has one image, with the other side to move.
            Source::Pieces(pieces) => {
                Ok(Endings::new(rules, *pieces)?.count() / if rules.is_folded() { 2 } else { 1 })
            }
            Source::Material(_) => {
                let mut words = 0;
                self.each(rules, |keys| {
                    words += keys.len();
                    Ok(())
                })?;
                Ok((words / rules.key_words()) as u64)
            }
        }
    }

    /// Visits them in batches, in key order, and as a tree of `rules` stores them.
    pub(crate) fn each(
        &self,
        rules: &dyn Rules,
        mut visit: impl FnMut(&[u64]) -> Result<()>,
    ) -> Result<()> {
        self.check(rules)?;
        match &self.0 {
            Source::Keys(keys) => keys.chunks(BATCH).try_for_each(|batch| {
                let mut batch = batch.concat();
                rules.fold(&mut batch)?;
                visit(&batch)
            }),
            Source::File(file, _) => in_batches(|add| file.each(add), visit),
            Source::Pieces(pieces) if rules.is_folded() => {
                let turn = rules.to_move(&rules.start());
                let list = |add: &mut dyn FnMut(&[u64]) -> Result<()>| {
                    let add_folded =
                        |key: &[u64]| if rules.to_move(key) == turn { add(key) } else { Ok(()) };
                    Endings::new(rules, *pieces)?.each(add_folded)
                };
                in_batches(list, visit)
            }
            Source::Pieces(pieces) => {
                in_batches(|add| Endings::new(rules, *pieces)?.each(add), visit)
            }
            Source::Material(material) => {
                let list = |add: &mut dyn FnMut(&[u64]) -> Result<()>| {
                    material.each(rules.is_folded(), |keys| {
                        keys.chunks_exact(rules.key_words()).try_for_each(&mut *add)
                    })
                };
                in_batches(list, visit)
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

/// Gives `visit` batches of the keys that `list` adds one by one.
fn in_batches(
    list: impl FnOnce(&mut dyn FnMut(&[u64]) -> Result<()>) -> Result<()>,
    mut visit: impl FnMut(&[u64]) -> Result<()>,
) -> Result<()> {
    let mut batch = Vec::new();
    list(&mut |key| {
        if batch.len() >= BATCH * key.len() {
            visit(&batch)?;
            batch.clear();
        }
        batch.extend_from_slice(key);
        Ok(())
    })?;
    visit(&batch)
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
