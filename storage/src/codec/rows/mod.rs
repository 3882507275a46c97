//! Pages of keys that lie in *rows*: runs of keys that share their leading bits, the *head*, and differ
//! in the rest, the *tail*.
//!
//! A head is stored once, in the page's directory. A tail is stored in two parts, each in a stream
//! of its own. Its [lowest seven bits](lows) take a byte. The bits above them, its *upper* part,
//! mostly equal those of the tail before. Where they do not, their *suffix* is stored as a *high*: the
//! bits from the highest that differs, downwards. That bit is set, since tails ascend, so a suffix
//! tells its own length:
//!
//! ```text
//! uppers   1011_0110   1011_0110   1011_1001   1100_0011
//! highs    1011_0110        none        1001    100_0011
//! ```
//!
//! Unlike a gap, a suffix does not depend on the low bits of the number before, so the same patterns
//! recur from row to row, and zstd finds them. `docs/format.md` gives the bytes.

mod encoder;
mod lows;
mod page;
mod shape;

pub(crate) use encoder::RowEncoder;
pub(crate) use page::{Cursor, Decoded, RowPage, SEEK_NODES, Sought};
pub use shape::RowShape;

/// The nodes in a page. Smaller pages spend more time and bytes on Huffman tables. Larger ones slow
/// a cold probe, which inflates a whole page for one key.
pub(crate) const PAGE_NODES: usize = 6144;
/// The most that a page inflates to: every node a row, with all its numbers at their longest.
pub(crate) const MAX_PAGE_BYTES: usize = PAGE_NODES * 40;

#[cfg(test)]
mod tests {
    use proptest::collection::{btree_map, btree_set};
    use proptest::prelude::*;

    use super::*;
    use crate::codec::Malformed;
    use crate::codec::frames::{Deflater, Inflater};

    #[test]
    fn the_format_is_fixed() {
        let mut encoder = RowEncoder::default();
        encoder.push(5, &[0b11_0011_0110, 0b11_0011_1001, 0b11_1100_0011]);
        encoder.push(300, &[0]);
        let directory = [2, 5, 3, 2, 0xa7, 2, 1, 0];
        let highs = [0b110, 0b1];
        let lows = [0b1011_0110, 0, 0b1100_0011, 127];
        assert_eq!(*encoder.finish_inflated(), [&directory[..], &highs, &lows].concat());
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn rows_round_trip(
            rows in btree_map(any::<u128>(), btree_set(prop_oneof![0..300u64, any::<u64>()], 1..40), 1..9),
        ) {
            let mut encoder = RowEncoder::default();
            rows.iter().for_each(|(&head, tails)| encoder.push(head, &Vec::from_iter(tails.clone())));
            let count = encoder.nodes();
            let mut stored = Vec::new();
            encoder.finish(&mut Deflater::default(), &mut stored);
            let streams = Inflater::default().inflate(&stored, MAX_PAGE_BYTES).unwrap().to_vec();

            let mut page = RowPage::default();
            prop_assert_eq!(page.open(streams[1..].into(), count), Err(Malformed));
            page.open(streams.into(), count).unwrap();
            prop_assert!(page.heads().iter().eq(rows.keys()));
            for (row, expected) in rows.values().enumerate() {
                let mut tails = vec![0; page.places(row).len()];
                page.decode(row, &mut tails).unwrap();
                prop_assert!(tails.iter().eq(expected));
                let mut in_steps = vec![0; tails.len()];
                let mut decoded = Decoded::default();
                for end in [tails.len() / 3, tails.len() / 2, tails.len()] {
                    page.decode_more(row, &mut decoded, &mut in_steps[..end]).unwrap();
                }
                prop_assert_eq!(in_steps, tails);
            }
        }
    }
}
