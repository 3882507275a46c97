//! Segments: what an expand task sends to the task that merges a row.
//!
//! A segment is a packet of its length, its head as an offset from its bucket's floor, its count
//! and kind, its move, and the gaps between its tails.

use plytree_storage::Move;
use plytree_storage::codec::{Malformed, varint};

/// What the tails of a segment are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// The children that the segment's move makes.
    Children,
    /// Parents, from which the merge makes all children that land in this row. The steps of the
    /// side whose pieces are the tail all do, so one list stands for about eight.
    Parents,
}

/// A segment without its length and head.
pub(super) struct Segment<'a> {
    pub(super) kind: Kind,
    /// For [`Kind::Parents`], only the change of the head.
    pub(super) mv: Move,
    pub(super) count: usize,
    gaps: &'a [u8],
}

/// Two bytes hold the length of any segment of a piece of a row.
const LENGTH_BYTES: usize = 2;

/// Replaces `packet` with a segment of at least one of `tails`, which ascend. It leaves them changed.
#[inline(always)]
pub(super) fn write(
    head_offset: u128,
    kind: Kind,
    mv: Move,
    tails: &mut [u64],
    packet: &mut Vec<u8>,
) {
    packet.clear();
    packet.extend([0; LENGTH_BYTES]);
    varint::write_wide(head_offset, packet);
    varint::write((tails.len() as u64) << 1 | u64::from(kind == Kind::Parents), packet);
    mv.write(packet);
    let mut before = 0;
    tails.iter_mut().for_each(|tail| *tail -= std::mem::replace(&mut before, *tail));
    varint::write_all(tails, packet);
    let length = u16::try_from(packet.len() - LENGTH_BYTES).expect("a piece of a row is short");
    packet[..LENGTH_BYTES].copy_from_slice(&length.to_le_bytes());
}

/// Takes a segment off the front of `packets`. Returns its head's offset, and the bytes for
/// [`Segment::read`].
#[inline]
pub(super) fn split_off<'a>(packets: &mut &'a [u8]) -> Result<(u128, &'a [u8]), Malformed> {
    let (length, rest) = packets.split_first_chunk::<LENGTH_BYTES>().ok_or(Malformed)?;
    let (mut body, rest) =
        rest.split_at_checked(u16::from_le_bytes(*length).into()).ok_or(Malformed)?;
    *packets = rest;
    Ok((varint::read_wide(&mut body)?, body))
}

impl<'a> Segment<'a> {
    #[inline]
    pub(super) fn read(mut body: &'a [u8]) -> Result<Segment<'a>, Malformed> {
        let count_and_kind = varint::read(&mut body)?;
        let kind = if count_and_kind & 1 == 1 { Kind::Parents } else { Kind::Children };
        let mv = Move::read(&mut body)?;
        // Each tail takes a byte at least.
        let count = usize::try_from(count_and_kind >> 1)
            .ok()
            .filter(|count| (1..=body.len()).contains(count));
        Ok(Segment { kind, mv, count: count.ok_or(Malformed)?, gaps: body })
    }

    #[inline]
    pub(super) fn first_tail(&self) -> Result<u64, Malformed> {
        varint::read(&mut { self.gaps })
    }

    /// Appends its tails to `tails`.
    #[inline]
    pub(super) fn decode(&self, tails: &mut Vec<u64>) -> Result<(), Malformed> {
        let start = tails.len();
        tails.resize(start + self.count, 0);
        varint::read_sums(self.gaps, &mut tails[start..])
    }
}

#[cfg(test)]
mod tests {
    use plytree_engine::MAX_ROW_PIECE;
    use proptest::collection::btree_set;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::tests::seeded(64))]

        #[test]
        fn segments_round_trip(
            offset: u128,
            head: u128,
            tail: u64,
            kind in prop_oneof![Just(Kind::Children), Just(Kind::Parents)],
            tails in btree_set(any::<u64>(), 1..=MAX_ROW_PIECE),
        ) {
            let tails = Vec::from_iter(tails);
            let mut packet = Vec::new();
            write(offset, kind, Move { head, tail }, &mut tails.clone(), &mut packet);
            prop_assert!(split_off(&mut &packet[..packet.len() - 1]).is_err());

            let (read_offset, body) = split_off(&mut &packet[..]).unwrap();
            let segment = Segment::read(body).unwrap();
            let mut decoded = Vec::new();
            segment.decode(&mut decoded).unwrap();
            prop_assert_eq!((read_offset, segment.kind, segment.mv), (offset, kind, Move { head, tail }));
            prop_assert_eq!(segment.first_tail(), Ok(tails[0]));
            prop_assert_eq!(decoded, tails);
        }
    }
}
