//! A level as an ordered set: scan a range, rank keys, select by rank.

use std::ops::Range;

use super::pages::Pages;
use crate::codec::key::{self, Key};
use crate::codec::limbs::PAGE_NODES;
use crate::files::{Error, Result};

/// Reads one level. A node's *rank* is its place in key order, and every rank that is passed in
/// must be one that the level has.
pub struct LevelReader<'a>(Pages<'a>);

/// Nodes whose ranks count up.
#[derive(Clone, Copy, Debug)]
pub struct Nodes<'a> {
    /// Their keys, end to end.
    pub keys: &'a [u64],
    /// The rank of each one's parent in the level before, and 0 for a root.
    pub parents: &'a [u64],
}

impl<'a> LevelReader<'a> {
    pub(super) fn new(pages: Pages<'a>) -> Self {
        LevelReader(pages)
    }

    /// The keys of the first of `ranks`: at least one, and as many as are stored together.
    pub fn first_keys(&mut self, ranks: Range<u64>) -> Result<&[u64]> {
        let words = self.0.store.key_words();
        let (page, places) = self.0.level.first_page_of(ranks);
        Ok(&self.0.keys(page)?[places.start * words..places.end * words])
    }

    /// [`LevelReader::first_keys`], with their parents.
    pub fn first_nodes(&mut self, ranks: Range<u64>) -> Result<Nodes<'_>> {
        let words = self.0.store.key_words();
        let (page, places) = self.0.level.first_page_of(ranks);
        let (keys, parents) = self.0.keys_and_parents(page)?;
        Ok(Nodes {
            keys: &keys[places.start * words..places.end * words],
            parents: &parents[places],
        })
    }

    /// Gives `visit` the keys of `ranks` in batches, each with its first rank.
    pub fn scan<E: From<Error>>(
        &mut self,
        mut ranks: Range<u64>,
        mut visit: impl FnMut(u64, &[u64]) -> Result<(), E>,
    ) -> Result<(), E> {
        let words = self.0.store.key_words();
        while !ranks.is_empty() {
            let keys = self.first_keys(ranks.clone())?;
            visit(ranks.start, keys)?;
            ranks.start += (keys.len() / words) as u64;
        }
        Ok(())
    }

    /// How many keys are below `key`. Two of these turn a range of keys into a range of ranks.
    pub fn count_below(&mut self, key: &[u64]) -> Result<u64> {
        let Some(page) = self.0.page_for(key)? else { return Ok(0) };
        let first_rank = self.0.level.ranks_of(page).start;
        let stored = self.0.keys(page)?.chunks_exact(key.len());
        Ok(first_rank + stored.take_while(|&stored| stored < key).count() as u64)
    }

    /// The rank of `key`, if the level has it.
    pub fn rank(&mut self, key: &[u64]) -> Result<Option<u64>> {
        let mut rank = None;
        if !self.0.level.ends_before(key)
            && let Some(page) = self.0.page_for(key)?
        {
            self.0.find(page, key, |_, found| rank = Some(found))?;
        }
        Ok(rank)
    }

    /// The join: calls `found` with the place and the rank of each of `keys` that the level holds,
    /// in order. The keys ascend, and may repeat. A page whose range has none of them is not read.
    pub fn rank_all<const W: usize>(
        &mut self,
        keys: &[Key<W>],
        mut found: impl FnMut(usize, u64),
    ) -> Result<()> {
        let level = self.0.level;
        let mut start = 0;
        while let Some(key) = keys.get(start).filter(|key| !level.ends_before(*key)) {
            let page = self.0.page_for(key)?;
            let next_page = page.map_or(0, |page| page + 1);
            let mut end = keys.len();
            if next_page < level.pages() {
                let fence = &key::split(self.0.fence(next_page)?)[0];
                end = start + key::count_below(&keys[start..], fence).max(1);
            }
            let found = |place, rank| found(start + place, rank);
            match page {
                Some(page) if end - start <= level.coding().page_nodes() => {
                    self.0.find(page, keys[start..end].as_flattened(), found)?;
                }
                Some(page) => self.seek_page_among(page, &keys[start..end], found)?,
                None => {}
            }
            start = end;
        }
        Ok(())
    }

    /// Joins a page with more `keys` than it has itself, by seeking its keys among them.
    fn seek_page_among<const W: usize>(
        &mut self,
        page: u64,
        keys: &[Key<W>],
        mut found: impl FnMut(usize, u64),
    ) -> Result<()> {
        let mut ranks = self.0.level.ranks_of(page);
        let stored = key::split(self.0.keys(page)?);
        // A page of a small level reaches far past the keys.
        let skipped = key::count_below(stored, &keys[0]);
        let end = stored.partition_point(|stored| !key::less(&keys[keys.len() - 1], stored));
        ranks.start += skipped as u64;
        for stored in stored[skipped..end.max(skipped)].chunks(PAGE_NODES) {
            let last_places = &mut [0; PAGE_NODES][..stored.len()];
            key::search_all(keys, keys.len(), stored, last_places);
            for ((stored, &mut last), rank) in stored.iter().zip(last_places).zip(&mut ranks) {
                let end = last as usize + 1;
                let copies =
                    keys[..end].iter().rev().take_while(|key| key::same(key, stored)).count();
                (end - copies..end).for_each(|place| found(place, rank));
            }
        }
        Ok(())
    }

    /// Appends the key of each of `ranks` to `keys`. It is quickest when they ascend.
    pub fn select(&mut self, ranks: &[u64], keys: &mut Vec<u64>) -> Result<()> {
        let words = self.0.store.key_words();
        for (page, first_rank, ranks) in self.0.level.by_page(ranks) {
            let stored = self.0.keys(page)?;
            for rank in ranks {
                keys.extend_from_slice(&stored[(rank - first_rank) as usize * words..][..words]);
            }
        }
        Ok(())
    }

    /// Appends the rank of the parent of each of `ranks` to `parents`.
    pub fn select_parents(&mut self, ranks: &[u64], parents: &mut Vec<u64>) -> Result<()> {
        for (page, first_rank, ranks) in self.0.level.by_page(ranks) {
            let stored = self.0.parents(page)?;
            parents.extend(ranks.iter().map(|rank| stored[(rank - first_rank) as usize]));
        }
        Ok(())
    }

    /// One of the level's [`landmarks`](crate::Level::landmarks).
    pub fn landmark(&mut self, number: u64) -> Result<&[u64]> {
        self.0.fence(number)
    }

    /// Checks that the keys of `ranks` ascend, and that look-ups lead to them.
    pub fn check<const W: usize>(&mut self, ranks: Range<u64>) -> Result<()> {
        let Pages { store, level, .. } = self.0;
        for page in level.page_of(ranks.start)..=level.page_of(ranks.end - 1) {
            let damaged =
                |cause| Error::damaged(store.folder().path(), format!("in page {page}, {cause}"));
            let keys: &[Key<W>] = key::split(self.0.keys(page)?);
            if !keys.is_sorted_by(key::less) {
                return Err(damaged("a key is out of order or stored twice"));
            }
            let first = keys[0];
            let last = keys[keys.len() - 1];
            let is_indexed = self.0.fence(page)? == first
                && self.0.page_for(&first)? == Some(page)
                && self.0.page_for(&last)? == Some(page);
            if !is_indexed {
                return Err(damaged("keys are not where a look-up would seek them"));
            }
        }
        Ok(())
    }
}
