//! Stores level 0, which no task makes.

use std::time::Instant;

use plytree_engine::Rules;
use plytree_storage::files::Draft;
use plytree_storage::{LevelFacts, RangeWriter, Writer};

use crate::job::{Monitor, Phase, Result, Roots, RootsHash, Stop, WorkFolder};

/// Fewer roots than this are stored whatever the budgets of time and disk, so that there is a tree.
const FEW_ROOTS: u64 = 8192;

/// Commits level 0.
pub(crate) fn store_roots(
    writer: &mut Writer,
    work: &WorkFolder,
    rules: &dyn Rules,
    roots: &Roots,
    monitor: &Monitor,
) -> Result<()> {
    let began = Instant::now();
    let words = rules.key_words();
    let count = roots.count(rules)?;
    let is_large = count > FEW_ROOTS;
    if count > monitor.max_nodes {
        return Err(Stop::Nodes.into());
    } else if is_large {
        monitor.begin(0, Phase::Merge, 0, count)?;
    }
    let folder = work.create()?;
    let draft = Draft::beside(&work.file(0, "roots"));
    let mut table = RangeWriter::new(draft.path(), 0, 0, words);
    let mut claimed = 0;
    let mut hash = RootsHash::default();
    roots.each(rules, |keys| {
        hash.add(keys);
        table.append(keys, &vec![0; keys.len() / words])?;
        if is_large {
            monitor.disk.claim(table.size().saturating_sub(claimed), folder)?;
            claimed = claimed.max(table.size());
            monitor.advance((keys.len() / words) as u64)?;
        }
        Ok(())
    })?;
    let ranges = table.finish()?.map(|range| (range, draft.path().into()));
    writer.set_roots_hash(hash.finish())?;
    Ok(writer.commit(
        LevelFacts { seconds: began.elapsed().as_secs_f64(), ..LevelFacts::default() },
        Vec::from_iter(ranges),
    )?)
}
