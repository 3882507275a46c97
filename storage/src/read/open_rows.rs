//! The pages of rows that a reader has open, with the rows that it has decoded of each.

use std::ops::Range;

use super::pages::Pages;
use crate::codec::rows::{Decoded, PAGE_NODES, RowPage};
use crate::codec::{Malformed, RowShape, key};
use crate::db::address::PageKind;
use crate::files::Result;

/// The parents of one page lie in a few dozen, and those of the next mostly in the same.
const PAGES_FOR_PARENTS: usize = 32;
/// Other reads go through a level in order, and seldom come back to a page.
const PAGES_IN_ORDER: usize = 4;
/// About the most that an open page takes for a node: its tail, its coded form, and a row of its own.
const NODE_BYTES: usize = 48;
pub(super) const MAX_BYTES: usize = PAGES_FOR_PARENTS * PAGE_NODES * NODE_BYTES;
/// A row is decoded from its start, so many tails at a time, and only as far as is needed.
const DECODE_STEP: usize = 256;

/// The pages that were used last.
#[derive(Default)]
pub(super) struct OpenPages {
    pages: Vec<OpenPage>,
    /// Every slot has room for the most rows that any page has had, so a warm reader allocates nothing.
    max_rows: usize,
    seeks_parents: bool,
    clock: u64,
    key: Vec<u64>,
}

#[derive(Default)]
pub(super) struct OpenPage {
    depth_and_page: Option<(u32, u64)>,
    last_used: u64,
    pub(super) first_rank: u64,
    /// The head and tail of its first key.
    floor: (u128, u64),
    pub(super) rows: RowPage,
    /// By place. Only as many of each row as are `decoded` mean anything.
    tails: Vec<u64>,
    decoded: Vec<Decoded>,
}

impl OpenPages {
    /// A page of the level of `pages`.
    pub(super) fn get(
        &mut self,
        pages: &mut Pages,
        shape: RowShape,
        page: u64,
    ) -> Result<&mut OpenPage> {
        let wanted = Some((pages.level.depth(), page));
        let slot = match self.pages.iter().position(|open| open.depth_and_page == wanted) {
            Some(slot) => slot,
            None => {
                let slot = self.free_slot();
                self.pages[slot].load(pages, shape, page)?;
                self.max_rows = self.max_rows.max(self.pages[slot].decoded.len());
                for open in &mut self.pages {
                    open.rows.reserve(self.max_rows);
                    open.decoded.reserve(self.max_rows - open.decoded.len().min(self.max_rows));
                }
                slot
            }
        };
        Ok(self.touch(slot))
    }

    /// The only page of the level that could hold this key, which is a parent's.
    pub(super) fn holding(
        &mut self,
        pages: &mut Pages,
        shape: RowShape,
        head: u128,
        tail: u64,
    ) -> Result<Option<&mut OpenPage>> {
        self.seeks_parents = true;
        // A key that is past a page's first, and whose head is below its last, needs no fence.
        let surely_holds = |open: &OpenPage| {
            open.depth_and_page.is_some_and(|(depth, _)| depth == pages.level.depth())
                && open.floor <= (head, tail)
                && open.rows.heads().last().is_some_and(|&last| head < last)
        };
        if let Some(slot) = self.pages.iter().position(surely_holds) {
            return Ok(Some(self.touch(slot)));
        }
        self.key.clear();
        shape.join(head, &[tail], &mut self.key);
        pages.page_for(&self.key)?.map(|page| self.get(pages, shape, page)).transpose()
    }

    fn touch(&mut self, slot: usize) -> &mut OpenPage {
        self.clock += 1;
        self.pages[slot].last_used = self.clock;
        &mut self.pages[slot]
    }

    fn free_slot(&mut self) -> usize {
        if self.pages.len() < if self.seeks_parents { PAGES_FOR_PARENTS } else { PAGES_IN_ORDER } {
            self.pages.push(OpenPage::default());
        }
        (0..self.pages.len())
            .min_by_key(|&slot| self.pages[slot].last_used)
            .expect("there is a slot")
    }
}

impl OpenPage {
    fn load(&mut self, pages: &mut Pages, shape: RowShape, page: u64) -> Result<()> {
        self.depth_and_page = None;
        pages.open_rows(page, shape, &mut self.rows)?;
        self.floor = shape.split(pages.fence(page)?);
        self.first_rank = pages.level.ranks_of(page).start;
        self.tails.resize(PAGE_NODES, 0);
        self.decoded.clear();
        self.decoded.resize(self.rows.heads().len(), Decoded::default());
        self.depth_and_page = Some((pages.level.depth(), page));
        Ok(())
    }

