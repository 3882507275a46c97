//! Scoring a tree's leaves.
//!
//! The scores so far are committed every half minute, and whenever the job ends, so it resumes by passing
//! over the leaves that have one.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use plytree_engine::Rules;
use plytree_engine::play::{PlayerSpec, Scorer, SearchSettings};
use plytree_storage::{ColumnDraft, ColumnType, Writer};

use super::Annotated;
use super::leaves::each_leaf;
use crate::columns::{ColumnJob, users_column, write_columns};
use crate::job::{Control, Error, MemoryPlan, Phase, Resources, Result};
use crate::tree::{Cell, Column, SCORE, StoredColumn};

const COMMIT_INTERVAL: Duration = Duration::from_secs(30);
/// A commit writes the whole column, so a large one waits until scoring has had so many times as long.
const SCORING_PER_COMMIT: u32 = 10;
const BATCH_LEAVES: usize = 1 << 15;

/// Who scores the leaves, and how hard it tries.
#[derive(Clone)]
#[non_exhaustive]
pub struct Scoring<'a> {
    /// Alpha-beta, or an outside engine. One is started for each thread, unless it has an address.
    pub player: PlayerSpec,
    /// The limits for each leaf. The threads and the memory are the job's to give.
    pub search: SearchSettings<'a>,
    /// How long an outside engine may take beyond its time.
    pub engine_timeout: Duration,
}

impl Scoring<'_> {
    /// A second for each leaf, and half a minute more for an engine to answer.
    pub fn new(player: PlayerSpec) -> Self {
        Scoring {
            player,
            search: SearchSettings::default(),
            engine_timeout: Duration::from_secs(30),
        }
    }
}

/// Gives each leaf of the tree at `path` that has no `score` yet its score for the side to move. A leaf
/// is a node with no stored child.
///
/// If it stops or fails, the scores so far are kept. A crash loses about half a minute of them.
pub fn score(
    path: &Path,
    rules: &Arc<dyn Rules>,
    scoring: &Scoring,
    resources: &Resources,
    control: Control,
) -> Result<Annotated> {
    scoring.search.check()?;
    write_columns(path, &**rules, resources, control, |job, writer| {
        let stored = StoredColumn::find(job.store, SCORE)?;
        let kind = stored.map_or(ColumnType::Integer, |stored| stored.kind);
        if kind == ColumnType::Boolean {
            return Err(Error::Input(
                "the column score holds booleans, and so takes no scores".into(),
            ));
        }
        // Finding the leaves and searching them share the workers' memory.
        let MemoryPlan { scatter_bytes, section_bytes, sort_bytes, .. } = *job.memory_plan;
        let memory_plan = &MemoryPlan {
            scatter_bytes: scatter_bytes / 2,
            section_bytes: section_bytes / 2,
            sort_bytes: sort_bytes / 2,
            ..*job.memory_plan
        };
        let job = ColumnJob { memory_plan, ..job };
        let mut search = scoring.search.clone();
        search.threads = Some(1);
        search.memory = Some(memory_plan.worker_bytes() as u64);
        let threads = if scoring.player.can_be_many() { job.pool.count() } else { 1 };
        let scorers = (0..threads)
            .map(|_| Scorer::start(scoring.player.clone(), rules, scoring.engine_timeout));
        let scorers = scorers.collect::<Result<_, _>>()?;

        let scores = &job.draft_from(stored, kind)?;
        let next_commit = Instant::now() + COMMIT_INTERVAL;
        let mut session = Session {
            job,
            writer,
            scorers,
            search,
            scores,
            kind,
            next_commit,
            scored: 0,
            committed: 0,
        };
        let ended = session.score_leaves();
        session.commit().and(ended)?;
        Ok(Annotated {
            columns: vec![Column { name: SCORE.into(), kind }],
            nodes: session.scored,
            ..Annotated::default()
        })
    })
}

