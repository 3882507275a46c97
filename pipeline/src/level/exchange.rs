//! How runs get from the tasks that expand to the tasks that merge.
//!
//! Each of P runs has something for each of R merges. On a large cluster that would be P × R opens
//! of files, so the runs are first *gathered*. They are cut into √P groups, the merges into √R
//! slices, and one task writes what a group has for a slice as a run of its own:
//!
//! ```text
//! 4 runs   a b | c d          gathered   ab01  ab23  cd01  cd23
//! 4 merges 0 1 | 2 3          merge 2 reads ab23 and cd23
//! ```
//!
//! A task of either kind then opens √P runs.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// The shape of a gathering. Its tasks are numbered by slice, and then by group.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Gathering {
    runs: usize,
    merges: usize,
    group_runs: usize,
    slice_merges: usize,
}

impl Gathering {
    /// There is none if a merge can open all runs, or there are few merges to do so.
    pub(super) fn of(runs: usize, merges: usize, max_fan_in: usize) -> Option<Gathering> {
        let root = |count: usize| count.div_ceil(count.isqrt());
        (runs.min(merges) > max_fan_in).then(|| Gathering {
            runs,
            merges,
            group_runs: root(runs),
            slice_merges: root(merges),
        })
    }

    fn groups(self) -> usize {
        self.runs.div_ceil(self.group_runs)
    }

    pub(super) fn tasks(self) -> usize {
        self.groups() * self.merges.div_ceil(self.slice_merges)
    }

    /// The runs that a gathering task reads.
    pub(super) fn runs_of(self, task: usize) -> Range<usize> {
        let first = task % self.groups() * self.group_runs;
        first..self.runs.min(first + self.group_runs)
    }

    /// The merges that it serves.
    pub(super) fn merges_of(self, task: usize) -> Range<usize> {
        let first = task / self.groups() * self.slice_merges;
        first..self.merges.min(first + self.slice_merges)
    }

    /// The gathering tasks that serve a merge.
    pub(super) fn tasks_for(self, merge: usize) -> Range<usize> {
        let first = merge / self.slice_merges * self.groups();
        first..first + self.groups()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_merge_gets_each_run_once_through_few_files() {
        for (runs, merges) in [(3, 3), (10, 7), (64, 64), (6400, 3201)] {
            let gathering = Gathering::of(runs, merges, 2).unwrap();
            for merge in 0..merges {
                let tasks = gathering.tasks_for(merge);
                assert!(tasks.len() <= runs.isqrt() && tasks.end <= gathering.tasks());
                assert!(tasks.clone().all(|task| gathering.merges_of(task).contains(&merge)));
                assert!(tasks.flat_map(|task| gathering.runs_of(task)).eq(0..runs));
            }
        }
    }
}
