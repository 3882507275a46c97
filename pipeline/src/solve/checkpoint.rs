//! Keeps the finished parts of a solve, so that the next job goes on from there.

use std::time::Instant;

use plytree_storage::files::{self, Durability};
use plytree_storage::{ColumnDraft, DraftMark};
use serde::{Deserialize, Serialize};

use super::{Counts, sum};
use crate::columns::ColumnJob;
use crate::job::{Result, WorkFolder, work_record};

const RECORD: &str = "solved";
const DRAFT: &str = "values";
/// It is saved once the work since the last time has taken as long as so many tasks of a level.
const TASKS_BETWEEN_SAVES: f64 = 3.0;

/// Which nodes are solved. It does not depend on how they were cut into parts.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Progress {
    /// Those from this id on.
    pub(super) solved_from: u64,
    /// Of the others, those below this stage.
    pub(super) next_stage: u64,
    pub(super) counts: Counts,
}

#[derive(Serialize, Deserialize)]
struct Record {
    /// Tells the tree from any other, and from itself at another depth.
    tree: String,
    progress: Progress,
    values: DraftMark,
}

pub(super) struct Checkpoint {
    /// It may also have some nodes of the part that was interrupted. Their values are final, so they
    /// do no harm when that part is solved again.
    pub(super) values: ColumnDraft,
    pub(super) progress: Progress,
    work: WorkFolder,
    tree: String,
    has_progress: bool,
    last_saved: Instant,
    seconds_between_saves: f64,
}

impl Checkpoint {
    /// What an earlier job has left, if that is sound and for this tree, and otherwise a fresh start.
    pub(super) fn open(ColumnJob { store, memory_plan, .. }: ColumnJob) -> Result<Checkpoint> {
        let work = WorkFolder::open(store.folder(), None)?;
        work.create()?;
        let manifest = store.manifest();
        let nodes = store.nodes();
        let tree = format!("{:?}", (&manifest.identity, nodes, manifest.exhausted));
        let draft_path = &work.solve_file(DRAFT);
        let earlier = match work_record::read::<Record>(&work.solve_file(RECORD)) {
            Some(record) if record.tree == tree => {
                ColumnDraft::reopen(nodes, draft_path, record.values)?
                    .map(|values| (values, record.progress))
            }
            _ => None,
        };
        let has_progress = earlier.is_some();
        let (values, progress) = match earlier {
            Some(earlier) => earlier,
            None => (
                ColumnDraft::create(nodes, draft_path)?,
                Progress { solved_from: nodes, next_stage: 0, counts: Counts::default() },
            ),
        };
        Ok(Checkpoint {
            values,
            progress,
            work,
            tree,
            has_progress,
            last_saved: Instant::now(),
            seconds_between_saves: TASKS_BETWEEN_SAVES * memory_plan.task_seconds,
        })
    }

    /// Ends a part with these `counts`, once its nodes are in `values` and `progress`.
    pub(super) fn add(&mut self, counts: Counts) -> Result<()> {
        self.progress.counts = sum([self.progress.counts, counts]);
        self.has_progress = true;
        if self.last_saved.elapsed().as_secs_f64() < self.seconds_between_saves {
            Ok(())
        } else {
            self.save()
        }
    }

    fn save(&mut self) -> Result<()> {
        let record = Record {
            tree: self.tree.clone(),
            progress: self.progress,
            values: self.values.mark()?,
        };
        files::replace(
            &self.work.solve_file(RECORD),
            &work_record::seal(&record),
            Durability::Synced,
        )?;
        self.last_saved = Instant::now();
        Ok(())
    }

    /// Ends a job that has not stored its values.
    pub(super) fn leave(mut self) -> Result<()> {
        if self.has_progress { self.save() } else { self.remove() }
    }

    pub(super) fn remove(self) -> Result<()> {
        drop(self.values);
        Ok(self.work.clear_solve()?)
    }
}
