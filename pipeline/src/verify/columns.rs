//! Checks a tree's columns: that all can be read, and that the derived ones follow from the tree.

use plytree_storage::Reader;

use crate::columns::ColumnJob;
use crate::derived::derive;
use crate::job::Result;
use crate::tree::StoredColumn;

/// Reads every column to its end.
pub(super) fn read_all(job: ColumnJob) -> Result<()> {
    let ColumnJob { store, .. } = job;
    for column in
        store.manifest().columns.iter().filter_map(|column| store.column(&column.spec.name))
    {
        job.each_span(0..store.nodes(), |mut ids| {
            let mut reader = Reader::default();
            let mut numbers = reader.column(store, column);
            while !ids.is_empty() {
                ids.start += numbers.numbers_from(ids.start)?.len() as u64;
            }
            Ok(())
        })?;
    }
    Ok(())
}

/// What is wrong with `paths` and `minimax`, which are worked out again.
pub(super) fn check_derived(job: ColumnJob) -> Result<Vec<String>> {
    let mut problems = Vec::new();
    for column in StoredColumn::all(job.store) {
        let Some(expected) = derive(job, &column.entry.spec)? else { continue };
        let faults = job.each_span(0..job.store.nodes(), |ids| {
            let mut reader = Reader::default();
            let mut stored = reader.column(job.store, column.entry);
            let mut expected = expected.reader();
            let mut wrong = Vec::new();
            for id in ids {
                wrong.extend((stored.get(id)? != expected.get(id)?).then_some(id));
            }
            Ok((wrong.len(), wrong.first().copied()))
        })?;
        if let Some(example) = faults.iter().find_map(|&(_, example)| example) {
            let count: usize = faults.iter().map(|&(count, _)| count).sum();
            problems.push(format!("{count} values of the column {} do not follow from the tree, such as that of node {example}", column.name()));
        }
    }
    Ok(problems)
}
