//! Says which tasks of a plan are due, and runs them.

use std::path::PathBuf;

use plytree_storage::{LevelFacts, Range, RangeWriter, RowWriter};

use super::expand::expand;
use super::merge::merge;
use super::outputs::Outputs;
use super::rows::{self, RowGame};
use super::sample;
use super::table::{NodeCount, Table};
use super::task::NewNodes;
use super::{Buffers, Context, Method, Plan, TableCheck, Task, TaskKind};
use crate::job::{Error, Phase, Result, SampleHash, WorkFolder};
use crate::sort::{self, Records, Run, SequenceWriter};

/// What a plan needs next.
pub(crate) enum Due {
    /// At least one task, all of one kind. They may run in any order, and at once.
    Tasks(Vec<Task>),
    /// It cannot make the level: see [`Plan::fallback`].
    NewPlan,
    /// Nothing: [`LevelBuilder::finish`] gives the level.
    Nothing,
}

/// What follows one kind of task.
#[derive(PartialEq, Eq)]
enum After {
    Kind(TaskKind),
    CutoffTooLow,
    Finished,
}

/// A level that is ready to commit. With no range, it has no node.
pub(crate) struct FinishedLevel {
    /// Its `seconds` are those of the tasks that other jobs ran.
    pub(crate) facts: LevelFacts,
    /// In key order, each with the file that holds it.
    pub(crate) ranges: Vec<(Range, PathBuf)>,
}

/// One plan, and what its tasks have left so far.
pub(crate) struct LevelBuilder<'a> {
    context: Context<'a>,
    plan: &'a Plan,
    outputs: Outputs<'a>,
    nodes: NodeCount,
}

impl<'a> LevelBuilder<'a> {
    /// A builder whose tables go to `work`. If the plan is durable all other outputs do too, and
    /// those that are there already count as done.
    pub(crate) fn new(
        context: Context<'a>,
        plan: &'a Plan,
        work: &'a WorkFolder,
        check: TableCheck,
    ) -> Self {
        Self::with_outputs(context, plan, Outputs::new(context, plan, Some(work), check))
    }

    /// A builder that leaves no file, and so cannot run [`TaskKind::Store`]. Once those tasks are
    /// due, [`LevelBuilder::new_nodes`] gives what they would store.
    fn for_replay(context: Context<'a>, plan: &'a Plan) -> Self {
        Self::with_outputs(context, plan, Outputs::new(context, plan, None, TableCheck::Hash))
    }

    fn with_outputs(context: Context<'a>, plan: &'a Plan, outputs: Outputs<'a>) -> Self {
        let nodes = NodeCount::new(context.store.nodes(), context.monitor.max_nodes);
        LevelBuilder { context, plan, outputs, nodes }
    }

    /// The unfinished tasks of the first kind that has any. It fails if the tables so far pass the
    /// job's budget of nodes.
    pub(crate) fn due(&mut self) -> Result<Due> {
        if self.outputs.load_row_too_long() {
            return Ok(Due::NewPlan);
        }
        let mut kind = TaskKind::Expand;
        loop {
            let tasks = self.unfinished(kind)?;
            if let TaskKind::Store(_) = kind {
                self.nodes.reset_to(self.outputs.stored_nodes())?;
            }
            if !tasks.is_empty() {
                self.outputs.end_spills();
                return Ok(Due::Tasks(tasks));
            }
            if kind == TaskKind::Candidates {
                self.outputs.release_children();
            }
            match self.after(kind) {
                After::Kind(next) => kind = next,
                After::CutoffTooLow => return Ok(Due::NewPlan),
                After::Finished => return Ok(Due::Nothing),
            }
        }
    }

    /// Whether a task that [`LevelBuilder::due`] once listed has its inputs, and is not done. It looks
    /// at no other task, of which a cluster may have thousands.
    pub(crate) fn is_due(&self, task: Task) -> bool {
        task.number < self.plan.task_count(task.kind)
            && !self.outputs.load_if_done(task)
            && self.outputs.load_inputs(task)
    }

    fn unfinished(&self, kind: TaskKind) -> Result<Vec<Task>> {
        // On all threads, because checking a table means reading it.
        let Context { pool, monitor, .. } = self.context;
        let tasks =
            pool.map(&mut vec![(); pool.count()], self.plan.task_count(kind), |(), number| {
                let task = Task { kind, number };
                monitor
                    .check_cancelled()
                    .map(|()| (!self.outputs.load_if_done(task)).then_some(task))
            })?;
        Ok(tasks.into_iter().flatten().collect())
    }

