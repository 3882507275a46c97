//! The pages of a level, fetched and decoded. This is where a level's [`Coding`] picks a decoder.

use super::Store;
use crate::catalog::Level;
use crate::codec::{Coding, Malformed, fences, key, limbs, parents};
use crate::db::address::{self, PageKind};
use crate::files::{Error, Result};

/// A join goes round the earlier levels again and again, so each keeps its own last page.
const CACHED_LEVELS: usize = 15;

/// Decoders, and the pages that they decoded last.
#[derive(Default)]
pub(super) struct PageBuffers {
    limbs: limbs::Decoder,
    fences: Decoded,
    keys: [Decoded; CACHED_LEVELS],
    parents: Decoded,
}

#[derive(Default)]
struct Decoded {
    depth_and_page: Option<(u32, u64)>,
    words: Vec<u64>,
}

impl Decoded {
    /// Has `decode` fill it, unless it holds this page already.
    fn load(
        &mut self,
        level: &Level,
        page: u64,
        decode: impl FnOnce(&mut Vec<u64>) -> Result<()>,
    ) -> Result<&[u64]> {
        let wanted = Some((level.depth(), page));
        if self.depth_and_page != wanted {
            self.depth_and_page = None;
            decode(&mut self.words)?;
            self.depth_and_page = wanted;
        }
        Ok(&self.words)
    }
}

/// The pages of one level. Every `page` is below [`Level::pages`].
pub(super) struct Pages<'a> {
    pub(super) store: &'a Store,
    pub(super) level: &'a Level,
    pub(super) buffers: &'a mut PageBuffers,
}

impl Pages<'_> {
    pub(super) fn keys(&mut self, page: u64) -> Result<&[u64]> {
        let Pages { store, level, .. } = *self;
        let PageBuffers { limbs, keys, .. } = &mut *self.buffers;
        keys[level.depth() as usize % CACHED_LEVELS].load(level, page, |keys| {
            fetch(store, level, page, PageKind::Keys, |bytes| match level.coding() {
                Coding::Limbs => limbs.keys(bytes, level.nodes_in(page), store.key_words(), keys),
            })
        })
    }

    /// For each node of a page, the rank of its parent in the level before.
    pub(super) fn parents(&mut self, page: u64) -> Result<&[u64]> {
        let Pages { store, level, .. } = *self;
        self.buffers.parents.load(level, page, |ranks| {
            fetch(store, level, page, PageKind::Parents, |bytes| match level.coding() {
                Coding::Limbs => parents::read(bytes, level.nodes_in(page), ranks),
            })
        })
    }

    /// Both [`Pages::keys`] and [`Pages::parents`].
    pub(super) fn keys_and_parents(&mut self, page: u64) -> Result<(&[u64], &[u64])> {
        self.keys(page)?;
        self.parents(page)?;
        let keys = &self.buffers.keys[self.level.depth() as usize % CACHED_LEVELS];
        Ok((&keys.words, &self.buffers.parents.words))
    }

    /// Calls `found` with the place in `keys` and the rank of each that `page` has, in order.
    pub(super) fn find(
        &mut self,
        page: u64,
        keys: &[u64],
        mut found: impl FnMut(usize, u64),
    ) -> Result<()> {
        let Pages { store, level, .. } = *self;
        let first_rank = level.ranks_of(page).start;
        let found = |place, in_page| found(place, first_rank + in_page as u64);
        fetch(store, level, page, PageKind::Keys, |bytes| match level.coding() {
            Coding::Limbs => {
                self.buffers.limbs.find(bytes, level.nodes_in(page), store.key_words(), keys, found)
            }
        })
    }

    /// The first key of a page, without reading the page.
    pub(super) fn fence(&mut self, page: u64) -> Result<&[u64]> {
        let words = self.store.key_words();
        let place = (page - self.level.group_of(page).start) as usize;
        Ok(&self.fences(page)?[place * words..][..words])
    }

    /// The only page that could hold `key`: the last that does not begin above it.
    pub(super) fn page_for(&mut self, key: &[u64]) -> Result<Option<u64>> {
        let Some(first) = self.level.group_for(key) else { return Ok(None) };
        Ok(key::last_at_most(self.fences(first)?, key).map(|place| first + place as u64))
    }

    /// The fences of the group that holds `page`.
    fn fences(&mut self, page: u64) -> Result<&[u64]> {
        let Pages { store, level, .. } = *self;
        let group = level.group_of(page);
        let words = (group.end - group.start) as usize * store.key_words();
        self.buffers.fences.load(level, group.start, |keys| {
            fetch(store, level, group.start, PageKind::Fences, |bytes| {
                fences::read(bytes, words, keys)
            })
        })
    }
}

/// Gives `decode` the stored bytes of a page. A failure names the page.
fn fetch<T>(
    store: &Store,
    level: &Level,
    page: u64,
    kind: PageKind,
    decode: impl FnOnce(&[u8]) -> Result<T, Malformed>,
) -> Result<T> {
    let damaged = |state: &str| {
        let cause = format!("{kind} page {page} of level {} is {state}", level.depth());
        Error::damaged(store.db().path(), cause)
    };
    let address = address::page(level.place(page), kind);
    let decoded = match &store.page_cache {
        Some(cache) => cache.get(store.db(), &address)?.map(|bytes| decode(&bytes)),
        None => store.db().get(&address)?.map(|bytes| decode(bytes.as_ref())),
    };
    decoded.ok_or_else(|| damaged("missing"))?.map_err(|Malformed| damaged("malformed"))
}
