//! Runs a plan's tasks up to the point where a level's nodes can be read off in key order.

use std::time::Instant;

use plytree_storage::files::{self, Durability};

use super::sample::{Lottery, Ticket};
use super::{Attempt, Context, Duty, Plan, Step, Task, WorkFolder, Worker};
use crate::sort::{Allowance, Note, Records, Run, RunWriter, Spill, Tape};
use crate::{Phase, Result};

/// The nodes of a level, one merge task's at a time.
pub(crate) struct NewNodes<'a, const W: usize> {
    pub(crate) step: Step<'a, W>,
    /// The edges that leave the level before.
    pub(crate) edges: u64,
    /// The time that earlier jobs spent on the runs that this one took up.
    pub(crate) earlier_seconds: f64,
    source: Source<W>,
}

enum Source<const W: usize> {
    /// All that is new in these runs of children.
    Children(Vec<Run>),
    /// A tape of new positions for each merge task, as far as the last ticket if there is one.
    Candidates(Vec<Run>, Option<(Lottery, Ticket<W>)>),
}

impl<'a, const W: usize> NewNodes<'a, W> {
    /// Runs are kept in `work`, and taken up from there, if it is given.
    pub(crate) fn prepare(
        context: Context<'a>,
        plan: &'a Plan,
        (work, duty): (Option<&WorkFolder>, Duty),
        workers: &mut [Worker<W>],
    ) -> Result<Attempt<Self>> {
        let step = Step::new(context, plan);
        let allowance = Allowance::new(context.shares.run_bytes);
        let mut maker =
            RunMaker { context, plan, work, duty, workers, allowance, earlier_seconds: 0.0 };
        let sizes = Vec::from_iter((0..plan.expansions.len()).map(|task| step.parents_of(task)));
        let (runs, due) = maker
            .make(Phase::Expand, &sizes, |worker, task, run| step.expand(worker, task, run))?;
        if let Some(end) = duty.end(Phase::Expand, due) {
            return Ok(end);
        }
        let (edges, children) = (runs.iter().map(|run| run.note().met).sum(), records(&runs));

        let source = match context.store.manifest().identity.sampling {
            Some(sampling) if children > sampling.width || plan.cutoff.is_some() => {
                let sizes = vec![children / plan.merges.len() as u64; plan.merges.len()];
                let (tapes, due) = maker.make(Phase::Merge, &sizes, |worker, task, run| {
                    let mut tape = Tape::new(run);
                    step.merge(worker, task, &runs, |new| tape.append(new))?;
                    tape.finish().map(|()| 0)
                })?;
                if let Some(end) = duty.end(Phase::Merge, due) {
                    return Ok(end);
                }
                let (lottery, candidates) = (Lottery::new(sampling, plan.depth), records(&tapes));
                if candidates > sampling.width {
                    let Some(last) = maker.draw(lottery, &tapes, sampling.width)? else {
                        return Ok(Attempt::Due(vec![Task { phase: Phase::Sample, number: 0 }]));
                    };
                    Source::Candidates(tapes, Some((lottery, last)))
                } else if plan.cutoff.is_some() {
                    return Ok(Attempt::TooFew);
                } else {
                    Source::Candidates(tapes, None)
                }
            }
            _ => Source::Children(runs),
        };
        Ok(Attempt::Ready(NewNodes { step, edges, earlier_seconds: maker.earlier_seconds, source }))
    }

    /// If positions are dropped, the hash of the last that is kept.
    pub(crate) fn cut(&self) -> Option<u64> {
        match self.source {
            Source::Candidates(_, Some((_, (hash, _)))) => Some(hash),
            _ => None,
        }
    }

    /// Announces the reading, of which `done` tasks need not be done again.
    pub(crate) fn begin(&self, done: usize) -> Result<()> {
        let (phase, total) = match &self.source {
            Source::Children(runs) => (Phase::Merge, records(runs)),
            Source::Candidates(tapes, _) => (Phase::Sample, records(tapes)),
        };
        let Step { context, plan, .. } = self.step;
        context.monitor.begin(
            plan.depth,
            phase,
            total / plan.merges.len() as u64 * done as u64,
            total,
        )
    }

