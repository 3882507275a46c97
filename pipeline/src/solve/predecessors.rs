//! The edges within a part, by their targets.

use std::ops::RangeInclusive;

use plytree_storage::key::count_near;

use super::mail::Outbox;
use super::part::{PLACE_BITS, Part};
use super::shelf::Shelved;
use super::state::Verdict;
use crate::job::Result;

const WORD: usize = size_of::<u64>();

/// The edges into some nodes of one segment.
pub(super) struct Block {
    offsets: RangeInclusive<u32>,
    /// Each node's offset in its segment's ids, and where its sources end. A node may come twice.
    targets: Shelved<[u32; 2]>,
    /// [Addresses](Outbox::post) of [`address_bytes`] each, and then a word's worth of padding.
    sources: Shelved<u8>,
}

/// As few as the highest address of the part needs.
fn address_bytes(part: &Part) -> usize {
    (part.segments.len().ilog2() + 1 + PLACE_BITS + 1).div_ceil(8) as usize
}

#[derive(Default)]
pub(super) struct BlockBuilder {
    targets: Vec<[u32; 2]>,
    sources: Vec<u8>,
}

impl BlockBuilder {
    /// Adds the edges into the node at `offset`, which is not below the last.
    #[inline]
    pub(super) fn add(&mut self, part: &Part, offset: u32, addresses: impl Iterator<Item = u64>) {
        let unused = WORD - address_bytes(part);
        for address in addresses {
            self.sources.extend_from_slice(&address.to_le_bytes());
            self.sources.truncate(self.sources.len() - unused);
        }
        self.targets.push([offset, self.sources.len() as u32]);
    }

    /// It must have a target.
    pub(super) fn finish(mut self, part: &Part) -> Result<Block> {
        self.sources.extend([0; WORD]);
        Ok(Block {
            offsets: self.targets[0][0]..=self.targets[self.targets.len() - 1][0],
            targets: part.shelf.put(&self.targets)?,
            sources: part.shelf.put(&self.sources)?,
        })
    }
}

impl Block {
    /// Passes on the `news` that is of its targets. Each is a node's offset, in order, and its verdict.
    pub(super) fn pass_on(
        &self,
        part: &Part,
        news: &[(u32, Verdict)],
        outbox: &mut Outbox,
    ) -> Result<()> {
        let news = &news[news.partition_point(|(offset, _)| offset < self.offsets.start())..];
        let news = &news[..news.partition_point(|(offset, _)| offset <= self.offsets.end())];
        if news.is_empty() {
            return Ok(());
        }
        let (targets, sources) = (part.shelf.read(&self.targets)?, part.shelf.read(&self.sources)?);
        let width = address_bytes(part);
        let address_at = |start: usize| {
            bytemuck::pod_read_unaligned::<u64>(&sources[start..start + WORD]).to_le()
                & (u64::MAX >> (8 * (WORD - width)))
        };
        let mut first = 0;
        for &(offset, verdict) in news {
            first += count_near(&targets[first..], |&[target, _]| target < offset);
            let own = targets[first..].iter().take_while(|&&[target, _]| target == offset);
            if let Some(&[_, end]) = own.last() {
                let start = first.checked_sub(1).map_or(0, |before| targets[before][1]);
                outbox
                    .post(verdict, (start as usize..end as usize).step_by(width).map(address_at))?;
            }
        }
        Ok(())
    }
}
