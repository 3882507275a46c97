//! What tasks work with: a context that all share, and buffers for each thread.

use std::path::Path;
use std::time::Instant;

use plytree_engine::{Children, Rules, Workers};
use plytree_storage::{Level, Reader, Sampling, Store};

use super::duplicate_filter::DuplicateFilter;
use super::rows::RowBuffers;
use super::{KeyIndex, Method, Plan};
use crate::job::{MemoryPlan, Monitor};
use crate::sort::Sorter;

/// What every task of a job shares.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub(crate) store: &'a Store,
    pub(crate) rules: &'a dyn Rules,
    pub(crate) memory_plan: &'a MemoryPlan,
    pub(crate) pool: &'a Workers,
    pub(crate) monitor: &'a Monitor<'a>,
    /// Where runs spill.
    pub(crate) scratch: &'a Path,
    /// Covers the first levels of a deep tree, or none.
    pub(crate) index: &'a KeyIndex,
}

impl<'a> Context<'a> {
    /// The level whose children make the one at `depth`.
    pub(super) fn parents_of(&self, depth: u32) -> &'a Level {
        &self.store.levels()[depth as usize - 1]
    }

    pub(super) fn sampling(&self) -> Option<Sampling> {
        self.store.manifest().identity.sampling
    }

    /// How much of the job's wall-clock time a task that started at `began` stands for.
    pub(super) fn share_of_time(&self, began: Instant) -> f64 {
        began.elapsed().as_secs_f64() / self.memory_plan.workers as f64
    }
}

/// One thread's buffers. They last for the whole job, because page faults are slow.
pub(crate) struct Buffers<const W: usize> {
    pub(super) sorter: Sorter<W>,
    pub(super) reader: Reader,
    pub(super) children: Children,
    pub(super) filter: DuplicateFilter<W>,
    /// The places of the children that earlier levels hold.
    pub(super) known: Vec<usize>,
    pub(super) rows: RowBuffers,
    /// The method of the plans that the buffers have grown for, and whether those were durable.
    grown_for: (Method, bool),
}

impl<const W: usize> Buffers<W> {
    pub(crate) fn new(memory_plan: &MemoryPlan) -> Buffers<W> {
        Buffers {
            sorter: Sorter::new(memory_plan),
            reader: Reader::default(),
            children: Children::default(),
            filter: DuplicateFilter::default(),
            known: Vec::new(),
            rows: RowBuffers::default(),
            grown_for: (Method::General, false),
        }
    }

    /// Frees the buffers of any plan that divides memory in another way.
    pub(super) fn use_for(&mut self, plan: &Plan, memory_plan: &MemoryPlan) {
        let grown_for = (plan.method, plan.method == Method::Rows && plan.is_durable);
        if self.grown_for != grown_for {
            *self = Buffers { grown_for, ..Buffers::new(memory_plan) };
        }
    }

    pub(crate) fn for_each_thread(memory_plan: &MemoryPlan) -> Vec<Buffers<W>> {
        (0..memory_plan.workers).map(|_| Buffers::new(memory_plan)).collect()
    }
}