    /// Gives `visit` the nodes of a merge task, in key order, each with its first parent.
    pub(crate) fn read(
        &self,
        worker: &mut Worker<W>,
        task: usize,
        mut visit: impl FnMut(&mut Records<W>) -> Result<()>,
    ) -> Result<()> {
        match &self.source {
            Source::Children(runs) => self.step.merge(worker, task, runs, visit),
            Source::Candidates(tapes, last) => Tape::play(&tapes[task], |block| {
                self.step.context.monitor.advance(block.len() as u64)?;
                if let Some((lottery, last)) = last {
                    block.retain(|key| (lottery.hash(key), *key) <= *last);
                }
                visit(block)
            }),
        }
    }
}

fn records(runs: &[Run]) -> u64 {
    runs.iter().map(Run::records).sum()
}

/// Runs the phases whose tasks each make a run.
struct RunMaker<'a, const W: usize> {
    context: Context<'a>,
    plan: &'a Plan,
    work: Option<&'a WorkFolder>,
    duty: Duty,
    workers: &'a mut [Worker<W>],
    allowance: Allowance,
    earlier_seconds: f64,
}

impl<const W: usize> RunMaker<'_, W> {
    /// One run for each of `sizes`: the one on disk, or else what `fill` makes. That returns how
    /// many records it met. The tasks that are left to others are returned too.
    fn make(
        &mut self,
        phase: Phase,
        sizes: &[u64],
        fill: impl Fn(&mut Worker<W>, usize, &mut RunWriter) -> Result<u64> + Sync,
    ) -> Result<(Vec<Run>, Vec<usize>)> {
        let Context { pool, monitor, scratch, .. } = self.context;
        let (plan, work) = (self.plan, self.work);
        let paths = |task| work.into_iter().flat_map(move |work| work.run_paths(plan, phase, task));
        // A task has no use for the other runs of its own phase, of which there may be thousands.
        let is_needed = |number| !matches!(self.duty, Duty::One(own) if own.phase == phase && own.number != number);
        let open =
            |task| paths(task).filter(|_| is_needed(task)).find_map(|path| Run::open(&path).ok());
        let mut runs = Vec::from_iter((0..sizes.len()).map(open));
        let earlier_seconds: f64 = runs.iter().flatten().map(|run| run.note().seconds).sum();
        let mut due = Vec::from_iter((0..sizes.len()).filter(|&task| runs[task].is_none()));
        let tasks = self.duty.take(phase, &mut due);
        let (total, left) =
            (sizes.iter().sum::<u64>(), tasks.iter().map(|&task| sizes[task]).sum::<u64>());
        monitor.begin(self.plan.depth, phase, total - left, total)?;

        let targets = Vec::from_iter(tasks.iter().map(|&task| paths(task).next()));
        let mut states =
            Vec::from_iter(self.workers.iter_mut().map(|worker| (worker, Spill::new(scratch))));
        let made = pool.map(&mut states, tasks.len(), |(worker, spill), place| {
            let began = Instant::now();
            let mut run = match &targets[place] {
                Some(path) => RunWriter::lasting(path, monitor)?,
                None => RunWriter::passing(&self.allowance, spill, monitor),
            };
            let met = fill(worker, tasks[place], &mut run)?;
            run.keep(Note { met, seconds: self.context.share_of_time(began) })
        })?;
        tasks.into_iter().zip(made).for_each(|(task, run)| runs[task] = Some(run));
        self.earlier_seconds += earlier_seconds;
        Ok((runs.into_iter().flatten().collect(), due))
    }

    /// The last ticket that is kept, unless it is another process's to find.
    fn draw(&self, lottery: Lottery, tapes: &[Run], width: u64) -> Result<Option<Ticket<W>>> {
        let path = self.work.map(|work| work.file(self.plan.id, "draw"));
        let kept = path
            .as_ref()
            .and_then(|path| files::read_record::<(u64, Vec<u64>)>(path).ok().flatten());
        let kept = kept.and_then(|(hash, key)| Some((hash, key.try_into().ok()?)));
        if kept.is_some() || self.duty.take(Phase::Sample, &mut vec![0]).is_empty() {
            return Ok(kept);
        }
        self.context.monitor.begin(self.plan.depth, Phase::Sample, 0, 2 * records(tapes))?;
        let (hash, key) = lottery.last_winner(
            self.context,
            tapes,
            width,
            self.plan.cutoff.unwrap_or(u64::MAX),
        )?;
        path.iter().try_for_each(|path| {
            files::write_record(path, &(hash, key.as_slice()), Durability::Rebuildable)
        })?;
        Ok(Some((hash, key)))
    }
}
