//! A tree that keeps only the positions of some files.
//!
//! It is the usual tree of a game in which no other position exists: any legal move between two of them
//! is an edge, whether or not a game played it. Its levels are small and many, and nearly all of their
//! children are dropped. So it is not made by sorting, but by an [`Explorer`] that looks each child up in a
//! [`position_set`].

mod carry;
mod explorer;
mod position_set;

use std::path::Path;

pub(crate) use explorer::Explorer;
use plytree_engine::{Recurrence, Workers};
use plytree_storage::{Dedup, Folder, Identity, Manifest, Store, Writer};

use super::growing_tree::GrowingTree;
use crate::columns::ColumnJob;
use crate::job::{Depth, Error, GameFiles, Job, MemoryPlan, Monitor, Result, check_rules};
use crate::tree::Stats;

/// Makes, resumes or deepens the tree. One that was made from other positions is replaced, and its user's
/// columns are carried over.
pub(super) fn generate(
    job: &Job,
    files: &GameFiles,
    out: &Path,
    memory_plan: &MemoryPlan,
    scratch: Option<&Path>,
    monitor: &Monitor,
) -> Result<Stats> {
    if job.dedup == Dedup::Level
        && job.depth == Depth::All
        && job.rules.recurrence() != Recurrence::Never
    {
        return Err(Error::Input("under level dedup, a game that repeats a position makes a tree with no end; give a `depth`".into()));
    }
    let pool = &Workers::new(memory_plan.workers)?;
    // The tree's folder is not made until the files are known to be good.
    let nearest_folder = std::path::absolute(out)
        .ok()
        .and_then(|out| Some(out.ancestors().find(|path| path.is_dir())?.to_owned()));
    let scratch = scratch.or(nearest_folder.as_deref()).unwrap_or(out);
    let explorer = Explorer::new(job, files, memory_plan, pool, monitor, scratch)?;
    let identity = explorer.identity()?;
    let skipped = Some(explorer.skipped);
    let folder = &Folder::new(out);
    if !Manifest::read(folder).is_ok_and(|stored| is_earlier_edition(&stored.identity, &identity)) {
        let tree = grow(job, explorer, folder, &identity, memory_plan, monitor)?;
        return Ok(Stats { skipped, ..Stats::of(tree.writer.store(), false)? });
    }

    let old = Writer::open_existing(folder, u32::MAX, memory_plan.cache_bytes / 2)?;
    check_rules(old.store(), &*job.rules)?;
    let replace = || {
        let draft = old.begin_replacement()?;
        let mut new = grow(job, explorer, &draft, &identity, memory_plan, monitor)?.writer;
        let store = &Store::open_for_queries(&draft, memory_plan.cache_bytes / 2)?;
        carry::carry_columns(
            old.store(),
            ColumnJob { store, rules: &*job.rules, memory_plan, pool, monitor, scratch },
            &mut new,
        )
    };
    // Beginning again removes what there is of the new tree.
    let dropped_file = replace().inspect_err(|_: &Error| drop(old.begin_replacement()))?;
    old.commit_replacement()?;
    Ok(Stats { dropped_file, skipped, ..Stats::of(&Store::open(folder, 0)?, false)? })
}

/// Whether `stored` is of the same job as `asked`, but for what its files held.
fn is_earlier_edition(stored: &Identity, asked: &Identity) -> bool {
    let with_new_files = Identity {
        within: asked.within,
        roots: asked.roots,
        roots_source: asked.roots_source.clone(),
        ..stored.clone()
    };
    stored.within.is_some()
        && stored.difference(asked).is_some()
        && with_new_files.difference(asked).is_none()
}

fn grow(
    job: &Job,
    mut explorer: Explorer,
    folder: &Folder,
    identity: &Identity,
    memory_plan: &MemoryPlan,
    monitor: &Monitor,
) -> Result<GrowingTree> {
    let mut tree =
        GrowingTree::open_as(job, identity, explorer.roots(), folder, memory_plan, None, monitor)?;
    monitor.disk.set(tree.writer.store().bytes()?);
    let mut deepen = || -> Result<()> {
        while !tree.is_finished(job, monitor)? {
            tree.mark_namesake()?;
            if !explorer.add_level(&mut tree.writer)? {
                tree.writer.set_exhausted()?;
            }
        }
        Ok(())
    };
    let deepened = deepen();
    tree.writer.commit_staged()?;
    deepened.map(|()| tree)
}
