//! A level as an ordered set: scan a range, rank keys, select by rank.

use std::ops::Range;

use super::move_reader::MoveReader;
use super::open_rows::OpenPages;
use super::pages::Pages;
use crate::codec::key::{self, Key};
use crate::codec::limbs::PAGE_NODES;
use crate::codec::{Coding, RowShape};
use crate::files::{Error, Result};

/// Reads one level. A node's *rank* is its place in key order, and every rank that is passed in
/// must be one that the level has.
///
/// Each method picks its way by the level's coding.
pub struct LevelReader<'a> {
    pages: Pages<'a>,
    rows: &'a mut RowPages,
}

/// What reading by rows needs.
#[derive(Default)]
pub(super) struct RowPages {
    open: OpenPages,
    moves: MoveReader,
    keys: Vec<u64>,
    parents: Vec<u64>,
}

/// Nodes whose ranks count up.
#[derive(Clone, Copy, Debug)]
pub struct Nodes<'a> {
    /// Their keys, end to end.
    pub keys: &'a [u64],
    /// The rank of each one's parent in the level before, and 0 for a root.
    pub parents: &'a [u64],
}

/// A node's parent, in whichever way is cheap to tell.
#[derive(Clone, Copy, Debug)]
pub enum Parent<'a> {
    /// Its rank in the level before.
    Rank(u64),
    /// Its key.
    Key(&'a [u64]),
}

impl<'a> LevelReader<'a> {
    pub(super) fn new(pages: Pages<'a>, rows: &'a mut RowPages) -> Self {
        LevelReader { pages, rows }
    }

    /// The keys of [`LevelReader::first_nodes`].
    fn first_keys(&mut self, ranks: Range<u64>) -> Result<&[u64]> {
        let words = self.pages.store.key_words();
        let (page, places) = self.pages.level.first_page_of(ranks);
        match self.pages.level.coding() {
            Coding::Limbs => {
                Ok(&self.pages.limb_keys(page)?[places.start * words..places.end * words])
            }
            Coding::Rows(shape) => {
                let RowPages { open, keys, .. } = &mut *self.rows;
                keys.clear();
                open.get(&mut self.pages, shape, page)?.each_row(
                    &self.pages,
                    places,
                    |head, tails| {
                        shape.join(head, tails, keys);
                        Ok::<_, Error>(())
                    },
                )?;
                Ok(keys)
            }
        }
    }

