//! Pages of parents.
//!
//! Neighbouring nodes that the same move made have neighbouring parents, so a page is a few
//! ascending streams, shuffled together. It is cut into *stretches* that count up by one, and each
//! stretch starts near where one of the last few ended. That is smaller than zstd makes the steps,
//! in a fraction of the time. `docs/format.md` gives the bytes.
//!
//! The ranks `3 4 900 5 6` are the stretches `3 4`, `900` and `5 6`. The last is coded as "one past
//! the end of the stretch two back", which takes one byte.

use plytree_cpu::vectorised;

use super::Malformed;
use super::bits::bit_of_each_byte;
use super::limbs::PAGE_NODES;
use super::varint::{unzigzag, zigzag};

/// How many stretches back a stretch may refer.
const REACH: usize = 8;
/// The sizes, in bytes, that a code may have.
const SIZES: [usize; 4] = [1, 2, 3, 8];

/// Buffers for [`Stretches::write`].
pub(crate) struct Stretches {
    starts: [u64; PAGE_NODES],
    /// The ends of stretches before the first, which are zero, and then those of the page.
    ends: [u64; REACH + PAGE_NODES],
    codes: [u64; PAGE_NODES],
}

impl Stretches {
    pub(crate) fn new() -> Box<Stretches> {
        Box::new(Stretches { starts: [0; _], ends: [0; _], codes: [0; _] })
    }

    /// Appends a page of at least one rank, each below 2⁶⁰, to `page`.
    pub(crate) fn write(&mut self, ranks: &[u64], page: &mut Vec<u8>) {
        // So that roots cost nothing.
        if ranks.iter().all(|&rank| rank == 0) {
            return;
        }
        vectorised(
            #[inline(always)]
            || {
                let count = self.cut(ranks, page);
                let starts = &self.starts[..count];
                let codes = &mut self.codes[..count];
                codes.fill(u64::MAX);
                for back in 0..REACH {
                    let ends = &self.ends[REACH - 1 - back..];
                    for ((code, &start), &end) in codes.iter_mut().zip(starts).zip(ends) {
                        *code = (zigzag(end, start) * REACH as u64 + back as u64).min(*code);
                    }
                }
                write_codes(codes, page);
            },
        );
    }

    /// Finds the stretches, appends a bit for each rank that starts one, and returns their count.
    #[inline(always)]
    fn cut(&mut self, ranks: &[u64], page: &mut Vec<u8>) -> usize {
        let mut marks = [0; PAGE_NODES];
        marks[0] = 1;
        for ((mark, before), rank) in marks[1..].iter_mut().zip(ranks).zip(&ranks[1..]) {
            *mark = u8::from(*rank != before + 1);
        }
        let start = page.len();
        let bits = |&marks: &[u8; 8]| bit_of_each_byte(marks, 0);
        page.extend(marks.as_chunks().0[..ranks.len().div_ceil(8)].iter().map(bits));
        let mut count = 0;
        each_mark(
            &page[start..],
            #[inline(always)]
            |place| {
                self.starts[count] = ranks[place];
                self.ends[REACH - 1 + count] = place.checked_sub(1).map_or(0, |last| ranks[last]);
                count += 1;
            },
        );
        count
    }
}

/// Two bits for the size of each code, and then the codes.
#[inline(always)]
fn write_codes(codes: &[u64], page: &mut Vec<u8>) {
    let start = page.len();
    let mut end = start + codes.len().div_ceil(4);
    page.resize(end + size_of_val(codes), 0);
    let room = &mut page[..];
    for (at, codes) in (start..).zip(codes.chunks(4)) {
        let mut classes = 0;
        for (place, &code) in codes.iter().enumerate() {
            let class = ((code | 1).ilog2() as usize / 8).min(3);
            classes |= class << (2 * place);
            room[end..][..8].copy_from_slice(&code.to_le_bytes());
            end += SIZES[class];
        }
        room[at] = classes as u8;
    }
    page.truncate(end);
}

/// Replaces `ranks` with the `count` ranks of `page`.
pub(crate) fn read(page: &[u8], count: usize, ranks: &mut Vec<u64>) -> Result<(), Malformed> {
    ranks.clear();
    if page.is_empty() {
        ranks.resize(count, 0);
        return Ok(());
    }
    let (marks, rest) = page.split_at_checked(count.div_ceil(8)).ok_or(Malformed)?;
    let stretches: usize = marks.iter().map(|byte| byte.count_ones() as usize).sum();
    let (classes, codes) = rest.split_at_checked(stretches.div_ceil(4)).ok_or(Malformed)?;
    if marks.first().is_none_or(|first| first & 1 == 0) {
        return Err(Malformed);
    }
    // First each rank's step from the one before, with room for marks past the last.
    ranks.resize(8 * marks.len(), 1);
    let mut ends = [0; REACH];
    let mut stretch = 0;
    let mut at = 0;
    // The first rank of the stretch before, and its place.
    let mut start = 1u64;
    let mut start_place = 0;
    each_mark(
        marks,
        #[inline(always)]
        |place| {
            let end = start.wrapping_add((place - start_place) as u64).wrapping_sub(1);
            ends[(stretch + REACH - 1) % REACH] = end;
            let size = SIZES[usize::from(classes[stretch / 4]) >> (stretch % 4 * 2) & 3];
            let code = word_at(codes, at) & u64::MAX >> (64 - 8 * size);
            let back = code as usize % REACH;
            start = unzigzag(ends[(stretch + REACH - 1 - back) % REACH], code / REACH as u64);
            ranks[place] = start.wrapping_sub(end);
            start_place = place;
            stretch += 1;
            at += size;
        },
    );
    ranks.truncate(count);
    ranks.iter_mut().fold(0, |before, rank| {
        *rank = rank.wrapping_add(before);
        *rank
    });
    if at == codes.len() && start_place < count { Ok(()) } else { Err(Malformed) }
}

#[inline(always)]
fn each_mark(marks: &[u8], mut visit: impl FnMut(usize)) {
    for at in (0..marks.len()).step_by(8) {
        let mut word = word_at(marks, at);
        while word != 0 {
            visit(8 * at + word.trailing_zeros() as usize);
            word &= word - 1;
        }
    }
}

/// Bytes past the end are zero.
#[inline(always)]
fn word_at(bytes: &[u8], at: usize) -> u64 {
    let rest = bytes.get(at..).unwrap_or_default();
    match rest.first_chunk() {
        Some(word) => u64::from_le_bytes(*word),
        None => rest.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    fn page_of(ranks: &[u64]) -> Vec<u8> {
        let mut page = Vec::new();
        Stretches::new().write(ranks, &mut page);
        page
    }

    #[test]
    fn the_format_is_fixed() {
        assert_eq!(page_of(&[3, 4, 900, 5, 6]), [0b01101, 0b00_01_00, 48, 0x00, 0x38, 17]);
        assert_eq!(page_of(&[0; 5]), []);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn ranks_round_trip(stretches in vec((any::<u64>(), 5..64u32, 1..4u64), 1..700)) {
            let ranks = stretches.iter().flat_map(|(bits, shift, len)| bits >> shift..(bits >> shift) + len);
            let ranks = Vec::from_iter(ranks.take(PAGE_NODES));
            let page = page_of(&ranks);
            let mut decoded = Vec::new();
            read(&page, ranks.len(), &mut decoded).unwrap();
            prop_assert_eq!(&decoded, &ranks);
            if let Some((_, cut)) = page.split_last() { prop_assert_eq!(read(cut, ranks.len(), &mut decoded), Err(Malformed)); }
        }
    }
}
