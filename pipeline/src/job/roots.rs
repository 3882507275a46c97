//! The positions that a tree starts from.

use plytree_engine::games::draughts::Endings;
use plytree_engine::{Key, Rules, games};
use plytree_storage::{RootsSource, Store};
use xxhash_rust::xxh3::Xxh3;

use super::{Error, Monitor, Phase, Result};

const BATCH: usize = 8192;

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

/// If a tree's roots are every position of up to so many pieces, that number.
///
/// Format 1 does not record it. There the roots are taken for a table if they are exactly as many,
/// and the first and the last belong to it.
pub(crate) fn table_pieces(store: &Store) -> Option<u32> {
    let identity = &store.manifest().identity;
    if let RootsSource::Pieces(pieces) = identity.roots_source {
        return Some(pieces);
    }
    let roots = store.levels().first().filter(|roots| roots.nodes() > 1)?;
    let rules = games::by_name(&identity.game).ok().filter(|_| !identity.is_namesake)?;
    let is_same_game = identity.other_rules(&rules.name(), "", rules.key_words()).is_none();
    let endings = rules.capabilities().endings.filter(|_| is_same_game)?;
    let pieces =
        (2..=endings.max_pieces()).find(|&pieces| endings.count(pieces) == roots.nodes())?;
    let ends = [roots.first_key(), roots.last_key()];
    ends.iter().all(|key| endings.pieces_in(key) <= pieces).then_some(pieces)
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
