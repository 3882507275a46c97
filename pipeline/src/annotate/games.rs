//! Counting the games that reach each position, and their results.
//!
//! The games' positions go through the external sort, so the tree is read once however many there are.

use std::path::Path;
use std::sync::Arc;

use plytree_engine::{Rules, Side};
use plytree_storage::key::{self, Key};
use plytree_storage::{ColumnType, Level, Number, Reader, Store};

use super::Annotated;
use crate::columns::{ColumnJob, Join, Updates, users_column, write_columns};
use crate::job::{Control, GameFiles, MemoryPlan, Phase, Resources, Result, Visited, with_width};
use crate::sort::{Buckets, MemoryQuota, RunSummary, RunWriter, Scatter, Sorter, Spill};
use crate::tree::{Cell, Column, WINS};

const COLUMNS: [&str; 4] = ["games", WINS[0], "draws", WINS[1]];

/// Counts, for each position of the tree at `path`, the games of `files` that reach it, and stores that
/// as the columns `games`, `first_wins`, `draws` and `second_wins`, in place of any earlier counts.
///
/// A game counts once in a position, and one with no result only in `games`. The first side is the one
/// that moves in the game's usual start. A node that no game reaches has no values.
pub fn games(
    path: &Path,
    rules: &Arc<dyn Rules>,
    files: &GameFiles,
    resources: &Resources,
    control: Control,
) -> Result<Annotated> {
    write_columns(path, &**rules, resources, control, |job, writer| {
        let updates = Updates::new(job, COLUMNS.len())?;
        let mut report =
            with_width!(rules.key_words(), W => count_games::<W>(job, rules, files, &updates))?;
        let drafts = COLUMNS.iter().map(|_| job.draft()).collect::<Result<Vec<_>>>()?;
        let encode = |_, count: Number| Some(Cell::Integer(count as i64).encode());
        report.nodes = updates.apply(job, &drafts, |a, b| a + b, encode)?;
        let specs = COLUMNS.map(|name| users_column(name, ColumnType::Integer));
        writer.commit_columns(&Vec::from_iter(specs.into_iter().zip(&drafts)))?;
        report.columns =
            COLUMNS.map(|name| Column { name: name.into(), kind: ColumnType::Integer }).into();
        Ok(report)
    })
}

/// Adds the counts of each node to `updates`, and reports on the games.
fn count_games<const W: usize>(
    job: ColumnJob,
    rules: &Arc<dyn Rules>,
    files: &GameFiles,
    updates: &Updates,
) -> Result<Annotated> {
    let ColumnJob { store, pool, monitor, scratch, .. } = job;
    // A bucket is joined with every level, so it should span a page or two of each.
    let bucket_records = job.memory_plan.bucket_records.max(2048 * store.levels().len() as u64);
    let memory_plan = &MemoryPlan { bucket_records, ..*job.memory_plan };
    let buckets = &tree_buckets::<W>(store, Scatter::<W>::buckets_for(store.nodes(), memory_plan))?;
    let quota = MemoryQuota::new(memory_plan.run_bytes);
    let mut spills = Vec::from_iter((0..pool.count()).map(|_| Spill::new(scratch)));
    let mut dealers = Vec::from_iter(spills.iter_mut().map(|spill| {
        let mut scatter = Scatter::new(memory_plan);
        scatter.begin(buckets);
        Dealer {
            scatter,
            run: RunWriter::transient(&quota, spill, monitor),
            positions: Vec::new(),
            games: 0,
            plies: 0,
        }
    }));
    let first_side = rules.to_move(&rules.start());
    let skipped = files.read(rules, pool, monitor, &mut dealers, |dealer, game| {
        dealer.deal(job.rules, game, first_side, buckets)
    })?;

    let mut report = Annotated { skipped, ..Annotated::default() };
    let mut runs = Vec::new();
    for Dealer { mut scatter, mut run, games, plies, .. } in dealers {
        report.games += games;
        report.plies += plies;
        scatter.end(&mut run)?;
        runs.push(run.finish(RunSummary::default())?);
    }
    let runs = Vec::from_iter(&runs);
    monitor.begin(0, Phase::Merge, 0, runs.iter().map(|run| run.records()).sum())?;
    let mut sorters = Vec::from_iter(
        (0..pool.count()).map(|_| (Sorter::<W>::keeping_duplicates(memory_plan), Join::default())),
    );
    pool.map(&mut sorters, buckets.len(), |(sorter, join), bucket| {
        let mut writer = updates.writer();
        sorter.drain(&runs, bucket..bucket + 1, scratch, monitor, &mut |sorted| {
            join.deliver_everywhere(job, sorted, |delivery| {
                delivery.nodes().try_for_each(|(id, _, results)| writer.push(id, &tally(results)))
            })
        })?;
        writer.finish()
    })?;
    Ok(report)
}

