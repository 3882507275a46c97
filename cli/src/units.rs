//! Quantities as people type and read them. Each reads the same from a flag and from a job file.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;

use plytree_engine::{MAX_THREADS, Workers};
use serde::de::{self, Deserialize, Deserializer};

/// A number of bytes: `512MiB`, `2G`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Size(pub(crate) u64);

impl FromStr for Size {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Size, Self::Err> {
        parse_size::parse_size(text.trim())
            .map(Size)
            .map_err(|_| "a size is written as 512MiB or 2G")
    }
}

impl Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        indicatif::BinaryBytes(self.0).fmt(f)
    }
}

/// A number of things: `1000000`, `1_000_000`, `1M`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Count(pub(crate) u64);

impl FromStr for Count {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Count, Self::Err> {
        let config = parse_size::Config::new().with_byte_suffix(parse_size::ByteSuffix::Deny);
        // The parser rounds in silence, so a fraction must have no more digits than its unit.
        let text = text.trim().to_lowercase();
        let decimals =
            text.split_once('.').map_or(0, |(_, rest)| rest.matches(char::is_numeric).count());
        let zeros = text.chars().last().and_then(|unit| " kmgt".find(unit)).unwrap_or(0) * 3;
        let count =
            config.parse_size(&text).ok().filter(|_| decimals <= zeros && !text.contains('-'));
        count.map(Count).ok_or("a count is written as 1000000, 1_000_000 or 1M")
    }
}

impl Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        indicatif::HumanCount(self.0).fmt(f)
    }
}

/// A length of time: `90s`, `8h`, `1h30m`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Time(pub(crate) Duration);

impl Time {
    pub(crate) fn from_seconds(seconds: f64) -> Time {
        Time(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
    }
}

impl FromStr for Time {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Time, Self::Err> {
        // In capitals, `M` would be months.
        let time = humantime::parse_duration(&text.trim().to_lowercase());
        time.map(Time).map_err(|_| "a time is written with its unit, as 90s or 8h")
    }
}

impl Display for Time {
    /// Roughly, in the largest unit that gives at least two.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let seconds = self.0.as_secs_f64();
        let units = [(86_400.0, "d"), (3600.0, "h"), (60.0, "m")];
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
        let units = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
        let (unit, name) = units.into_iter().find(|&(unit, _)| self.0 >= unit).unwrap_or((1.0, ""));
        write!(f, "{:.*}{name}", usize::from(self.0 < 10.0 * unit && unit > 1.0), self.0 / unit)
    }
}

/// A number of threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Threads(pub(crate) usize);

impl FromStr for Threads {
    type Err = String;

    fn from_str(text: &str) -> Result<Threads, String> {
        let threads = text.trim().parse().ok().filter(|&threads| Workers::check(threads).is_ok());
        threads.map(Threads).ok_or_else(|| format!("threads are 1 to {MAX_THREADS}"))
    }
}

/// How deep a tree goes: `12`, `all`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Depth(pub(crate) plytree_pipeline::Depth);

impl FromStr for Depth {
    type Err = String;

    fn from_str(text: &str) -> Result<Depth, String> {
        use plytree_pipeline::{Depth::*, MAX_DEPTH};
        match text.trim().parse() {
            Ok(plies @ 0..=MAX_DEPTH) => Ok(Depth(Plies(plies))),
            _ if text.trim().eq_ignore_ascii_case("all") => Ok(Depth(All)),
            _ => Err(format!("a depth is a number from 0 to {MAX_DEPTH}, or all")),
        }
    }
}

/// Depths `A..B`, both included. Either end may be left out, and `A` alone is one depth.
pub(crate) fn depths(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let end = |text: &str, open| if text.is_empty() { Ok(open) } else { text.parse() };
    match (end(first.trim(), 0), end(last.trim(), u32::MAX)) {
        (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
        (Ok(_), Ok(_)) => Err("the range runs backwards"),
        _ => Err("a range of depths is written as 3..7"),
    }
}

/// Reads a value in a job file as its flag would read it, whether it is quoted or a bare number.
pub(crate) fn like_flag<'de, D, T>(deserializer: D) -> Result<Option<T>, D::Error>
where
    D: Deserializer<'de>,
    T: FromStr<Err: Display>,
{
    let text = match toml::Value::deserialize(deserializer)? {
        toml::Value::String(text) => text,
        toml::Value::Integer(number) => number.to_string(),
        toml::Value::Float(number) => number.to_string(),
        other => {
            return Err(de::Error::custom(format!(
                "expected text or a number, not {}",
                other.type_str()
            )));
        }
    };
    text.parse()
        .map(Some)
        .map_err(|cause| de::Error::custom(format!("bad value {text:?}: {cause}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_decimal_unless_they_say_otherwise() {
        for (text, bytes) in [("512MiB", 512 << 20), ("2G", 2_000_000_000), (" 1.5 gib", 3 << 29)] {
            assert_eq!(text.parse(), Ok(Size(bytes)));
        }
        for text in ["", "-1", "lots", "1ZB", "99999999999999999999"] {
            assert!(text.parse::<Size>().is_err(), "{text}");
        }
    }

    #[test]
    fn counts_are_whole() {
        for text in ["1500000", "1_500_000", "1.5M", "1500k"] {
            assert_eq!(text.parse(), Ok(Count(1_500_000)));
        }
        for text in ["1.5", "1234.5", "1.2345k", "15e-1", "1MB", "-1", ""] {
            assert!(text.parse::<Count>().is_err(), "{text}");
        }
    }

    #[test]
    fn times_need_a_unit() {
        for text in ["90m", "1.5h", "1h 30m", "90M", "5400s"] {
            assert_eq!(text.parse(), Ok(Time(Duration::from_secs(5400))));
        }
        assert!("90".parse::<Time>().is_err() && "-1s".parse::<Time>().is_err());
    }

    #[test]
    fn a_range_includes_its_end() {
        assert_eq!(["3..7", "5", "..2"].map(depths), [Ok(3..=7), Ok(5..=5), Ok(0..=2)]);
        assert!(depths("7..3").is_err() && depths("a..b").is_err());
    }
}
