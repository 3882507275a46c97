//! What the finished tasks of a plan have left: in memory, or in the work folder.
//!
//! An output is whole or absent. One on disk that fails its checks counts as absent, which makes
//! its task due again.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Instant;

use plytree_storage::{self as storage, Range};

use super::sample::Threshold;
use super::table::Receipt;
use super::{Context, Plan, TableCheck, Task, TaskKind};
use crate::job::{Error, Result, WorkFolder, work_record};
use crate::sort::{MemoryQuota, Run, RunSummary, RunWriter, Spill};

const LONG_ROW: &str = "long-row";
const MAX_KEPT_OPEN: usize = 256;

pub(super) struct Outputs<'a> {
    context: Context<'a>,
    plan: &'a Plan,
    work: Option<&'a WorkFolder>,
    check: TableCheck,
    children: Vec<OnceLock<Run>>,
    gathered: Vec<OnceLock<Run>>,
    candidates: Vec<OnceLock<Run>>,
    threshold: OnceLock<Threshold>,
    receipts: Vec<OnceLock<Receipt>>,
    /// Whether a store task has met a row that it could not hold.
    is_row_too_long: AtomicBool,
    /// The time that went into the outputs that were found on disk.
    earlier_seconds: Mutex<f64>,
    /// What runs that are not durable may take, and the files of those that no task is spilling to.
    quota: MemoryQuota,
    spills: Mutex<Vec<Spill>>,
}

impl<'a> Outputs<'a> {
    pub(super) fn new(
        context: Context<'a>,
        plan: &'a Plan,
        work: Option<&'a WorkFolder>,
        check: TableCheck,
    ) -> Self {
        fn slots<T>(count: usize) -> Vec<OnceLock<T>> {
            (0..count).map(|_| OnceLock::new()).collect()
        }
        Outputs {
            context,
            plan,
            work,
            check,
            children: slots(plan.task_count(TaskKind::Expand)),
            gathered: slots(plan.task_count(TaskKind::Gather)),
            candidates: slots(plan.task_count(TaskKind::Candidates)),
            threshold: OnceLock::new(),
            receipts: slots(plan.bucket_ranges.len()),
            is_row_too_long: AtomicBool::new(false),
            earlier_seconds: Mutex::default(),
            quota: MemoryQuota::new(plan.memory(context.memory_plan).run_bytes),
            spills: Mutex::default(),
        }
    }

    /// Whether `task` is done: by this process, or by another that left its output on disk.
    pub(super) fn load_if_done(&self, task: Task) -> bool {
        self.load(task, Run::open)
    }

    /// Whether all that `task` reads is there. A few runs are kept open, to spare opening them twice.
    pub(super) fn load_inputs(&self, task: Task) -> bool {
        let inputs = self.plan.inputs(task);
        let open = if inputs.len() <= MAX_KEPT_OPEN { Run::open_to_read } else { Run::open };
        inputs.into_iter().all(|input| self.load(input, open))
    }

    fn load(&self, task: Task, open: fn(&Path) -> storage::Result<Run>) -> bool {
        match task.kind {
            TaskKind::Expand | TaskKind::Gather | TaskKind::Candidates => {
                self.take_up(self.run_slot(task), |work| {
                    let run = self.run_paths(work, task).find_map(|path| open(&path).ok())?;
                    Some((run.summary().seconds, run))
                })
            }
            TaskKind::Threshold => self.take_up(&self.threshold, |work| {
                Some((0.0, work_record::read(&self.threshold_path(work))?))
            }),
            TaskKind::Store(_) => self.take_up(&self.receipts[task.number], |work| {
                let receipt = Receipt::read(work, self.plan, task.number, self.check)?;
                Some((receipt.seconds, receipt))
            }),
        }
    }

    /// Fills an empty `slot` with the output that `find` finds on disk, and counts the seconds that
    /// come with it. Returns whether the slot is full.
    fn take_up<T>(
        &self,
        slot: &OnceLock<T>,
        find: impl FnOnce(&WorkFolder) -> Option<(f64, T)>,
    ) -> bool {
        if slot.get().is_none()
            && let Some((seconds, output)) = self.durable_work().and_then(find)
        {
            *self.earlier_seconds.lock().unwrap_or_else(PoisonError::into_inner) += seconds;
            slot.get_or_init(|| output);
        }
        slot.get().is_some()
    }

    /// Keeps the run that `fill` writes for `task`. That returns how many edges it followed.
    pub(super) fn write_run(
        &self,
        task: Task,
        fill: impl FnOnce(&mut RunWriter) -> Result<u64>,
    ) -> Result<()> {
        let Context { monitor, scratch, .. } = self.context;
        let began = Instant::now();
        let idle_spills = || self.spills.lock().unwrap_or_else(PoisonError::into_inner);
        let mut spill = idle_spills().pop().unwrap_or_else(|| Spill::new(scratch));
        let mut writer =
            match self.durable_work().and_then(|work| self.run_paths(work, task).next()) {
                Some(path) => RunWriter::durable(&path, monitor)?,
                None => RunWriter::transient(&self.quota, &mut spill, monitor),
            };
        if self.plan.remade_ranges.is_some() {
            writer.keep_only(&self.plan.bucket_ranges);
        }
        let edges = fill(&mut writer)?;
        let run =
            writer.finish(RunSummary { edges, seconds: self.context.share_of_time(began) })?;
        self.run_slot(task).get_or_init(|| run);
        idle_spills().push(spill);
        Ok(())
    }