    /// What follows once all tasks of `kind` are done.
    fn after(&self, kind: TaskKind) -> After {
        let width = self.context.sampling().map_or(u64::MAX, |sampling| sampling.width);
        let has_cutoff = self.plan.cutoff.is_some();
        match kind {
            TaskKind::Expand => After::Kind(TaskKind::Gather),
            TaskKind::Gather if has_cutoff || records(&self.outputs.children()) > width => {
                After::Kind(TaskKind::Candidates)
            }
            TaskKind::Gather => After::Kind(TaskKind::Store(NewNodes::Merged)),
            TaskKind::Candidates if records(&self.outputs.candidates()) > width => {
                After::Kind(TaskKind::Threshold)
            }
            TaskKind::Candidates if has_cutoff => After::CutoffTooLow,
            TaskKind::Candidates => After::Kind(TaskKind::Store(NewNodes::Candidates)),
            TaskKind::Threshold => After::Kind(TaskKind::Store(NewNodes::Sample)),
            TaskKind::Store(_) => After::Finished,
        }
    }

    /// Runs a task that is due, on the calling thread, and keeps its output.
    pub(crate) fn run<const W: usize>(&self, task: Task, buffers: &mut Buffers<W>) -> Result<()> {
        let LevelBuilder { context, plan, outputs, .. } = self;
        buffers.use_for(plan, context.memory_plan);
        let row_game = plan.row_game(context.rules)?;
        match task.kind {
            TaskKind::Expand => outputs.write_run(task, |run| match row_game {
                Some(game) => {
                    rows::expand(*context, game, plan, task.number, &mut buffers.rows, run)
                }
                None => expand(*context, plan, task.number, buffers, run),
            }),
            TaskKind::Gather => outputs.write_run(task, |run| {
                let Context { memory_plan, monitor, .. } = *context;
                let buckets = plan.gathered_buckets(task.number);
                let all_buckets = plan.floors.len() / W;
                sort::gather(
                    &outputs.runs_for(task),
                    buckets,
                    all_buckets,
                    memory_plan,
                    monitor,
                    run,
                )
                .map(|()| 0)
            }),
            TaskKind::Candidates => outputs.write_run(task, |run| {
                let mut candidates = SequenceWriter::new(run);
                let children = outputs.runs_for(task);
                merge(*context, plan, task.number, &children, buffers, |new| {
                    candidates.append(new)
                })?;
                // It has followed no edge.
                candidates.finish().map(|()| 0)
            }),
            TaskKind::Threshold => outputs.keep_threshold(sample::threshold::<W>(
                *context,
                plan,
                &outputs.candidates(),
            )?),
            TaskKind::Store(_) if outputs.is_row_too_long() => Ok(()),
            TaskKind::Store(_) => {
                let mut table = Table::new(*context, plan, outputs.work(), task.number);
                let range = match row_game {
                    Some(game) => self.store_rows(game, task, buffers, &mut table),
                    None => self.store_nodes(task, buffers, &mut table),
                };
                match range {
                    Err(Error::RowTooLong) => outputs.keep_row_too_long(),
                    range => outputs.keep_receipt(table.finish(range?)?),
                }
            }
        }
    }

    fn store_nodes<const W: usize>(
        &self,
        task: Task,
        buffers: &mut Buffers<W>,
        table: &mut Table,
    ) -> Result<Option<Range>> {
        /// Nodes are written in slices, so that the file never runs far ahead of its claim on disk.
        const SLICE_NODES: usize = 8192;
        let mut writer =
            RangeWriter::new(table.path(), self.plan.depth, self.plan.range_number(task.number), W);
        self.new_nodes(task, buffers, |new| {
            self.nodes.add(new.len() as u64)?;
            for (keys, parents) in
                new.keys.chunks(SLICE_NODES).zip(new.payloads.chunks(SLICE_NODES))
            {
                writer.append(keys.as_flattened(), parents)?;
                table.grow_to(writer.size())?;
            }
            Ok(())
        })?;
        Ok(writer.finish()?)
    }

    fn store_rows<const W: usize>(
        &self,
        game: RowGame,
        task: Task,
        buffers: &mut Buffers<W>,
        table: &mut Table,
    ) -> Result<Option<Range>> {
        /// Nodes are counted in batches, since all threads share the count.
        const COUNT_NODES: u64 = 8192;
        let LevelBuilder { context, plan, outputs, nodes } = self;
        let mut writer =
            RowWriter::new(table.path(), plan.depth, plan.range_number(task.number), game.shape);
        let mut uncounted = 0;
        rows::merge(
            *context,
            game,
            plan,
            task.number,
            &outputs.runs_for(task),
            &mut buffers.rows,
            &mut |row| {
                uncounted += row.tails.len() as u64;
                if uncounted >= COUNT_NODES {
                    nodes.add(std::mem::take(&mut uncounted))?;
                }
                writer.append(row.head, row.tails, row.moves, row.choices)?;
                table.grow_to(writer.size())
            },
        )?;
        nodes.add(uncounted)?;
        Ok(writer.finish()?)
    }

