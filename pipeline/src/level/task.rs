//! The units of a level's work.

use std::fmt;

use crate::job::Phase;

/// One task of a plan. It reads only finished outputs, so running it twice does no harm.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Task {
    pub(crate) kind: TaskKind,
    /// Counts from 0 within its kind.
    pub(crate) number: usize,
}

/// What a task does. All tasks of one kind finish before the next kind begins.
///
/// Two kinds *merge*, which is to sort buckets and drop known positions. Users are told less:
///
/// | Kind | Schedulers see | Progress shows |
/// |---|---|---|
/// | `Expand` | expand | expand |
/// | `Gather` | gather | gather |
/// | `Candidates` | merge | merge |
/// | `Threshold` | sample | sample |
/// | `Store` | store | merge, or sample where it reads candidates |
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TaskKind {
    /// Writes the children of a range of parents as a run.
    Expand,
    /// On a large cluster, puts parts of several runs [together](super::exchange).
    Gather,
    /// In a sampled level, merges a range of buckets into a run of its new positions.
    Candidates,
    /// In a sampled level, finds the last of the candidates to be kept.
    Threshold,
    /// Writes the new nodes of a range of buckets as a table.
    Store(NewNodes),
}

/// Where a store task finds the new nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NewNodes {
    /// By merging children.
    Merged,
    /// They are all of its candidates.
    Candidates,
    /// They are its candidates up to the threshold.
    Sample,
}

impl TaskKind {
    pub(crate) const ALL: [TaskKind; 7] = [
        TaskKind::Expand,
        TaskKind::Gather,
        TaskKind::Candidates,
        TaskKind::Threshold,
        TaskKind::Store(NewNodes::Merged),
        TaskKind::Store(NewNodes::Candidates),
        TaskKind::Store(NewNodes::Sample),
    ];

    /// What schedulers are told that it is.
    pub(crate) fn phase(self) -> Phase {
        match self {
            TaskKind::Expand => Phase::Expand,
            TaskKind::Candidates => Phase::Merge,
            TaskKind::Threshold => Phase::Sample,
            TaskKind::Gather => Phase::Gather,
            TaskKind::Store(_) => Phase::Store,
        }
    }
}

/// Its name in the names of tasks and files.
impl fmt::Display for TaskKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            TaskKind::Store(NewNodes::Candidates) => f.write_str("store-candidates"),
            TaskKind::Store(NewNodes::Sample) => f.write_str("store-sample"),
            _ => self.phase().fmt(f),
        }
    }
}
