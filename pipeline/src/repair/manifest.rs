//! Restores the manifest of a tree that has no spare copy of it, as in format 1.
//!
//! The job says what the tree is. That is believed only once `verify` has passed the whole tree.

use std::path::Path;

use plytree_storage::{self as storage, Folder, Manifest, Mender, Store};

use super::Repaired;
use crate::job::{Error, ErrorKind, Job, MemoryPlan, Monitor, Result};
use crate::tree::View;
use crate::verify::verify_view;

pub(super) fn restore_if_lost(
    job: &Job,
    folder: &Folder,
    memory_plan: &MemoryPlan,
    scratch: &Path,
    monitor: &Monitor,
) -> Result<Repaired> {
    let mut report = Repaired::default();
    if !matches!(Manifest::read(folder), Err(storage::Error::Damaged { .. })) {
        return Ok(report);
    }
    let (_, roots) = job.roots.survey(&*job.rules, monitor)?;
    let store = Store::open_as(folder, job.identity(roots), memory_plan.cache_bytes)?;
    let verified = View::of(store, &*job.rules).and_then(|view| {
        let verdict = verify_view(&view, None, memory_plan, scratch, monitor)?;
        verdict.problems.into_iter().next().map_or(Ok(view), |problem| Err(Error::Input(problem)))
    });
    if let Err(misfit) = &verified
        && misfit.kind() == ErrorKind::Input
    {
        let advice =
            "give the game, roots, symmetry, dedup, width and seed that it was generated with";
        report.lost.push(format!(
            "plytree.manifest, since the tree does not fit this job ({misfit}); {advice}"
        ));
    } else {
        let view = verified?;
        Mender::restore_manifest(&view.store)?;
        if job.sampling.is_some() && !view.store.is_sampled() {
            let unchecked =
                "the width and seed, as given: no level is so wide that they could be checked";
            report.repaired.push(unchecked.into());
        }
        report.repaired.push(
            "plytree.manifest, without whether the tree was exhausted or solved; `plytree generate` and `plytree solve` find that out again".into(),
        );
    }
    Ok(report)
}
