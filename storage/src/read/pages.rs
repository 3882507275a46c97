//! Fetches the pages of a level, and finds the page of a key. The readers of each coding stand on
//! this.

use std::sync::Arc;

use super::Store;
use crate::catalog::Level;
use crate::codec::frames::Inflater;
use crate::codec::rows::{self, RowEncoder, RowPage};
use crate::codec::{Coding, Malformed, RowShape, fences, key, limbs, parents};
use crate::db::address::{self, PageKind};
use crate::files::{Error, Result};

/// A join goes round the earlier levels again and again, so each keeps its own last page.
const CACHED_LEVELS: usize = 15;

/// Decoders, and the pages that they decoded last.
#[derive(Default)]
pub(super) struct PageBuffers {
    pub(super) limbs: limbs::Decoder,
    pub(super) inflater: Inflater,
    fences: [Decoded; CACHED_LEVELS],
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
    /// The pages of the level before.
    pub(super) fn before(&mut self) -> Pages<'_> {
        let level = &self.store.levels()[self.level.depth() as usize - 1];
        Pages { store: self.store, level, buffers: self.buffers }
    }

    /// The keys of a page that is coded as [`Coding::Limbs`].
    pub(super) fn limb_keys(&mut self, page: u64) -> Result<&[u64]> {
        let Pages { store, level, .. } = *self;
        let PageBuffers { limbs, keys, .. } = &mut *self.buffers;
        keys[level.depth() as usize % CACHED_LEVELS].load(level, page, |keys| {
            fetch(store, level, page, PageKind::Keys, |bytes| {
                limbs.keys(bytes, level.nodes_in(page), store.key_words(), keys)
            })
        })
    }

    /// For each node of such a page, the rank of its parent in the level before.
    pub(super) fn parent_ranks(&mut self, page: u64) -> Result<&[u64]> {
        let Pages { store, level, .. } = *self;
        self.buffers.parents.load(level, page, |ranks| {
            fetch(store, level, page, PageKind::Parents, |bytes| {
                parents::read(bytes, level.nodes_in(page), ranks)
            })
        })
    }

    /// Both [`Pages::limb_keys`] and [`Pages::parent_ranks`].
    pub(super) fn limb_keys_and_parents(&mut self, page: u64) -> Result<(&[u64], &[u64])> {
        self.limb_keys(page)?;
        self.parent_ranks(page)?;
        let keys = &self.buffers.keys[self.level.depth() as usize % CACHED_LEVELS];
        Ok((&keys.words, &self.buffers.parents.words))
    }

    /// Calls `found` for each of `keys` that such a page has, with its place in both.
    pub(super) fn find_in_limbs(
        &mut self,
        page: u64,
        keys: &[u64],
        found: impl FnMut(usize, usize),
    ) -> Result<()> {
        let Pages { store, level, .. } = *self;
        fetch(store, level, page, PageKind::Keys, |bytes| {
            self.buffers.limbs.find(bytes, level.nodes_in(page), store.key_words(), keys, found)
        })
    }

    /// Makes `rows` the keys of a page, in rows of `shape`, whatever their coding.
    pub(super) fn open_rows(
        &mut self,
        page: u64,
        shape: RowShape,
        rows: &mut RowPage,
    ) -> Result<()> {
        let streams = match self.level.coding() {
            Coding::Rows(stored) if stored == shape => self.inflated_rows(page)?,
            Coding::Rows(_) => return Err(self.malformed(page, PageKind::Keys)),
            Coding::Limbs => into_rows(self.limb_keys(page)?, shape)
                .ok_or_else(|| self.malformed(page, PageKind::Keys))?,
        };
        rows.open(streams, self.level.nodes_in(page))
            .map_err(|Malformed| self.malformed(page, PageKind::Keys))
    }

    /// These pages are cached inflated, because that takes far longer than a search in them.
    fn inflated_rows(&mut self, page: u64) -> Result<Arc<[u8]>> {
        let Pages { store, level, .. } = *self;
        let address = address::page(level.place(page), PageKind::Keys);
        let mut inflate = || {
            fetch_uncached(store, level, page, PageKind::Keys, |stored| {
                self.buffers.inflater.inflate(stored, rows::MAX_PAGE_BYTES).map(Arc::from)
            })
        };
        match &store.page_cache {
            Some(cache) => cache.get_or_load(&address, inflate),
            None => inflate(),
        }
    }

    pub(super) fn malformed(&self, page: u64, kind: PageKind) -> Error {
        damage(self.store, self.level, page, kind, "malformed")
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
    pub(super) fn fences(&mut self, page: u64) -> Result<&[u64]> {
        let Pages { store, level, .. } = *self;
        let group = level.group_of(page);
        let words = (group.end - group.start) as usize * store.key_words();
        self.buffers.fences[level.depth() as usize % CACHED_LEVELS].load(
            level,
            group.start,
            |keys| {
                fetch(store, level, group.start, PageKind::Fences, |bytes| {
                    fences::read(bytes, words, keys)
                })
            },
        )
    }
}

/// The inflated page of rows that holds `keys`, if they ascend.
fn into_rows(keys: &[u64], shape: RowShape) -> Option<Arc<[u8]>> {
    let mut encoder = RowEncoder::default();
    let mut row_head = 0;
    let mut tails = Vec::new();
    for key in keys.chunks_exact(shape.key_words) {
        let (head, tail) = shape.split(key);
        if head < row_head {
            return None;
        } else if head > row_head && !tails.is_empty() {
            encoder.push(row_head, &tails);
            tails.clear();
        }
        row_head = head;
        tails.push(tail);
    }
    encoder.push(row_head, &tails);
    Some(encoder.finish_inflated())
}

/// Gives `decode` the stored bytes of a page. A failure names the page.
pub(super) fn fetch<T>(
    store: &Store,
    level: &Level,
    page: u64,
    kind: PageKind,
    decode: impl FnOnce(&[u8]) -> Result<T, Malformed>,
) -> Result<T> {
    let Some(cache) = &store.page_cache else {
        return fetch_uncached(store, level, page, kind, decode);
    };
    let load = || fetch_uncached(store, level, page, kind, |bytes| Ok(Arc::from(bytes)));
    decode(&cache.get_or_load(&address::page(level.place(page), kind), load)?)
        .map_err(|Malformed| damage(store, level, page, kind, "malformed"))
}

/// [`fetch`] for a caller that caches what it decodes.
pub(super) fn fetch_uncached<T>(
    store: &Store,
    level: &Level,
    page: u64,
    kind: PageKind,
    decode: impl FnOnce(&[u8]) -> Result<T, Malformed>,
) -> Result<T> {
    store
        .with_page(&address::page(level.place(page), kind), decode)?
        .ok_or_else(|| damage(store, level, page, kind, "missing"))?
        .map_err(|Malformed| damage(store, level, page, kind, "malformed"))
}

fn damage(store: &Store, level: &Level, page: u64, kind: PageKind, state: &str) -> Error {
    let cause = format!("{kind} page {page} of level {} is {state}", level.depth());
    Error::damaged(store.db().file_at(&address::page(level.place(page), kind)), cause)
}
