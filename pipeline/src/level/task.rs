use crate::Phase;

/// One task of a plan.
///
/// | Phase | It writes |
/// |---|---|
/// | `Expand` | a run of children |
/// | `Merge` | in a level too wide to keep, a run of new positions |
/// | `Sample` | which of those is the last to be kept |
/// | `Store` | a table of nodes, and its receipt |
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Task {
    pub(crate) phase: Phase,
    pub(crate) number: usize,
}

/// Which of the tasks that are due this process runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Duty {
    All,
    /// It only tells which they are.
    None,
    One(Task),
}

impl Duty {
    /// Takes what it has to run out of the tasks of `phase` that are `due`.
    pub(super) fn take(self, phase: Phase, due: &mut Vec<usize>) -> Vec<usize> {
        due.extract_if(.., |&mut number| {
            self == Duty::All || self == Duty::One(Task { phase, number })
        })
        .collect()
    }

    /// Whether it ends with `phase`, of which `due` are left.
    pub(super) fn end<T>(self, phase: Phase, due: Vec<usize>) -> Option<Attempt<T>> {
        let is_done = matches!(self, Duty::One(task) if task.phase == phase);
        (is_done || !due.is_empty())
            .then(|| Attempt::Due(due.into_iter().map(|number| Task { phase, number }).collect()))
    }
}

/// How far a plan has come.
pub(crate) enum Attempt<T> {
    Ready(T),
    /// Other processes have to run these first.
    Due(Vec<Task>),
    /// The cutoff has left too few positions: see [`Plan::without_cutoff`](super::Plan::without_cutoff).
    TooFew,
}
