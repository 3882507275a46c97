//! The pass that follows each edge of a part, once.

use std::collections::BTreeMap;

use plytree_engine::Error::Rules;
use plytree_storage::{ColumnDraft, DraftReader};

use super::mail::Outbox;
use super::part::{PLACE_BITS, Part, lock};
use super::predecessors::BlockBuilder;
use super::state::{State, Verdict};
use crate::columns::{Delivery, Pass, Receiver, Sender};
use crate::job::Result;

pub(super) struct EdgePass<'a> {
    pub(super) part: &'a Part<'a>,
    /// It has a number for each node that is solved.
    pub(super) values: &'a ColumnDraft,
}

impl Pass for EdgePass<'_> {
    /// As it asks their children, it gives the parents their first states.
    fn sender(&self) -> Sender<'_> {
        let part = self.part;
        let rules = part.job.rules;
        let mut states = Vec::new();
        let mut counts = Vec::new();
        Box::new(move |first, parents, messages| {
            messages.ask_children(rules, first, parents)?;
            let keys = parents.chunks_exact(rules.key_words());
            counts.clear();
            counts.resize(keys.len(), 0);
            messages.children.parents.iter().for_each(|&parent| counts[parent as usize] += 1);
            for (key, &moves) in keys.zip(&counts) {
                let verdict = if moves > 0 {
                    Verdict::DRAW
                } else {
                    Verdict::at_end(rules.outcome(key)?.ok_or_else(|| {
                        let position = rules.position_text(key);
                        Rules(format!("in {position}, there is no move, but the game is not over"))
                    })?)
                };
                states.push(State::new(verdict, moves));
            }
            let segment = &part.segments[(first >> PLACE_BITS) as usize];
            if states.len() == segment.nodes {
                lock(&segment.work).states = part.shelf.put(&states)?;
                states.clear();
            }
            Ok(())
        })
    }

    fn receiver(&self) -> Box<dyn Receiver + '_> {
        Box::new(Children {
            part: self.part,
            values: self.values.reader(),
            outbox: Outbox::new(self.part),
            blocks: BTreeMap::new(),
            kept_edges: 0,
        })
    }
}

/// Answers for the children that are solved, and keeps the edges into the others.
struct Children<'a> {
    part: &'a Part<'a>,
    values: DraftReader<'a>,
    outbox: Outbox<'a>,
    /// By segment.
    blocks: BTreeMap<usize, BlockBuilder>,
    kept_edges: usize,
}

impl Children<'_> {
    fn shelve_blocks(&mut self) -> Result<()> {
        self.kept_edges = 0;
        for (segment, block) in std::mem::take(&mut self.blocks) {
            let block = block.finish(self.part)?;
            lock(&self.part.segments[segment].work).predecessors.push(block);
        }
        Ok(())
    }
}

impl Receiver for Children<'_> {
    fn receive(&mut self, delivery: &Delivery) -> Result<()> {
        let part = self.part;
        let rules = part.job.rules;
        // The ids of the last segment that kept an edge, and its block.
        let mut open: Option<(&std::ops::Range<u64>, &mut BlockBuilder)> = None;
        for (id, key, words) in delivery.nodes() {
            let verdict = Verdict::of_number(self.values.get(id)?);
            // A move that draws just stays open.
            if verdict == Some(Verdict::DRAW) {
                continue;
            }
            let side = rules.to_move(key) as u64;
            let addresses = words.iter().map(|word| word ^ side);
            if let Some(verdict) = verdict {
                self.outbox.post(verdict, addresses)?;
                continue;
            }
            let (ids, block) = match open {
                Some((ids, block)) if ids.contains(&id) => (ids, block),
                _ => {
                    let segment = part.segment_of(id).ok_or_else(|| {
                        let position = rules.position_text(key);
                        Rules(format!(
                            "a move leads back to {position}, and the rules say that none can"
                        ))
                    })?;
                    (&part.segments[segment].ids, self.blocks.entry(segment).or_default())
                }
            };
            block.add(part, (id - ids.start) as u32, addresses);
            self.kept_edges += words.len();
            open = Some((ids, block));
        }
        if self.kept_edges * size_of::<u64>() < part.limits.buffer_bytes {
            Ok(())
        } else {
            self.shelve_blocks()
        }
    }

    fn miss(&mut self, words: &[u64]) -> Result<()> {
        self.outbox.post(Verdict::UNKNOWN, words.iter().copied())
    }

    fn finish(&mut self) -> Result<()> {
        self.shelve_blocks().and_then(|()| self.outbox.flush())
    }
}