    /// At least the first `count` tails of a row, or all. `pages` are those of its level.
    pub(super) fn tails(&mut self, pages: &Pages, row: usize, count: usize) -> Result<&[u64]> {
        let tails = &mut self.tails[self.rows.places(row)];
        let decoded = &mut self.decoded[row];
        if decoded.nodes() < count.min(tails.len()) {
            let malformed =
                |Malformed| pages.malformed(pages.level.page_of(self.first_rank), PageKind::Keys);
            let end = count.next_multiple_of(DECODE_STEP).min(tails.len());
            self.rows.decode_more(row, decoded, &mut tails[..end]).map_err(malformed)?;
        }
        Ok(&tails[..decoded.nodes()])
    }

    /// The tails of a row, at least as far as the first that is not below `tail`.
    pub(super) fn tails_through(&mut self, pages: &Pages, row: usize, tail: u64) -> Result<&[u64]> {
        let length = self.rows.places(row).len();
        let mut count = 1;
        loop {
            let tails = self.tails(pages, row, count)?;
            if tails.len() == length || tails[tails.len() - 1] >= tail {
                return self.tails(pages, row, count);
            }
            count = tails.len() + 1;
        }
    }

    /// Gives `visit` each row that reaches into `places`: its head, and those of its tails.
    pub(super) fn each_row<E: From<crate::Error>>(
        &mut self,
        pages: &Pages,
        mut places: Range<usize>,
        mut visit: impl FnMut(u128, &[u64]) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut row = self.rows.row_of(places.start);
        while !places.is_empty() {
            let head = self.rows.heads()[row];
            let held = self.rows.places(row);
            let end = held.end.min(places.end);
            let wanted = places.start - held.start..end - held.start;
            visit(head, &self.tails(pages, row, wanted.end)?[wanted])?;
            places.start = end;
            row += 1;
        }
        Ok(())
    }

    /// Calls `found` for each of the ascending `keys` that it has, with its place in both.
    pub(super) fn find(
        &mut self,
        pages: &Pages,
        shape: RowShape,
        keys: &[u64],
        mut found: impl FnMut(usize, usize),
    ) -> Result<()> {
        let key_at =
            |place: usize| shape.split(&keys[place * shape.key_words..][..shape.key_words]);
        let count = keys.len() / shape.key_words;
        let mut place = 0;
        while place < count {
            let (head, _) = key_at(place);
            let row = self.rows.heads().partition_point(|&stored| stored < head);
            let Some(&row_head) = self.rows.heads().get(row) else { break };
            let end_of = |head| gallop(place..count, |place| key_at(place).0 <= head);
            if row_head > head {
                place = end_of(row_head - 1);
                continue;
            }
            let end = end_of(head);
            let first = self.rows.places(row).start;
            let wanted = (place..end).map(|place| key_at(place).1);
            let tails = self.tails_through(pages, row, key_at(end - 1).1)?;
            search(tails, wanted, |at, stored| found(place + at, first + stored));
            place = end;
        }
        Ok(())
    }
}

/// The first of `places` that fails `holds`, where those that pass come first.
fn gallop(mut places: Range<usize>, holds: impl Fn(usize) -> bool) -> usize {
    let mut stride = 1;
    while !places.is_empty() {
        let probe = places.start + (stride - 1).min(places.len() / 2);
        if holds(probe) {
            places.start = probe + 1;
            stride *= 2;
        } else {
            places.end = probe;
        }
    }
    places.start
}

/// Calls `found` for each of `wanted` that is among the ascending `tails`, with its place in both.
pub(super) fn search(
    tails: &[u64],
    mut wanted: impl Iterator<Item = u64>,
    mut found: impl FnMut(usize, usize),
) {
    /// So many binary searches go in step.
    const BATCH: usize = 16;
    const LONG_ROW: usize = 512;
    for first in (0..).step_by(BATCH) {
        let mut probes = [0; BATCH];
        let count = probes.iter_mut().zip(&mut wanted).map(|(probe, tail)| *probe = tail).count();
        let mut span = 0..tails.len();
        if count == BATCH && tails.len() > LONG_ROW {
            // Neighbouring probes lie close together, so two searches shorten all the others.
            let bounds = [probes.iter().min(), probes.iter().max()]
                .map(|bound| [*bound.expect("there are probes")]);
            let mut places = [0; 2];
            key::search_all(key::split(tails), tails.len(), &bounds, &mut places);
            span = places[0] as usize..places[1].max(places[0]) as usize + 1;
        }
        let mut places = [span.start as u32; BATCH];
        key::search_all::<1>(
            key::split(tails),
            span.len(),
            key::split(&probes[..count]),
            &mut places,
        );
        for at in (0..count).filter(|&at| tails[places[at] as usize] == probes[at]) {
            found(first + at, places[at] as usize);
        }
        if count < BATCH {
            break;
        }
    }
}
