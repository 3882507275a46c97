//! Quantities as they are printed. `plytree_pipeline::job_file` reads them as they are typed.

use std::fmt::{self, Display};
use std::time::Duration;

/// A number of bytes: `512.00 MiB`.
pub(crate) struct Size(pub(crate) u64);

impl Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        indicatif::BinaryBytes(self.0).fmt(f)
    }
}

/// A number of things: `1,000,000`.
pub(crate) struct Count(pub(crate) u64);

impl Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        indicatif::HumanCount(self.0).fmt(f)
    }
}

/// A [`Count`] of 128 bits.
pub(crate) struct Grouped(pub(crate) u128);

impl Display for Grouped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            ..1000 => self.0.fmt(f),
            count => write!(f, "{},{:03}", Grouped(count / 1000), count % 1000),
        }
    }
}

/// A rough length of time, in the largest unit that it has two of: `90s`, `8.0h`.
pub(crate) struct Time(pub(crate) Duration);

impl Time {
    pub(crate) fn from_seconds(seconds: f64) -> Time {
        Time(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
    }
}

impl Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let seconds = self.0.as_secs_f64();
        let units = [(365.0 * 86_400.0, "y"), (86_400.0, "d"), (3600.0, "h"), (60.0, "m")];
        match units.into_iter().find(|(unit, _)| seconds >= 2.0 * unit) {
            Some((unit, name)) => write!(f, "{:.1}{name}", seconds / unit),
            None => write!(f, "{seconds:.0}s"),
        }
    }
}

/// An estimated count, in short: `2.1G`, `230M`.
pub(crate) struct About(pub(crate) f64);

impl Display for About {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let units = [(1e18, "E"), (1e15, "P"), (1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
        let (unit, name) = units.into_iter().find(|&(unit, _)| self.0 >= unit).unwrap_or((1.0, ""));
        let decimals = usize::from(self.0 < 10.0 * unit && unit > 1.0);
        write!(f, "{:.decimals$}{name}", self.0 / unit)
    }
}
