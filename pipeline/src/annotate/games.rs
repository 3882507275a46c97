//! Counting the games that reach each position, and their results.

use std::path::Path;
use std::sync::Arc;

use plytree_engine::{Rules, Side};
use plytree_storage::{ColumnType, Number};

use super::Annotated;
use crate::columns::{ColumnJob, KeyBatch, Updates, users_column, write_columns};
use crate::job::{Control, GameFiles, Resources, Result, Visited};
use crate::tree::{Cell, Column};

const COLUMNS: [&str; 4] = ["games", "first_wins", "draws", "second_wins"];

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
        let first_side = rules.to_move(&rules.start());
        let mut counters =
            Vec::from_iter((0..job.pool.count()).map(|_| Counter::new(job, &updates, first_side)));
        let skipped = files.read(rules, job.pool, job.monitor, &mut counters, Counter::add)?;
        let mut report = Annotated { skipped, ..Annotated::default() };
        for counter in &counters {
            report.games += counter.games;
            report.plies += counter.plies;
        }
        job.each_task(counters.len(), |counter| counters[counter].count_batch())?;
        drop(counters);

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

/// One thread's batch of whole games.
struct Counter<'a> {
    job: ColumnJob<'a>,
    updates: &'a Updates,
    first_side: Side,
    /// A key's label is its game's number, above two bits for the column that counts its result.
    keys: KeyBatch,
    games: u64,
    plies: u64,
}

impl<'a> Counter<'a> {
    fn new(job: ColumnJob<'a>, updates: &'a Updates, first_side: Side) -> Self {
        Counter { job, updates, first_side, keys: KeyBatch::new(job, 0), games: 0, plies: 0 }
    }

    fn add(&mut self, game: &Visited) -> Result<()> {
        let positions = game.keys.len() / self.job.store.key_words();
        if self.keys.len() + positions > self.keys.capacity() {
            self.count_batch()?;
            self.keys.clear();
        }
        let column = game.result.as_ref().map_or(0, |result| match result.winner {
            Some(winner) if winner == self.first_side => 1,
            None => 2,
            Some(_) => 3,
        });
        self.keys.push(&game.keys, self.games << 2 | column);
        self.games += 1;
        self.plies += (positions - game.set_ups.len()) as u64;
        Ok(())
    }

    fn count_batch(&self) -> Result<()> {
        let mut writer = self.updates.writer();
        self.keys.find_nodes(self.job, &mut |id, labels| {
            let mut counts = [0; COLUMNS.len()];
            labels.chunk_by(u64::eq).for_each(|visits| counts[visits[0] as usize % 4] += 1);
            counts[0] = counts.iter().sum();
            writer.push(id, &counts)
        })?;
        writer.finish()
    }
}
