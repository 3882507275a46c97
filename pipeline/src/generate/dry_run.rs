//! Says what a job would take, and does none of it.

use std::path::Path;

use plytree_storage::{self as storage, Folder, RootsSource, Store};

use crate::job::{
    Budget, Control, Error, Estimate, Job, Monitor, Resources, Result, check_folder, check_rules,
    estimate,
};

/// Estimates what [`generate`](crate::generate()) would take, in a second or two. It writes nothing.
///
/// The job goes on from whatever `out` holds of its tree, and is refused if that is another. While a
/// tree grows steadily, the next few levels are right to within a tenth. Twenty plies on, or where an
/// ending runs out of positions, the estimate may be off tenfold.
pub fn dry_run(job: &Job, out: Option<&Path>, resources: &Resources) -> Result<Estimate> {
    job.check()?;
    job.check_not_within("dry run")?;
    if let RootsSource::Material(material) = job.roots.source() {
        // A pilot that starts from a few of the roots takes the others for new positions.
        return Err(Error::Input(format!(
            "a table such as {material} takes no dry run; `max_nodes` can bound it"
        )));
    }
    let job = &job.prepared()?;
    out.map(check_folder).transpose()?;
    let threads = resources.plan_memory(&*job.rules)?.workers;
    let store = out.map(|out| open_begun_tree(job, &Folder::new(out))).transpose()?.flatten();
    estimate(job, store.as_ref(), threads.min(plytree_engine::Workers::available()))
}

fn open_begun_tree(job: &Job, folder: &Folder) -> Result<Option<Store>> {
    let store = match Store::open(folder, 1 << 20) {
        Err(storage::Error::NoTree(_)) => return Ok(None),
        opened => opened?,
    };
    job.identity_for(folder, &Monitor::new(Control::default(), Budget::default()))?;
    store.check_levels()?;
    check_rules(&store, &*job.rules)?;
    Ok(Some(store))
}