    /// The first of `ranks`: at least one, and as many as are stored together.
    pub fn first_nodes(&mut self, ranks: Range<u64>) -> Result<Nodes<'_>> {
        let words = self.pages.store.key_words();
        let (page, places) = self.pages.level.first_page_of(ranks.clone());
        match self.pages.level.coding() {
            Coding::Limbs => {
                let (keys, parents) = self.pages.limb_keys_and_parents(page)?;
                Ok(Nodes {
                    keys: &keys[places.start * words..places.end * words],
                    parents: &parents[places],
                })
            }
            Coding::Rows(shape) => {
                self.first_keys(ranks)?;
                let RowPages { open, moves, keys, parents } = &mut *self.rows;
                parents.clear();
                moves.parent_ranks(&mut self.pages, open, shape, page, places, parents)?;
                Ok(Nodes { keys, parents })
            }
        }
    }

    /// Gives `visit` the head and the tails of each row of `ranks`. A long row comes in pieces.
    pub fn scan_rows<E: From<Error>>(
        &mut self,
        shape: RowShape,
        mut ranks: Range<u64>,
        mut visit: impl FnMut(u128, &[u64]) -> Result<(), E>,
    ) -> Result<(), E> {
        while !ranks.is_empty() {
            let (page, places) = self.pages.level.first_page_of(ranks.clone());
            ranks.start += places.len() as u64;
            let page = self.rows.open.get(&mut self.pages, shape, page)?;
            page.each_row(&self.pages, places, &mut visit)?;
        }
        Ok(())
    }

    /// Gives `visit` the keys of `ranks` in batches, each with its first rank.
    pub fn scan<E: From<Error>>(
        &mut self,
        mut ranks: Range<u64>,
        mut visit: impl FnMut(u64, &[u64]) -> Result<(), E>,
    ) -> Result<(), E> {
        let words = self.pages.store.key_words();
        while !ranks.is_empty() {
            let keys = self.first_keys(ranks.clone())?;
            visit(ranks.start, keys)?;
            ranks.start += (keys.len() / words) as u64;
        }
        Ok(())
    }

    /// How many keys are below `key`. Two of these turn a range of keys into a range of ranks.
    pub fn count_below(&mut self, key: &[u64]) -> Result<u64> {
        let Some(page) = self.pages.page_for(key)? else { return Ok(0) };
        let ranks = self.pages.level.ranks_of(page);
        let first_rank = ranks.start;
        let stored = self.first_keys(ranks)?.chunks_exact(key.len());
        Ok(first_rank + stored.take_while(|&stored| stored < key).count() as u64)
    }

    /// The join: calls `found` with the place and the rank of each of `keys` that the level holds,
    /// in order. The keys ascend, and may repeat. A page whose range has none of them is not read.
    pub fn rank_all<const W: usize>(
        &mut self,
        keys: &[Key<W>],
        mut found: impl FnMut(usize, u64),
    ) -> Result<()> {
        let level = self.pages.level;
        let mut start = 0;
        while let Some(key) = keys.get(start).filter(|key| !level.ends_before(*key)) {
            let page = self.pages.page_for(key)?;
            let next_page = page.map_or(0, |page| page + 1);
            let mut end = keys.len();
            if next_page < level.pages() {
                let fence = &key::split(self.pages.fence(next_page)?)[0];
                end = start + key::count_below(&keys[start..], fence).max(1);
            }
            let found = |place, rank| found(start + place, rank);
            match page {
                Some(page) if end - start <= PAGE_NODES || level.coding() != Coding::Limbs => {
                    self.find(page, keys[start..end].as_flattened(), found)?;
                }
                Some(page) => self.seek_page_among(page, &keys[start..end], found)?,
                None => {}
            }
            start = end;
        }
        Ok(())
    }

    /// Joins a page of limbs with more `keys` than it has itself, by seeking its keys among them.
    fn seek_page_among<const W: usize>(
        &mut self,
        page: u64,
        keys: &[Key<W>],
        mut found: impl FnMut(usize, u64),
    ) -> Result<()> {
        let mut ranks = self.pages.level.ranks_of(page);
        let stored = key::split(self.pages.limb_keys(page)?);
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

    /// Calls `found` with the place and the rank of each of the ascending `keys` that `page` has.
    fn find(&mut self, page: u64, keys: &[u64], mut found: impl FnMut(usize, u64)) -> Result<()> {
        let first_rank = self.pages.level.ranks_of(page).start;
        let found = |place, in_page: usize| found(place, first_rank + in_page as u64);
        match self.pages.level.coding() {
            Coding::Limbs => self.pages.find_in_limbs(page, keys, found),
            Coding::Rows(shape) => self.rows.open.get(&mut self.pages, shape, page)?.find(
                &self.pages,
                shape,
                keys,
                found,
            ),
        }
    }

    /// Appends the key of each of `ranks`, which ascend, to `keys`.
    pub fn select(&mut self, ranks: &[u64], keys: &mut Vec<u64>) -> Result<()> {
        let words = self.pages.store.key_words();
        for (_, ranks) in self.pages.level.by_page(ranks) {
            let stored = self.first_keys(span_of(ranks))?;
            for rank in ranks {
                keys.extend_from_slice(&stored[(rank - ranks[0]) as usize * words..][..words]);
            }
        }
        Ok(())
    }

    /// Appends the rank of the parent of each of `ranks`, which ascend, to `parents`.
    pub fn select_parents(&mut self, ranks: &[u64], parents: &mut Vec<u64>) -> Result<()> {
        for (page, ranks) in self.pages.level.by_page(ranks) {
            let (_, places) = self.pages.level.first_page_of(span_of(ranks));
            let stored = match self.pages.level.coding() {
                Coding::Limbs => &self.pages.parent_ranks(page)?[places],
                Coding::Rows(shape) => {
                    let RowPages { open, moves, parents, .. } = &mut *self.rows;
                    parents.clear();
                    moves.parent_ranks(&mut self.pages, open, shape, page, places, parents)?;
                    parents
                }
            };
            parents.extend(ranks.iter().map(|rank| stored[(rank - ranks[0]) as usize]));
        }
        Ok(())
    }

    /// Gives `visit` the parent of each of `ranks`, which ascend, in turn.
    pub fn each_parent(&mut self, ranks: &[u64], mut visit: impl FnMut(Parent)) -> Result<()> {
        for (page, ranks) in self.pages.level.by_page(ranks) {
            let (_, places) = self.pages.level.first_page_of(span_of(ranks));
            let wanted = ranks.iter().map(|rank| places.start + (rank - ranks[0]) as usize);
            match self.pages.level.coding() {
                Coding::Limbs => {
                    let stored = self.pages.parent_ranks(page)?;
                    wanted.for_each(|place| visit(Parent::Rank(stored[place])));
                }
                Coding::Rows(shape) => {
                    let RowPages { open, moves, keys, .. } = &mut *self.rows;
                    let move_at = moves.moves(&mut self.pages, page, places.clone())?;
                    let children = open.get(&mut self.pages, shape, page)?;
                    let mut row = children.rows.row_of(places.start);
                    for place in wanted {
                        while children.rows.places(row).end <= place {
                            row += 1;
                        }
                        let head = children.rows.heads()[row];
                        let in_row = place - children.rows.places(row).start;
                        let tail = children.tails(&self.pages, row, in_row + 1)?[in_row];
                        let mv = move_at(place);
                        keys.clear();
                        shape.join(head ^ mv.head, &[tail ^ mv.tail], keys);
                        visit(Parent::Key(keys));
                    }
                }
            }
        }
        Ok(())
    }

    /// One of the level's [`landmarks`](crate::Level::landmarks).
    pub fn landmark(&mut self, number: u64) -> Result<&[u64]> {
        self.pages.fence(number)
    }

    /// Checks that the keys of `ranks` ascend, and that look-ups lead to them.
    pub fn check<const W: usize>(&mut self, ranks: Range<u64>) -> Result<()> {
        let Pages { store, level, .. } = self.pages;
        for page in level.page_of(ranks.start)..=level.page_of(ranks.end - 1) {
            let damaged =
                |cause| Error::damaged(store.folder().path(), format!("in page {page}, {cause}"));
            let keys: &[Key<W>] = key::split(self.first_keys(level.ranks_of(page))?);
            if !keys.is_sorted_by(key::less) {
                return Err(damaged("a key is out of order or stored twice"));
            }
            let first = keys[0];
            let last = keys[keys.len() - 1];
            let is_indexed = self.pages.fence(page)? == first
                && self.pages.page_for(&first)? == Some(page)
                && self.pages.page_for(&last)? == Some(page);
            if !is_indexed {
                return Err(damaged("keys are not where a look-up would seek them"));
            }
        }
        Ok(())
    }
}

/// From the first of `ranks`, which ascend, through the last.
fn span_of(ranks: &[u64]) -> Range<u64> {
    ranks[0]..ranks[ranks.len() - 1] + 1
}
