//! Pages of parents, stored as moves.
//!
//! A [`Move`] is how a node's key differs from its parent's. A page has few different ones, so it
//! lists them once, and gives each node its number in that list, or 0 for "as the node before".
//! `docs/format.md` gives the bytes.

use std::hint::select_unpredictable;
use std::ops::Range;

use foldhash::HashMap;

use super::frames::Deflater;
use super::rows::PAGE_NODES;
use super::{Malformed, varint};

/// The most that a page inflates to.
pub(crate) const MAX_PAGE_BYTES: usize = (PAGE_NODES + 1) * (Move::MAX_BYTES + 2);

/// The exclusive or of a child's key and its parent's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Move {
    /// That of their heads.
    pub head: u128,
    /// That of their tails.
    pub tail: u64,
}

impl Move {
    const MAX_BYTES: usize = 1 + 64 + 128;

    /// Appends how many bits are set, and the number of each, with the tail's counted first.
    #[inline]
    pub fn write(self, bytes: &mut Vec<u8>) {
        let start = bytes.len();
        bytes.push(0);
        for (mut word, first_bit) in
            [(self.tail, 0), (self.head as u64, 64), ((self.head >> 64) as u64, 128)]
        {
            while word != 0 {
                bytes.push(first_bit + word.trailing_zeros() as u8);
                word &= word - 1;
            }
        }
        bytes[start] = (bytes.len() - start - 1) as u8;
    }

    /// Takes a move off the front of `bytes`.
    #[inline(always)]
    pub fn read(bytes: &mut &[u8]) -> Result<Move, Malformed> {
        let count = *bytes.split_off_first().ok_or(Malformed)?;
        let mut mv = Move::default();
        for &bit in bytes.split_off(..usize::from(count)).ok_or(Malformed)? {
            let bit = u32::from(bit);
            mv.tail |= 1u64.unbounded_shl(bit);
            mv.head |= 1u128.unbounded_shl(bit.wrapping_sub(u64::BITS));
        }
        Ok(mv)
    }
}

/// Collects the moves of one page.
#[derive(Default)]
pub(crate) struct MoveEncoder {
    /// The page's moves, which count from 1, and their bytes.
    numbers: HashMap<Move, u16>,
    list: Vec<u8>,
    /// The number of each node's move.
    nodes: Vec<u16>,
    /// The numbers of the moves that were passed to `push`, or 0 for those not yet used.
    known: Vec<u16>,
    stream: Vec<u8>,
}

impl MoveEncoder {
    /// Adds a node for each of `choices`, which are places in `moves`.
    pub(crate) fn push(&mut self, moves: &[Move], choices: &[u32]) {
        let MoveEncoder { numbers, list, nodes, known, .. } = self;
        known.clear();
        known.resize(moves.len(), 0);
        nodes.extend(choices.iter().map(|&choice| {
            let number = &mut known[choice as usize];
            if *number == 0 {
                let next = numbers.len() as u16 + 1;
                let mv = moves[choice as usize];
                *number = *numbers.entry(mv).or_insert_with(|| {
                    mv.write(list);
                    next
                });
            }
            *number
        }));
    }

    /// Appends the page to `page`, and starts the next.
    pub(crate) fn finish(&mut self, deflater: &mut Deflater, page: &mut Vec<u8>) {
        let MoveEncoder { numbers, list, nodes, stream, .. } = self;
        stream.clear();
        varint::write(numbers.len() as u64, stream);
        stream.append(list);
        for plane in 0..planes(numbers.len()) {
            let byte = |number: u16| (number >> (8 * plane)) as u8;
            stream.push(byte(nodes[0]));
            let pairs = nodes.iter().zip(&nodes[1..]);
            stream.extend(
                pairs.map(|(&before, &number)| if number == before { 0 } else { byte(number) }),
            );
        }
        deflater.append_literals(stream, page);
        numbers.clear();
        nodes.clear();
    }
}

/// The bytes that a node's number takes.
fn planes(moves: usize) -> usize {
    if moves <= usize::from(u8::MAX) { 1 } else { 2 }
}

/// An inflated page.
#[derive(Default)]
pub(crate) struct MovePage {
    moves: Vec<Move>,
    /// Each node's number, as it is stored.
    numbers: Vec<u16>,
}

impl MovePage {
    /// Becomes the page of `count` nodes that inflated to `stream`.
    pub(crate) fn open(&mut self, mut stream: &[u8], count: usize) -> Result<(), Malformed> {
        self.moves.clear();
        for _ in 0..varint::read(&mut stream)? {
            self.moves.push(Move::read(&mut stream)?);
        }
        if stream.len() != count * planes(self.moves.len()) {
            return Err(Malformed);
        }
        let (lows, highs) = stream.split_at(count);
        self.numbers.clear();
        self.numbers.extend(lows.iter().map(|&low| u16::from(low)));
        self.numbers
            .iter_mut()
            .zip(highs)
            .for_each(|(number, &high)| *number |= u16::from(high) << 8);
        let greatest = self.numbers.iter().copied().fold(0, u16::max);
        let is_sound = self.numbers[0] != 0 && usize::from(greatest) <= self.moves.len();
        if is_sound { Ok(()) } else { Err(Malformed) }
    }

    /// The different moves.
    pub(crate) fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// Replaces `choices` with the place among those of the move of each node at `places`.
    pub(crate) fn decode(&self, places: Range<usize>, choices: &mut Vec<u16>) {
        let stated = self.numbers[..=places.start].iter().rfind(|&&number| number != 0);
        let mut current = *stated.expect("a page's first number is not 0");
        choices.clear();
        choices.extend(self.numbers[places].iter().map(|&number| {
            current = select_unpredictable(number == 0, current, number);
            current - 1
        }));
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::super::frames::Inflater;
    use super::*;

    fn stream_of(moves: &[Move], choices: &[u32]) -> Vec<u8> {
        let mut encoder = MoveEncoder::default();
        choices.chunks(100).for_each(|choices| encoder.push(moves, choices));
        let mut page = Vec::new();
        encoder.finish(&mut Deflater::default(), &mut page);
        Inflater::default().inflate(&page, MAX_PAGE_BYTES).unwrap().into()
    }

    #[test]
    fn the_format_is_fixed() {
        let moves =
            [Move { head: 1 << 70, tail: 0b110 }, Move::default(), Move { head: 1, tail: 0 }];
        assert_eq!(stream_of(&moves, &[2, 2, 0, 2]), [2, 1, 64, 3, 1, 2, 134, 1, 0, 2, 1]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn moves_round_trip(
            changes in vec(any::<(u128, u64)>(), 1..600),
            runs in vec((any::<prop::sample::Index>(), 1..3usize), 1..900),
            start: prop::sample::Index,
        ) {
            let moves = Vec::from_iter(changes.into_iter().map(|(head, tail)| Move { head, tail }));
            let choices = Vec::from_iter(runs.iter().flat_map(|(at, len)| vec![at.index(moves.len()) as u32; *len]));
            let mut page = MovePage::default();
            page.open(&stream_of(&moves, &choices), choices.len()).unwrap();
            let places = start.index(choices.len())..choices.len();
            let mut decoded = Vec::new();
            page.decode(places.clone(), &mut decoded);
            let expected = choices[places].iter().map(|&choice| moves[choice as usize]);
            prop_assert!(decoded.iter().map(|&choice| page.moves()[usize::from(choice)]).eq(expected));
        }
    }
}
