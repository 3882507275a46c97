//! The positions that a tree starts from.

use std::path::Path;
use std::sync::Arc;

use plytree_engine::games::draughts::Endings;
use plytree_engine::{Key, Rules};
use plytree_storage::{Identity, RootsSource};
use xxhash_rust::xxh3::Xxh3;

use super::root_file::{BUFFER_BYTES, RootFile};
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
}

impl Roots {
    /// Every draughts position with at most so many pieces.
    pub fn pieces(pieces: u32) -> Roots {
        Roots(Source::Pieces(pieces))
    }

    /// The positions of `keys`, in any order and with any repeats. Beyond a few megabytes they wait in
    /// a temporary file in `scratch`, which goes when they do.
    pub fn try_from_iter<E: From<Error>>(
        keys: impl IntoIterator<Item = Result<Key, E>>,
        scratch: &Path,
    ) -> Result<Roots, E> {
        let mut run = Vec::new();
        let mut file: Option<RootFile> = None;
        let mut keys = keys.into_iter().peekable();
        while let Some(key) = keys.next().transpose()? {
            // A key is a vector, and the allocator adds about as much again.
            let run_keys = BUFFER_BYTES / (2 * size_of::<Key>() + size_of_val(&*key));
            let words = key.len();
            run.push(key);
            let is_last = keys.peek().is_none();
            if run.len() >= run_keys || is_last && file.is_some() {
                let sorted = file.take().map_or_else(|| RootFile::new(scratch, words), Ok)?;
                run.sort_unstable();
                file.insert(sorted).add_run(&run)?;
                run.clear();
            }
        }
        let Some(file) = file else { return Ok(Roots::from_iter(run)) };
        let mut count = 0;
        file.each(|_| {
            count += 1;
            Ok(())
        })?;
        Ok(Roots(Source::File(Arc::new(file), count)))
    }

    /// What a tree records of them.
    pub(crate) fn source(&self) -> RootsSource {
        match &self.0 {
            Source::Keys(keys) if keys.len() == 1 => RootsSource::Position(keys[0].clone()),
            Source::Keys(_) | Source::File(..) => RootsSource::Elsewhere,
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
            Source::File(_, count) => Ok(*count),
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
            Source::File(file, _) => in_batches(|add| file.each(add), visit),
            Source::Pieces(pieces) => {
                in_batches(|add| Endings::new(rules, *pieces)?.each(add), visit)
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
