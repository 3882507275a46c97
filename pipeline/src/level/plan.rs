use std::ops::Range;

use plytree_engine::Children;
use plytree_storage::{Level, Reader, files};
use serde::{Deserialize, Serialize};

use super::Context;
use crate::Result;
use crate::fingerprint::fingerprint;
use crate::key::{self, Key};
use crate::resources::Shares;
use crate::sort::{Buckets, Records, Scatter};

const SAMPLES_PER_BUCKET: usize = 32;
/// Some seconds of merging.
const MAX_MERGE_RECORDS: u64 = 64 << 20;
/// A level that takes longer keeps its finished tasks on disk.
const REDO_SECONDS: f64 = 15.0;

/// How many more positions than the width a cutoff aims to let through.
const CUTOFF_MARGIN: f64 = 1.3;

/// A level's work, cut into tasks that can run in any order, and more than once.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Plan {
    /// Tells this plan's files from any other's.
    pub(crate) id: u64,
    /// The level that it makes.
    pub(crate) depth: u32,
    /// Of the moves that it was made with.
    pub(crate) fingerprint: u64,
    /// Whether a later job can take up its finished tasks.
    pub(crate) is_lasting: bool,
    /// About the memory that its runs would take.
    run_bytes: u64,
    /// In a sampled tree, children that hash above this are not likely to be kept, and are
    /// dropped before they are sorted.
    pub(crate) cutoff: Option<u64>,
    floors: Vec<u64>,
    /// The pages of parents in each expand task.
    pub(crate) expansions: Vec<Range<u64>>,
    /// The buckets in each merge task.
    pub(crate) merges: Vec<Range<usize>>,
}

impl Plan {
    /// Plans the level at `depth`, from a sample of the level before.
    pub(crate) fn new<const W: usize>(context: &Context, depth: u32) -> Result<Plan> {
        let (levels, shares) = (&context.store.levels()[..depth as usize], context.shares);
        let parents = &levels[levels.len() - 1];
        let (mut sample, edges) = sample::<W>(context, parents)?;
        // About the same share of the edges is new as in the level before.
        let (facts, growth) = (parents.facts(), edges as f64 / parents.facts().edges_in as f64);
        let passing = facts
            .cut
            .map(|cut| cut as f64 / u64::MAX as f64 / growth * CUTOFF_MARGIN)
            .filter(|&share| share < 1.0);
        let records = (edges as f64 * passing.unwrap_or(1.0)) as u64;
        let buckets = Buckets::from_sample(&mut sample, Scatter::<W>::buckets_for(records, shares));

        // The rules may be slow, and the level before shows how slow.
        let seconds = match levels {
            [.., grandparents, _] => {
                parents.facts().seconds * parents.nodes() as f64 / grandparents.nodes() as f64
            }
            _ => 0.0,
        };
        let even =
            (edges / shares.task_records).clamp(1, shares.tasks_per_worker * shares.workers as u64);
        let short = (seconds * shares.workers as f64 / shares.task_seconds) as u64;
        let merges = cut(
            buckets.len() as u64,
            even.max(short.min(records / shares.task_records)).max(records / MAX_MERGE_RECORDS),
        );
        // Packing leaves less than half of a record.
        let run_bytes = records * Records::<W>::BYTES as u64 / 2;
        Ok(Plan {
            id: files::unique_number(),
            depth,
            fingerprint: fingerprint(context.store, parents, context.rules)?,
            run_bytes,
            is_lasting: run_bytes > shares.run_bytes as u64
                || seconds > REDO_SECONDS.min(context.monitor.seconds_left() / 2.0),
            cutoff: passing.map(|share| (share * u64::MAX as f64) as u64),
            floors: buckets.words().to_vec(),
            expansions: cut(parents.pages(), even.max(short)).collect(),
            merges: merges.map(|range| range.start as usize..range.end as usize).collect(),
        })
    }

    /// The plan to fall back on when the cutoff lets no more than the width through, so that
    /// what it dropped may have been needed.
    pub(crate) fn without_cutoff(&self) -> Plan {
        Plan { id: files::unique_number(), cutoff: None, ..self.clone() }
    }

    /// The plan to fall back on when disk is short, if memory can hold what this one puts there.
    pub(super) fn in_memory(&self, shares: &Shares) -> Option<Plan> {
        let fits = self.is_lasting && self.run_bytes <= shares.run_bytes as u64;
        fits.then(|| Plan { id: files::unique_number(), is_lasting: false, ..self.clone() })
    }

    pub(crate) fn buckets<const W: usize>(&self) -> Buckets<W> {
        Buckets::from_words(&self.floors)
    }
}

/// The children of evenly spaced parents, and an estimate of the children of all. The parents are
/// fences, so no page is decoded.
fn sample<const W: usize>(context: &Context, parents: &Level) -> Result<(Vec<Key<W>>, u64)> {
    let wanted = Scatter::<W>::buckets_for(u64::MAX, context.shares) * SAMPLES_PER_BUCKET;
    let (mut reader, mut children) = (Reader::default(), Children::default());
    let mut expand_every = |stride: u64| -> Result<(Vec<Key<W>>, f64)> {
        let (mut sample, mut taken) = (Vec::new(), 0.0);
        for page in (stride / 2..parents.pages()).step_by(stride as usize) {
            context.rules.expand(reader.fence(context.store, parents, page)?, &mut children)?;
            sample.extend_from_slice(key::split(&children.keys));
            taken += 1.0;
            context.monitor.advance(0)?;
        }
        let branching = sample.len() as f64 / taken;
        Ok((sample, branching))
    };
    let (_, branching) = expand_every(parents.pages().div_ceil(64))?;
    let stride = (parents.pages() as f64 * branching.max(1.0) / wanted as f64).ceil() as u64;
    let (sample, branching) = expand_every(stride.min(parents.pages()))?;
    Ok((sample, (branching * parents.nodes() as f64) as u64))
}

/// `0..total` in at most `parts` even ranges, none empty.
fn cut(total: u64, parts: u64) -> impl Iterator<Item = Range<u64>> {
    let parts = parts.min(total);
    (0..parts).map(move |part| total * part / parts..total * (part + 1) / parts)
}
