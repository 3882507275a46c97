//! Works a derived column out again, for `verify` to compare and for `repair` to store.

use plytree_storage::{ColumnDraft, ColumnSpec, Origin};

use crate::columns::ColumnJob;
use crate::count::count_again;
use crate::job::Result;
use crate::minimax::back_up;
use crate::tree::PATHS;

/// The column that `spec` describes, if it is `paths` or `minimax`.
pub(crate) fn derive(job: ColumnJob, spec: &ColumnSpec) -> Result<Option<ColumnDraft>> {
    match &spec.origin {
        Origin::Levels if spec.name == PATHS => count_again(job, spec).map(Some),
        Origin::Column(source) => back_up(job, source).map(|values| Some(values.draft)),
        Origin::Levels | Origin::User => Ok(None),
    }
}
