//! All the runs of one subject, and the figures that are taken from them.

use crate::Result;
use crate::figure::Figure;
use crate::run::Run;

/// A subject's runs with each build. An outside baseline has no earlier runs, and none at all if
/// it was left out.
#[derive(Default)]
pub(crate) struct Measured {
    pub(crate) today: Vec<Run>,
    pub(crate) earlier: Vec<Run>,
}

impl Measured {
    pub(crate) fn runs(&self) -> impl Iterator<Item = &Run> {
        self.today.iter().chain(&self.earlier)
    }

    pub(crate) fn seconds(&self) -> Figure {
        self.median(|run| Some(run.seconds))
    }

    pub(crate) fn user_seconds(&self) -> Figure {
        self.median(|run| Some(run.user_seconds))
    }

    pub(crate) fn peak_mib(&self) -> Figure {
        self.highest(|run| run.peak_mib)
    }

    pub(crate) fn peak_disk_mib(&self) -> Figure {
        self.highest(|run| run.peak_disk_mib)
    }

    /// A number in the program's JSON. Today's build must give it, but an earlier one may lack it.
    pub(crate) fn field(&self, name: &str) -> Result<Figure> {
        if self.today.iter().any(|run| !run.result[name].is_number()) {
            return Err(format!("the result has no {name}").into());
        }
        Ok(self.median(|run| run.result[name].as_f64()))
    }

    /// The positions in all levels.
    pub(crate) fn positions(&self) -> Figure {
        self.median(|run| Some(run.levels().iter().sum::<u64>() as f64))
    }

    /// The positions in all levels but the last, which is not expanded.
    pub(crate) fn expanded_positions(&self) -> Figure {
        self.median(|run| Some(run.levels().iter().rev().skip(1).sum::<u64>() as f64))
    }

    pub(crate) fn million_positions_a_second(&self) -> Figure {
        self.positions() / self.seconds() / 1e6
    }

    pub(crate) fn bytes_a_position(&self) -> Result<Figure> {
        Ok(self.field("bytes")? / self.positions())
    }

    fn median(&self, value: impl Fn(&Run) -> Option<f64>) -> Figure {
        self.summarise(|runs| median(runs.iter().filter_map(&value).collect()))
    }

    fn highest(&self, value: impl Fn(&Run) -> f64) -> Figure {
        self.summarise(|runs| runs.iter().map(&value).reduce(f64::max))
    }

    fn summarise(&self, summary: impl Fn(&[Run]) -> Option<f64>) -> Figure {
        Figure { today: summary(&self.today), earlier: summary(&self.earlier) }
    }
}

/// Fails unless every run of these subjects, with either build, counted the same levels.
pub(crate) fn require_same_levels(subjects: &[&Measured]) -> Result {
    let mut counts: Vec<_> =
        subjects.iter().flat_map(|subject| subject.runs()).map(Run::levels).collect();
    counts.dedup();
    if counts.len() > 1 {
        return Err(format!("the counts of the levels differ: {counts:?}").into());
    }
    Ok(())
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    let last = values.len().checked_sub(1)?;
    Some(values[last / 2].midpoint(values[last.div_ceil(2)]))
}

#[cfg(test)]
mod tests {
    use super::median;

    #[test]
    fn the_median_of_an_even_count_lies_between_the_middle_two() {
        assert_eq!(median(vec![9.0, 1.0, 2.0]), Some(2.0));
        assert_eq!(median(vec![9.0, 1.0, 2.0, 4.0]), Some(3.0));
        assert_eq!(median(Vec::new()), None);
    }
}
