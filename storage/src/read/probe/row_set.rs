//! An inflated page of rows, with marks from which a row can be read on.
//!
//! A row is decoded from its start, and may be thousands of nodes long. Decoding the whole page
//! would take five times the memory, and make the first probe of it twice as slow. So a search leaves
//! a mark wherever it passes a multiple of [`STRIDE`], and later searches start at the nearest.

use std::sync::OnceLock;

use plytree_cpu::prefetch_all;

use crate::codec::Malformed;
use crate::codec::rows::{Cursor, PAGE_NODES, RowPage, SEEK_NODES, Sought};

const STRIDE: usize = SEEK_NODES;

pub(super) struct RowSet {
    page: RowPage,
    /// The cursor before the node at each multiple of the stride, unless a row starts there. In each
    /// row, those that are set come first.
    marks: [OnceLock<Cursor>; PAGE_NODES / STRIDE],
}

impl RowSet {
    pub(super) fn new(page: RowPage) -> RowSet {
        RowSet { page, marks: [const { OnceLock::new() }; _] }
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.page.heap_bytes()
    }

    /// Leaves every mark now. A malformed row is left for the probe that needs it to report.
    pub(super) fn mark_all(&self) {
        for &head in self.page.heads() {
            let _ = self.place_of(head, u64::MAX);
        }
    }

    #[inline]
    pub(super) fn place_of(&self, head: u128, tail: u64) -> Result<Option<usize>, Malformed> {
        let Some(row) = self.page.row_with(head) else { return Ok(None) };
        let places = self.page.places(row);
        let marks = places.start / STRIDE + 1..places.end.div_ceil(STRIDE);
        prefetch_all(&self.marks[marks.clone()]);
        let before_tail =
            |mark: &OnceLock<Cursor>| mark.get().copied().filter(|at| at.tail() < tail);
        let passed = self.marks[marks.clone()].partition_point(|mark| before_tail(mark).is_some());
        let nearest = marks
            .take(passed)
            .next_back()
            .and_then(|mark| before_tail(&self.marks[mark]).map(|cursor| (mark * STRIDE, cursor)));
        let (mut place, mut cursor) = nearest.unwrap_or((places.start, self.page.start_of(row)));
        loop {
            let end = places.end.min((place / STRIDE + 1) * STRIDE);
            match self.page.seek(cursor, place..end, tail)? {
                Sought::At(place) => return Ok(Some(place)),
                Sought::Beyond(next) if end < places.end => {
                    cursor = *self.marks[end / STRIDE].get_or_init(|| next);
                    place = end;
                }
                Sought::Beyond(_) | Sought::Absent => return Ok(None),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::{btree_map, btree_set, vec};
    use proptest::prelude::*;

    use super::*;
    use crate::codec::rows::RowEncoder;

    fn tail() -> impl Strategy<Value = u64> {
        prop_oneof![4 => 0..2000u64, 1 => 0..1u64 << 24, 1 => any::<u64>(), 1 => u64::MAX - 300..]
    }

    #[test]
    fn a_high_that_is_missing_is_an_error() {
        // One row, of head 5, with two nodes and no high bytes. The second claims a high.
        let mut page = RowPage::default();
        page.open([1, 5, 2, 0, 0x01, 0x82].into(), 2).unwrap();
        assert_eq!(RowSet::new(page).place_of(5, 130), Err(Malformed));
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 40, ..crate::seeded() })]

        #[test]
        fn it_finds_what_a_search_of_the_keys_does(
            rows in btree_map(0..12u128, btree_set(tail(), 1..400), 1..8),
            others in vec((0..13u128, tail()), 300),
        ) {
            let mut encoder = RowEncoder::default();
            let mut keys = Vec::new();
            for (&head, tails) in &rows {
                encoder.push(head, &Vec::from_iter(tails.clone()));
                keys.extend(tails.iter().map(|&tail| (head, tail)));
            }
            let mut page = RowPage::default();
            page.open(encoder.finish_inflated(), keys.len()).unwrap();
            let set = RowSet::new(page);
            for &(head, near) in others.iter().chain(&keys) {
                for tail in [near.wrapping_sub(1), near, near.wrapping_add(1)] {
                    prop_assert_eq!(set.place_of(head, tail), Ok(keys.binary_search(&(head, tail)).ok()));
                }
            }
        }
    }
}