struct Session<'a> {
    job: ColumnJob<'a>,
    writer: &'a mut Writer,
    scorers: Vec<Scorer>,
    search: SearchSettings<'a>,
    scores: &'a ColumnDraft,
    kind: ColumnType,
    next_commit: Instant,
    /// How many leaves this job has scored, and how many of those the tree has.
    scored: u64,
    committed: u64,
}

impl Session<'_> {
    fn score_leaves(&mut self) -> Result<()> {
        let mut known = self.scores.reader();
        let mut ids = Vec::new();
        let mut keys = Vec::new();
        each_leaf(self.job, |id, key| {
            if known.get(id)? == 0 {
                ids.push(id);
                keys.extend_from_slice(key);
            }
            if ids.len() == BATCH_LEAVES {
                self.score_batch(&ids, &keys)?;
                ids.clear();
                keys.clear();
            }
            Ok(())
        })?;
        self.score_batch(&ids, &keys)
    }

    /// Scores the leaves that have `ids` and `keys`, and commits whenever that is due.
    fn score_batch(&mut self, ids: &[u64], keys: &[u64]) -> Result<()> {
        let ColumnJob { store, monitor, .. } = self.job;
        let Some(level) = ids.first().and_then(|&id| store.level_of(id)) else { return Ok(()) };
        // The rest of an unexpanded level is all leaves. Elsewhere only this batch is known.
        let ahead =
            if self.job.is_expanded(level) { ids.len() as u64 } else { level.ids().end - ids[0] };
        monitor.begin(level.depth(), Phase::Score, self.scored, self.scored + ahead)?;
        let next = AtomicUsize::new(0);
        while next.load(Relaxed) < ids.len() {
            let (mut found, ended) = self.search_until_due(keys, &next);
            found.sort_unstable();
            let mut writer = self.scores.writer();
            for &(place, score) in &found {
                writer
                    .set(ids[place], Cell::Integer(score.into()).widened_to(self.kind).encode())?;
            }
            writer.flush()?;
            self.scored += found.len() as u64;
            ended?;
            if Instant::now() >= self.next_commit {
                self.commit()?;
            }
        }
        Ok(())
    }

    /// Searches `keys` from the `next` on, until a commit is due. Returns the place and the score of each
    /// that was finished, and any failure.
    fn search_until_due(
        &mut self,
        keys: &[u64],
        next: &AtomicUsize,
    ) -> (Vec<(usize, i32)>, Result<()>) {
        let Session {
            job: ColumnJob { store, pool, monitor, .. },
            scorers,
            search,
            next_commit,
            ..
        } = self;
        let has_failed = AtomicBool::new(false);
        let mut workers = Vec::from_iter(scorers.iter_mut().map(|scorer| (scorer, Vec::new())));
        let threads = workers.len();
        let work = |(scorer, found): &mut (&mut Scorer, Vec<(usize, i32)>)| -> Result<()> {
            while !has_failed.load(Relaxed) {
                let place = next.fetch_add(1, Relaxed);
                let Some(key) = keys.chunks_exact(store.key_words()).nth(place) else { break };
                let score = scorer.score(key, search, monitor.cancel_flag());
                // A search that was cut short has no true score, and Ctrl-C also ends an outside engine.
                monitor.advance(1)?;
                found.push((place, score?));
                if Instant::now() >= *next_commit {
                    break;
                }
            }
            Ok(())
        };
        let ended = pool.map(&mut workers, threads, |worker, _| {
            work(worker).inspect_err(|_| has_failed.store(true, Relaxed))
        });
        (workers.into_iter().flat_map(|(_, found)| found).collect(), ended.map(drop))
    }

    fn commit(&mut self) -> Result<()> {
        let began = Instant::now();
        if self.committed < self.scored {
            // A commit that has failed must not be tried again by this writer.
            self.committed = self.scored;
            self.writer.commit_columns(&[(users_column(SCORE, self.kind), self.scores)])?;
        }
        self.next_commit =
            Instant::now() + COMMIT_INTERVAL.max(began.elapsed() * SCORING_PER_COMMIT);
        Ok(())
    }
}