    /// Runs what [`LevelBuilder::due`] gave on the job's threads, and reports their progress.
    pub(crate) fn run_all<const W: usize>(
        &self,
        tasks: &[Task],
        buffers: &mut [Buffers<W>],
    ) -> Result<()> {
        self.begin_progress(tasks)?;
        // The highest heads, with kings, have the shortest rows and so the slowest tasks. Those go
        // first, so that the threads finish together.
        let mut tasks = tasks.to_vec();
        if self.plan.method == Method::Rows {
            tasks.reverse();
        }
        let run = |buffers: &mut _, place: usize| self.run(tasks[place], buffers);
        self.context.pool.map(buffers, tasks.len(), run).map(drop)
    }

    /// Starts the phase of `tasks`, with the others of their kind counted as done.
    pub(crate) fn begin_progress(&self, tasks: &[Task]) -> Result<()> {
        let kind = tasks[0].kind;
        let candidates = self.outputs.candidates();
        let (phase, total) = match kind {
            TaskKind::Expand => (Phase::Expand, self.context.parents_of(self.plan.depth).nodes()),
            // It reads the candidates twice.
            TaskKind::Threshold => (Phase::Sample, 2 * records(&candidates)),
            TaskKind::Store(NewNodes::Candidates | NewNodes::Sample) => {
                (Phase::Sample, records(&candidates))
            }
            TaskKind::Gather => (Phase::Gather, records(&self.outputs.children())),
            _ => (Phase::Merge, records(&self.outputs.children())),
        };
        let count = self.plan.task_count(kind);
        let done = total / count as u64 * (count - tasks.len()) as u64;
        self.context.monitor.begin(self.plan.depth, phase, done, total)
    }

    /// Gives `visit` the nodes of a store task of the general path, in key order, each with its parent's rank.
    pub(crate) fn new_nodes<const W: usize>(
        &self,
        task: Task,
        buffers: &mut Buffers<W>,
        mut visit: impl FnMut(&mut Records<W>) -> Result<()>,
    ) -> Result<()> {
        let LevelBuilder { context, plan, outputs, .. } = self;
        let runs = outputs.runs_for(task);
        let Some(sampling) =
            context.sampling().filter(|_| task.kind != TaskKind::Store(NewNodes::Merged))
        else {
            return merge(*context, plan, task.number, &runs, buffers, visit);
        };
        let hash = SampleHash::new(sampling, plan.depth);
        sort::read_sequence(runs[0], |block| {
            context.monitor.advance(block.len() as u64)?;
            if let Some(threshold) = outputs.threshold() {
                block.retain(|key| threshold.admits(hash.of(key), key));
            }
            visit(block)
        })
    }

    /// What the level's record will say, once only store tasks are left.
    pub(crate) fn facts(&self) -> LevelFacts {
        LevelFacts {
            edges_in: self.outputs.children().iter().map(|run| run.summary().edges).sum(),
            cut: self.outputs.threshold().map(|threshold| threshold.hash),
            fingerprint: Some(self.plan.fingerprint),
            seconds: self.outputs.earlier_seconds(),
        }
    }

    /// The level, once nothing is due.
    pub(crate) fn finish(&self) -> FinishedLevel {
        FinishedLevel { facts: self.facts(), ranges: self.outputs.tables() }
    }
}

/// Works out the level of `plan` on the general path, and leaves no file. `finish` gets the store
/// tasks, whose [nodes](LevelBuilder::new_nodes) it may ask for.
pub(crate) fn replay<const W: usize, T>(
    context: Context,
    mut plan: Plan,
    buffers: &mut [Buffers<W>],
    finish: impl FnOnce(&Plan, &LevelBuilder, &[Task], &mut [Buffers<W>]) -> Result<T>,
) -> Result<T> {
    loop {
        let mut builder = LevelBuilder::for_replay(context, &plan);
        while let Due::Tasks(tasks) = builder.due()? {
            if let TaskKind::Store(_) = tasks[0].kind {
                builder.begin_progress(&tasks)?;
                return finish(&plan, &builder, &tasks, buffers);
            }
            builder.run_all(&tasks, buffers)?;
        }
        plan = plan.fallback::<W>(context)?;
    }
}

fn records(runs: &[&Run]) -> u64 {
    runs.iter().map(|run| run.records()).sum()
}
