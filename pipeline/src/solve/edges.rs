//! The pass that follows each edge of a part, once.

use std::collections::BTreeMap;

use plytree_engine::{Error, Rules};
use plytree_storage::{ColumnDraft, DraftReader};

use super::mail::Outbox;
use super::part::{PLACE_BITS, Part, lock};
use super::predecessors::BlockBuilder;
use super::state::{State, Verdict};
use crate::columns::{ColumnJob, Delivery, Pass, Receiver, Sender};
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
        let words = rules.key_words();
        let mut states = Vec::new();
        let mut askers = Askers::default();
        let mut counts = Vec::new();
        Box::new(move |first, parents, messages| {
            askers.choose(part.job, parents);
            let numbers = askers.places.iter().map(|&place| first + place as u64);
            messages.ask_children(rules, numbers, &askers.keys)?;
            counts.clear();
            counts.resize(askers.places.len(), 0);
            messages.children.parents.iter().for_each(|&parent| counts[parent as usize] += 1);

            let before = states.len();
            states.resize(before + parents.len() / words, State::new(Verdict::WIN_IN_ONE, 0));
            for (&place, &moves) in askers.places.iter().zip(&counts) {
                let verdict = match moves {
                    0 => final_verdict(rules, &parents[place * words..][..words])?,
                    _ => Verdict::DRAW,
                };
                states[before + place] = State::new(verdict, moves);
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

/// The parents of a batch that must ask their children. The others win at once, and no move beats that.
#[derive(Default)]
struct Askers {
    places: Vec<usize>,
    keys: Vec<u64>,
    /// A buffer, with a flag for each parent.
    wins: Vec<bool>,
}

impl Askers {
    fn choose(&mut self, job: ColumnJob, parents: &[u64]) {
        let Askers { places, keys, wins } = self;
        let words = job.rules.key_words();
        wins.clear();
        wins.resize(parents.len() / words, false);
        // A sample may lack the winning move, and then proves nothing by it.
        if !job.store.is_sampled() {
            job.rules.wins_at_once(parents, wins);
        }
        // Wins come at random, so this does not branch on them.
        places.resize(wins.len(), 0);
        let mut kept = 0;
        for (place, &wins) in wins.iter().enumerate() {
            places[kept] = place;
            kept += usize::from(!wins);
        }
        places.truncate(kept);
        // A word at a time, since a call to copy each key would take longer.
        keys.resize(kept * words, 0);
        for word in 0..words {
            for (key, &place) in keys.chunks_exact_mut(words).zip(&*places) {
                key[word] = parents[place * words + word];
            }
        }
    }
}

/// The verdict of a position that has no move.
fn final_verdict(rules: &dyn Rules, key: &[u64]) -> Result<Verdict> {
    let outcome = rules.outcome(key)?.ok_or_else(|| {
        let position = rules.position_text(key);
        Error::Rules(format!("in {position}, there is no move, but the game is not over"))
    })?;
    Ok(Verdict::at_end(outcome))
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
                        Error::Rules(format!(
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
