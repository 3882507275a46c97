//! Mends columns. A derived one is worked out again. Of a user's own, what can still be read is kept.

use plytree_storage::{self as storage, ColumnDraft, ColumnSpec, Origin, Reader, Store};

use super::Repair;
use crate::columns::ColumnJob;
use crate::derived::derive;
use crate::job::Result;
use crate::solve::solve_into;
use crate::tree::StoredColumn;

/// What is left of a user's column that is damaged.
pub(super) struct Salvage {
    name: String,
    draft: ColumnDraft,
    /// How many nodes had their values, if any, in the damaged pages.
    lost_nodes: u64,
}

/// Copies the sound pages of each damaged column that cannot be made again. It goes before their files
/// are set aside.
pub(super) fn salvage(job: ColumnJob) -> Result<Vec<Salvage>> {
    let mut salvaged = Vec::new();
    for column in
        StoredColumn::all(job.store).filter(|column| column.entry.spec.origin == Origin::User)
    {
        if copy_readable(job, column, None)? > 0 {
            let draft = job.draft()?;
            let lost_nodes = copy_readable(job, column, Some(&draft))?;
            salvaged.push(Salvage { name: column.name().into(), draft, lost_nodes });
        }
    }
    Ok(salvaged)
}

/// Reads `column`, into `draft` if there is one. Returns how many of its numbers could not be read.
fn copy_readable(job: ColumnJob, column: StoredColumn, draft: Option<&ColumnDraft>) -> Result<u64> {
    let lost = job.each_span(0..job.store.nodes(), |mut ids| {
        let mut reader = Reader::default();
        let mut stored = reader.column(job.store, column.entry);
        let mut writer = draft.map(ColumnDraft::writer);
        let mut lost = 0;
        while !ids.is_empty() {
            let together = stored.stored_with(ids.start);
            match (stored.numbers_from(ids.start), &mut writer) {
                (Err(storage::Error::Damaged { .. }), _) => lost += together,
                (numbers, Some(writer)) => (ids.start..)
                    .zip(numbers?)
                    .try_for_each(|(id, &number)| writer.set(id, number))?,
                (numbers, None) => _ = numbers?,
            }
            ids.start += together;
        }
        writer.iter_mut().try_for_each(|writer| writer.flush())?;
        Ok(lost)
    })?;
    Ok(lost.into_iter().sum())
}

impl Repair<'_> {
    pub(super) fn mend_columns(&mut self, salvaged: &[Salvage]) -> Result<()> {
        let mut damaged = self.mender.damaged_columns();
        // A column that is backed up comes before its minimax, which goes with any change to it.
        damaged.sort_by_key(|spec| spec.origin != Origin::User);
        for spec in damaged {
            let listed = &self.mender.writer().store().manifest().columns;
            if spec.origin == Origin::User {
                self.keep_what_is_left(spec, salvaged)?;
            } else if listed.iter().any(|column| column.spec == spec) {
                self.derive_again(spec)?;
            }
        }
        Ok(())
    }

    fn keep_what_is_left(&mut self, spec: ColumnSpec, salvaged: &[Salvage]) -> Result<()> {
        let name = spec.name.clone();
        let writer = self.mender.writer();
        let lost = match salvaged.iter().find(|salvage| salvage.name == name) {
            Some(Salvage { draft, lost_nodes, .. }) => {
                writer.commit_columns(&[(spec, draft)])?;
                format!("whatever the column {name} held for {lost_nodes} of the nodes")
            }
            None => {
                writer.drop_column(&name)?;
                format!("the column {name}")
            }
        };
        self.report.lost.push(format!("{lost}; store it again from its source"));
        Ok(())
    }

    fn derive_again(&mut self, spec: ColumnSpec) -> Result<()> {
        let Repair { job, memory_plan, pool, monitor, .. } = *self;
        let rules = &*job.rules;
        let work = self.work()?;
        let scratch = work.scratch();
        let writer = self.mender.writer();
        let store = &Store::open_for_queries(writer.store().folder(), memory_plan.cache_bytes)?;
        let job = ColumnJob { store, rules, memory_plan, pool, monitor, scratch };
        if spec.name == ColumnSpec::VALUES {
            solve_into(job, writer)?;
            self.report.repaired.push("the solved values".into());
            return Ok(());
        }
        let draft = derive(job, &spec)?;
        self.report.repaired.push(format!("the column {}", spec.name));
        Ok(writer.commit_columns(&[(spec, &draft.expect("it is a derived column"))])?)
    }
}
