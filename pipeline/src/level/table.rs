//! What a store task writes: a table of new nodes, and a receipt that describes it.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use plytree_storage::files::Draft;
use plytree_storage::{self as storage, IoContext, Range};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::{Context, Plan};
use crate::job::{Result, Stop, WorkFolder, work_record};

/// How a table that another process left is checked before it counts as done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TableCheck {
    /// By reading it all.
    Hash,
    /// By its size alone, since one process could not read all that a cluster writes.
    Size,
}

/// The file that a store task is writing, and the disk that it has claimed for it.
pub(super) struct Table<'a> {
    context: Context<'a>,
    plan: &'a Plan,
    work: &'a WorkFolder,
    task: usize,
    began: Instant,
    draft: Draft,
    claimed: u64,
}

impl<'a> Table<'a> {
    pub(super) fn new(
        context: Context<'a>,
        plan: &'a Plan,
        work: &'a WorkFolder,
        task: usize,
    ) -> Self {
        let draft = Draft::beside(&table_path(work, plan, task, 0));
        Table { context, plan, work, task, began: Instant::now(), draft, claimed: 0 }
    }

    /// Where to write.
    pub(super) fn path(&self) -> &Path {
        self.draft.path()
    }

    /// Claims disk for a file of `size`. It claims in steps, because each asks the system for room.
    #[inline]
    pub(super) fn grow_to(&mut self, size: u64) -> Result<()> {
        const STEP_BYTES: u64 = 32 << 10;
        if size > self.claimed {
            let Context { store, monitor, .. } = self.context;
            monitor.disk.claim(size + STEP_BYTES - self.claimed, store.folder().path())?;
            self.claimed = size + STEP_BYTES;
        }
        Ok(())
    }

    /// Gives the file its name, if it holds a `range`.
    pub(super) fn finish(self, range: Option<Range>) -> Result<Receipt> {
        let Table { context, plan, work, task, began, draft, claimed } = self;
        context
            .monitor
            .disk
            .release(claimed.saturating_sub(range.as_ref().map_or(0, Range::bytes)));
        let mut table = None;
        if let Some(range) = range {
            let hash = if plan.is_durable { hash_of(draft.path())? } else { 0 };
            draft.publish(&table_path(work, plan, task, hash))?;
            table = Some((range, hash));
        }
        Ok(Receipt { task, table, seconds: context.share_of_time(began) })
    }
}

/// Says that a store task is done, and what it wrote.
#[derive(Serialize, Deserialize)]
pub(super) struct Receipt {
    pub(super) task: usize,
    /// The range, and a hash of its table, unless no node was new.
    table: Option<(Range, u64)>,
    pub(super) seconds: f64,
}

impl Receipt {
    /// The receipt of a task, if it and its table are on disk and sound.
    pub(super) fn read(
        work: &WorkFolder,
        plan: &Plan,
        task: usize,
        check: TableCheck,
    ) -> Option<Receipt> {
        let receipt: Receipt = work_record::read(&receipt_path(work, plan, task))?;
        let is_sound = |(range, hash): &(Range, u64)| {
            let path = table_path(work, plan, task, *hash);
            match check {
                TableCheck::Hash => hash_of(&path).is_ok_and(|found| found == *hash),
                TableCheck::Size => path.metadata().is_ok_and(|file| file.len() == range.bytes()),
            }
        };
        (receipt.task == task && receipt.table.as_ref().is_none_or(is_sound)).then_some(receipt)
    }

    pub(super) fn write(&self, work: &WorkFolder, plan: &Plan) -> Result<()> {
        Ok(work_record::write(&receipt_path(work, plan, self.task), self)?)
    }

    pub(super) fn nodes(&self) -> u64 {
        self.table.as_ref().map_or(0, |(range, _)| range.nodes())
    }

    /// Its range and the file that holds it, unless no node was new.
    pub(super) fn table(&self, work: &WorkFolder, plan: &Plan) -> Option<(Range, PathBuf)> {
        let (range, hash) = self.table.as_ref()?;
        Some((range.clone(), table_path(work, plan, self.task, *hash)))
    }
}

/// Holds a level that is being stored to the job's budget of nodes.
pub(super) struct NodeCount {
    /// How many the budget leaves for this level.
    room: u64,
    new: AtomicU64,
}

impl NodeCount {
    pub(super) fn new(stored: u64, max_nodes: u64) -> NodeCount {
        NodeCount { room: max_nodes.saturating_sub(stored), new: AtomicU64::new(0) }
    }

    pub(super) fn reset_to(&self, nodes: u64) -> Result<(), Stop> {
        self.new.store(0, Relaxed);
        self.add(nodes)
    }

    pub(super) fn add(&self, nodes: u64) -> Result<(), Stop> {
        if self.new.fetch_add(nodes, Relaxed) + nodes > self.room {
            Err(Stop::Nodes)
        } else {
            Ok(())
        }
    }
}

/// RocksDB stamps each table, so two attempts at a task differ. The hash keeps them apart.
fn table_path(work: &WorkFolder, plan: &Plan, task: usize, hash: u64) -> PathBuf {
    work.file(plan.id, &format!("table-{task}-{hash:016x}"))
}

fn receipt_path(work: &WorkFolder, plan: &Plan, task: usize) -> PathBuf {
    work.file(plan.id, &format!("receipt-{task}"))
}

fn hash_of(path: &Path) -> storage::Result<u64> {
    let mut file = File::open(path).context("open", path)?;
    let mut hash = Xxh3::new();
    let mut buffer = vec![0; 256 << 10];
    loop {
        match file.read(&mut buffer).context("read", path)? {
            0 => return Ok(hash.digest()),
            count => hash.update(&buffer[..count]),
        }
    }
}
