//! A number as measured with both builds. Arithmetic works on each build's value apart, so a
//! section writes `run.positions() / run.seconds()` once, and gets both speeds and their ratio.

use std::ops::{Add, Div, Mul, Sub};

/// A value is `None` if a program that it depends on did not run.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Figure {
    pub(crate) today: Option<f64>,
    pub(crate) earlier: Option<f64>,
}

impl Figure {
    /// Today's value as a multiple of the earlier one.
    pub(crate) fn ratio(self) -> Option<f64> {
        Some(self.today? / self.earlier?)
    }

    pub(crate) fn reciprocal(self) -> Figure {
        Figure { today: self.today.map(f64::recip), earlier: self.earlier.map(f64::recip) }
    }

    pub(crate) fn max(self, other: Figure) -> Figure {
        self.combine(other, f64::max)
    }

    fn combine(self, other: Figure, operation: fn(f64, f64) -> f64) -> Figure {
        let apply = |left: Option<f64>, right: Option<f64>| Some(operation(left?, right?));
        Figure {
            today: apply(self.today, other.today),
            earlier: apply(self.earlier, other.earlier),
        }
    }
}

impl From<f64> for Figure {
    fn from(constant: f64) -> Figure {
        Figure { today: Some(constant), earlier: Some(constant) }
    }
}

macro_rules! operator {
    ($name:ident, $method:ident) => {
        impl<T: Into<Figure>> $name<T> for Figure {
            type Output = Figure;

            fn $method(self, other: T) -> Figure {
                self.combine(other.into(), f64::$method)
            }
        }
    };
}

operator!(Add, add);
operator!(Sub, sub);
operator!(Mul, mul);
operator!(Div, div);

#[cfg(test)]
mod tests {
    use super::Figure;

    const SECONDS: Figure = Figure { today: Some(2.0), earlier: Some(5.0) };

    #[test]
    fn each_build_is_worked_out_apart() {
        let speed = Figure::from(100.0) / SECONDS;
        assert_eq!(speed, Figure { today: Some(50.0), earlier: Some(20.0) });
        assert_eq!(speed.ratio(), Some(2.5));
    }

    #[test]
    fn what_depends_on_a_missing_run_is_missing() {
        let baseline = Figure { today: Some(8.0), earlier: None };
        assert_eq!(baseline / SECONDS, Figure { today: Some(4.0), earlier: None });
        assert_eq!(Figure::default() / SECONDS, Figure::default());
    }
}
