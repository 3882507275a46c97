//! Segments: what an expand task sends to the task that merges a row.
//!
//! A segment is a packet of these. The fields before the gaps are read without a loop, since short
//! rows make segments of only a few tails.
//!
//! | Bytes | Field |
//! |---|---|
//! | 2 | The length of the rest |
//! | 1 + n | Its head, as an offset from its bucket's floor: a count of bytes, and those |
//! | 2 | Its count of tails, above a bit for its kind |
//! | 1 + n | Its move, as the numbers of the bits that it flips |
//! | n | The gaps between its tails, as varints |

use plytree_engine::MAX_ROW_PIECE;
use plytree_storage::Move;
use plytree_storage::codec::{Malformed, varint};

/// What the tails of a segment are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// The children that the segment's move makes.
    Children,
    /// Parents, from which the merge makes all children that land in this row. The steps of the
    /// side whose pieces are the tail all do, so one list stands for about eight.
    Unexpanded,
}

/// A segment without its length and head.
pub(super) struct Segment {
    pub(super) kind: Kind,
    /// For [`Kind::Unexpanded`], only the change of the head.
    pub(super) mv: Move,
    pub(super) tails: PackedTails,
}

/// Where a segment's tails lie in its body.
#[derive(Clone, Copy)]
pub(super) struct PackedTails {
    start: u16,
    count: u16,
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
    let head_bytes = (u128::BITS - head_offset.leading_zeros()).div_ceil(8);
    packet.push(head_bytes as u8);
    packet.extend(head_offset.to_le_bytes());
    packet.truncate(LENGTH_BYTES + 1 + head_bytes as usize);
    packet.extend(((tails.len() as u16) << 1 | u16::from(kind == Kind::Unexpanded)).to_le_bytes());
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
    let (&[low, high, head_bytes], rest) = packets.split_first_chunk().ok_or(Malformed)?;
    let length = usize::from(u16::from_le_bytes([low, high])).checked_sub(1).ok_or(Malformed)?;
    let body = rest.get(head_bytes.into()..length).filter(|_| head_bytes <= 16).ok_or(Malformed)?;
    // Sixteen bytes are read wherever there are so many, and those past the head are cleared.
    let bytes = rest
        .first_chunk()
        .copied()
        .unwrap_or_else(|| std::array::from_fn(|place| rest.get(place).copied().unwrap_or(0)));
    let head = u128::from_le_bytes(bytes) & !u128::MAX.unbounded_shl(8 * u32::from(head_bytes));
    *packets = &rest[length..];
    Ok((head, body))
}

impl Segment {
    #[inline(always)]
    pub(super) fn read(body: &[u8]) -> Result<Segment, Malformed> {
        let (count_and_kind, mut rest) = body.split_first_chunk().ok_or(Malformed)?;
        let count_and_kind = u16::from_le_bytes(*count_and_kind);
        let kind = if count_and_kind & 1 == 1 { Kind::Unexpanded } else { Kind::Children };
        let mv = Move::read(&mut rest)?;
        let tails =
            PackedTails { start: (body.len() - rest.len()) as u16, count: count_and_kind >> 1 };
        if !(1..=MAX_ROW_PIECE).contains(&tails.count.into()) {
            return Err(Malformed);
        }
        Ok(Segment { kind, mv, tails })
    }
}

impl PackedTails {
    #[inline(always)]
    pub(super) fn first(self, body: &[u8]) -> Result<u64, Malformed> {
        varint::read(&mut &body[self.start.into()..])
    }

    /// Appends them to `tails`.
    #[inline(always)]
    pub(super) fn decode(self, body: &[u8], tails: &mut Vec<u64>) -> Result<(), Malformed> {
        let start = tails.len();
        tails.resize(start + usize::from(self.count), 0);
        varint::read_sums(&body[self.start.into()..], &mut tails[start..])
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::btree_set;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::tests::seeded(64))]

        #[test]
        fn segments_round_trip(
            offset in prop_oneof![0..999u128, any::<u128>()],
            head: u128,
            tail: u64,
            kind in prop_oneof![Just(Kind::Children), Just(Kind::Unexpanded)],
            tails in btree_set(any::<u64>(), 1..=MAX_ROW_PIECE),
        ) {
            let tails = Vec::from_iter(tails);
            let mut packet = Vec::new();
            write(offset, kind, Move { head, tail }, &mut tails.clone(), &mut packet);
            prop_assert!(split_off(&mut &packet[..packet.len() - 1]).is_err());

            let (read_offset, body) = split_off(&mut &packet[..]).unwrap();
            let segment = Segment::read(body).unwrap();
            let mut decoded = Vec::new();
            segment.tails.decode(body, &mut decoded).unwrap();
            prop_assert_eq!((read_offset, segment.kind, segment.mv), (offset, kind, Move { head, tail }));
            prop_assert_eq!(segment.tails.first(body), Ok(tails[0]));
            prop_assert_eq!(decoded, tails);
        }
    }
}