    pub(super) fn keep_threshold(&self, threshold: Threshold) -> Result<()> {
        if let Some(work) = self.durable_work() {
            work_record::write(&self.threshold_path(work), &threshold)?;
        }
        self.threshold.get_or_init(|| threshold);
        Ok(())
    }

    pub(super) fn keep_receipt(&self, receipt: Receipt) -> Result<()> {
        if let Some(work) = self.durable_work() {
            receipt.write(work, self.plan)?;
        }
        self.receipts[receipt.task].get_or_init(|| receipt);
        Ok(())
    }

    pub(super) fn keep_row_too_long(&self) -> Result<()> {
        self.is_row_too_long.store(true, Relaxed);
        let note = |work: &WorkFolder| work_record::write(&work.file(self.plan.id, LONG_ROW), &());
        Ok(self.durable_work().map_or(Ok(()), note)?)
    }

    /// Whether a task of this process has met such a row.
    pub(super) fn is_row_too_long(&self) -> bool {
        self.is_row_too_long.load(Relaxed)
    }

    /// Whether a task of any process has.
    pub(super) fn load_row_too_long(&self) -> bool {
        let is_noted = |work: &WorkFolder| work.file(self.plan.id, LONG_ROW).exists();
        self.is_row_too_long() || self.durable_work().is_some_and(is_noted)
    }

    /// Lets later runs spill to new files, so that the present ones go when their runs do.
    pub(super) fn end_spills(&mut self) {
        self.spills = Mutex::default();
    }

    /// Frees the memory and the spill files of the children, which no task will read again.
    pub(super) fn release_children(&mut self) {
        self.children
            .iter_mut()
            .chain(&mut self.gathered)
            .filter_map(OnceLock::get_mut)
            .for_each(Run::release);
    }

    /// The runs of the finished expand tasks.
    pub(super) fn children(&self) -> Vec<&Run> {
        self.children.iter().filter_map(OnceLock::get).collect()
    }

    /// The runs that a task reads, once it is due.
    pub(super) fn runs_for(&self, task: Task) -> Vec<&Run> {
        let inputs =
            self.plan.inputs(task).into_iter().filter(|input| input.kind != TaskKind::Threshold);
        inputs.map(|input| self.run_slot(input).get().expect("the task is due")).collect()
    }

    /// The runs of the finished candidates tasks.
    pub(super) fn candidates(&self) -> Vec<&Run> {
        self.candidates.iter().filter_map(OnceLock::get).collect()
    }

    pub(super) fn threshold(&self) -> Option<&Threshold> {
        self.threshold.get()
    }

    /// The ranges of the finished store tasks, each with its file.
    pub(super) fn tables(&self) -> Vec<(Range, PathBuf)> {
        self.receipts
            .iter()
            .filter_map(|receipt| receipt.get()?.table(self.work(), self.plan))
            .collect()
    }

    pub(super) fn stored_nodes(&self) -> u64 {
        self.receipts.iter().filter_map(OnceLock::get).map(Receipt::nodes).sum()
    }

    pub(super) fn earlier_seconds(&self) -> f64 {
        *self.earlier_seconds.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Where tables go.
    pub(super) fn work(&self) -> &'a WorkFolder {
        self.work.expect("a replay runs no store task")
    }

    /// Where all outputs go, if a later job is to find them.
    fn durable_work(&self) -> Option<&'a WorkFolder> {
        self.work.filter(|_| self.plan.is_durable)
    }

    fn run_slot(&self, task: Task) -> &OnceLock<Run> {
        let runs = match task.kind {
            TaskKind::Expand => &self.children,
            TaskKind::Gather => &self.gathered,
            _ => &self.candidates,
        };
        &runs[task.number]
    }

    /// Where the run of a task may lie. A new one goes to the first.
    fn run_paths(&self, work: &WorkFolder, task: Task) -> impl Iterator<Item = PathBuf> + use<> {
        work.scratch_files(self.plan.id, &format!("run-{}-{}", task.kind, task.number)).into_iter()
    }

    fn threshold_path(&self, work: &WorkFolder) -> PathBuf {
        work.file(self.plan.id, "threshold")
    }
}

/// The run of `plan` that `error` is about, if that is damaged or its folder was wiped. Once the
/// file is removed, its task is due again.
pub(crate) fn damaged_run<'a>(error: &'a Error, plan: &Plan) -> Option<&'a Path> {
    let path = match error {
        Error::Storage(storage::Error::Damaged { path, .. }) => path,
        Error::Storage(storage::Error::Io { path, cause, .. })
            if cause.kind() == ErrorKind::NotFound =>
        {
            path
        }
        _ => return None,
    };
    path.file_name()?.to_str()?.contains(&format!("{:016x}-run-", plan.id)).then_some(path)
}