/// What `results` add to each of [`COLUMNS`].
fn tally(results: &[u64]) -> [Number; COLUMNS.len()] {
    let mut counts = [0; COLUMNS.len()];
    results.iter().for_each(|&column| counts[column as usize] += 1);
    counts[0] = results.len() as Number;
    counts
}

/// At most `count` buckets, with about equal shares of the tree's keys.
fn tree_buckets<const W: usize>(store: &Store, count: usize) -> Result<Buckets<W>> {
    const SAMPLES_PER_BUCKET: u64 = 32;
    let landmarks: u64 = store.levels().iter().map(Level::landmarks).sum();
    let stride = landmarks.div_ceil(count as u64 * SAMPLES_PER_BUCKET) as usize;
    let all = store
        .levels()
        .iter()
        .flat_map(|level| (0..level.landmarks()).map(move |number| (level, number)));
    let mut reader = Reader::default();
    let mut sample = Vec::new();
    for (level, number) in all.step_by(stride) {
        sample.extend_from_slice(key::split(reader.level(store, level).landmark(number)?));
    }
    Ok(Buckets::from_sample(&mut sample, count))
}

/// Deals one thread's games into buckets. With each position goes the place in [`COLUMNS`] of its game's
/// result, or 0.
struct Dealer<'a, const W: usize> {
    scatter: Scatter<W>,
    run: RunWriter<'a>,
    positions: Vec<Key<W>>,
    games: u64,
    plies: u64,
}

impl<const W: usize> Dealer<'_, W> {
    fn deal(
        &mut self,
        rules: &dyn Rules,
        game: &Visited,
        first_side: Side,
        buckets: &Buckets<W>,
    ) -> Result<()> {
        let column = game.result.as_ref().map_or(0, |result| match result.winner {
            Some(winner) if winner == first_side => 1,
            None => 2,
            Some(_) => 3,
        });
        key::split(&game.keys).clone_into(&mut self.positions);
        self.games += 1;
        self.plies += (self.positions.len() - game.set_ups.len()) as u64;
        if rules.is_folded() {
            return self.deal_folded(rules, column, buckets);
        }
        self.positions.sort_unstable();
        self.positions.dedup();
        self.scatter.add(buckets, &self.positions, std::iter::repeat(column), &mut self.run)
    }

    /// Where a node has the colours exchanged, so has the winner.
    fn deal_folded(&mut self, rules: &dyn Rules, column: u64, buckets: &Buckets<W>) -> Result<()> {
        let mut records = Vec::new();
        for position in &self.positions {
            let mut key = *position;
            rules.fold(&mut key)?;
            let is_exchanged = rules.to_move(&key) != rules.to_move(position);
            records.push((key, if is_exchanged && column % 2 == 1 { 4 - column } else { column }));
        }
        records.sort_by_key(|&(key, _)| key);
        records.dedup_by_key(|(key, _)| *key);
        let (keys, columns): (Vec<_>, Vec<_>) = records.into_iter().unzip();
        self.scatter.add(buckets, &keys, columns.into_iter(), &mut self.run)
    }
}
