//! Prints each figure with its ratio to the earlier commit, and counts the targets that are missed.

use std::fmt;

use crate::Result;
use crate::figure::Figure;

/// What a figure must reach.
#[derive(Clone, Copy)]
pub(crate) enum Target {
    AtLeast(f64),
    AtMost(f64),
    /// At least so many times the earlier commit's figure: 2.5 for a speed that must be 2.5 times.
    RatioAtLeast(f64),
    /// At most so many times the earlier commit's figure: 1.1 for a time that may grow by a tenth.
    RatioAtMost(f64),
}

impl Target {
    /// `None` if a run that it needs was left out.
    fn is_met(self, figure: Figure) -> Option<bool> {
        Some(match self {
            Target::AtLeast(least) => figure.today? >= least,
            Target::AtMost(most) => figure.today? <= most,
            Target::RatioAtLeast(least) => figure.ratio()? >= least,
            Target::RatioAtMost(most) => figure.ratio()? <= most,
        })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Target::AtLeast(least) => write!(f, "at least {least}"),
            Target::AtMost(most) => write!(f, "at most {most}"),
            Target::RatioAtLeast(least) => write!(f, "ratio at least {least}"),
            Target::RatioAtMost(most) => write!(f, "ratio at most {most}"),
        }
    }
}

#[derive(Default)]
pub(crate) struct Report {
    missed: usize,
}

impl Report {
    pub(crate) fn heading(&self, section: &str) {
        println!("\n{section:<64}{:>10}{:>10} {:>8}", "today", "earlier", "ratio");
    }

    /// Prints a figure that has no target.
    pub(crate) fn show(&self, what: &str, figure: Figure) {
        print_row(what, figure, "");
    }

    /// Prints a figure beside its target.
    pub(crate) fn judge(&mut self, what: &str, figure: Figure, target: Target) {
        let verdict = match target.is_met(figure) {
            Some(true) => "met",
            Some(false) => {
                self.missed += 1;
                "MISSED"
            }
            None => "not judged",
        };
        print_row(what, figure, &format!("{target}: {verdict}"));
    }

    pub(crate) fn finish(self) -> Result {
        match self.missed {
            0 => Ok(()),
            missed => Err(format!("{missed} of the targets were missed").into()),
        }
    }
}

/// A figure of a baseline that was left out has no row.
fn print_row(what: &str, figure: Figure, remark: &str) {
    let Some(today) = figure.today else { return };
    let earlier = figure.earlier.map_or_else(String::new, |value| format!("{value:.2}"));
    let ratio = figure.ratio().map_or_else(String::new, |ratio| format!("{ratio:.3}"));
    let row = format!("  {what:<62}{today:>10.2}{earlier:>10} {ratio:>8}  {remark}");
    println!("{}", row.trim_end());
}

#[cfg(test)]
mod tests {
    use super::Target::{AtLeast, AtMost, RatioAtLeast, RatioAtMost};
    use super::*;

    const SPEED: Figure = Figure { today: Some(30.0), earlier: Some(12.0) };

    #[test]
    fn a_target_is_for_the_value_or_for_the_ratio() {
        for met in [AtLeast(30.0), AtMost(30.0), RatioAtLeast(2.5), RatioAtMost(2.5)] {
            assert_eq!(met.is_met(SPEED), Some(true), "{met}");
        }
        for missed in [AtLeast(31.0), AtMost(29.0), RatioAtLeast(2.6), RatioAtMost(2.4)] {
            assert_eq!(missed.is_met(SPEED), Some(false), "{missed}");
        }
    }

    #[test]
    fn a_ratio_can_be_missed_only_beside_an_earlier_commit() {
        let outcome = |figure| {
            let mut report = Report::default();
            report.judge("speed", figure, RatioAtLeast(3.0));
            report.finish()
        };
        assert!(outcome(SPEED).is_err());
        assert!(outcome(Figure { earlier: None, ..SPEED }).is_ok());
    }
}
