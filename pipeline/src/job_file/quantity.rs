//! Sizes, counts, times and depths, as people write them.

use std::ops::RangeInclusive;
use std::time::Duration;

use plytree_engine::{MAX_THREADS, Workers};

use crate::job::{Depth, Error, MAX_DEPTH, Result};

/// Reads a number of bytes: `512MiB`, `2G`. A unit without `i` is a power of 1000.
pub fn parse_size(text: &str) -> Result<u64> {
    parse_size::parse_size(text.trim()).map_err(|_| refusal("a size is written as 512MiB or 2G"))
}

/// Reads a whole number of things: `1000000`, `1_000_000`, `1M`, `1.5k`.
pub fn parse_count(text: &str) -> Result<u64> {
    let text = text.trim().to_lowercase();
    // The parser would round 1.2345k silently, so a fraction may have no more digits than its unit
    // has zeros.
    let decimals =
        text.split_once('.').map_or(0, |(_, rest)| rest.matches(char::is_numeric).count());
    let zeros = text.chars().last().and_then(|unit| " kmgt".find(unit)).unwrap_or(0) * 3;
    let parser = parse_size::Config::new().with_byte_suffix(parse_size::ByteSuffix::Deny);
    match parser.parse_size(&text) {
        Ok(count) if decimals <= zeros && !text.contains('-') => Ok(count),
        _ => Err(refusal("a count is written as 1000000, 1_000_000 or 1M")),
    }
}

/// Reads a length of time: `90s`, `8h`, `1h30m`.
pub fn parse_time(text: &str) -> Result<Duration> {
    // The parser would take a capital `M` for months.
    humantime::parse_duration(&text.trim().to_lowercase())
        .map_err(|_| refusal("a time is written with its unit, as 90s or 8h"))
}

/// Reads a number of threads, from 1 to [`MAX_THREADS`].
pub fn parse_threads(text: &str) -> Result<usize> {
    let threads = text.trim().parse().ok().filter(|&threads| Workers::check(threads).is_ok());
    threads.ok_or_else(|| refusal(format!("threads are 1 to {MAX_THREADS}")))
}

/// Reads how deep a tree goes: `12`, `all`.
pub fn parse_depth(text: &str) -> Result<Depth> {
    match text.trim().parse() {
        Ok(plies @ 0..=MAX_DEPTH) => Ok(Depth::Plies(plies)),
        _ if text.trim().eq_ignore_ascii_case("all") => Ok(Depth::All),
        _ => Err(refusal(format!("a depth is a number from 0 to {MAX_DEPTH}, or all"))),
    }
}

/// Reads the depths `A..B`, both included. Either end may be left out, and `A` alone is one depth.
pub fn parse_depths(text: &str) -> Result<RangeInclusive<u32>> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let end = |text: &str, if_open| if text.is_empty() { Ok(if_open) } else { text.parse() };
    match (end(first.trim(), 0), end(last.trim(), u32::MAX)) {
        (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
        (Ok(_), Ok(_)) => Err(refusal("the range runs backwards")),
        _ => Err(refusal("a range of depths is written as 3..7")),
    }
}

fn refusal(message: impl Into<String>) -> Error {
    Error::Input(message.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_decimal_unless_they_say_otherwise() {
        for (text, bytes) in [("512MiB", 512 << 20), ("2G", 2_000_000_000), (" 1.5 gib", 3 << 29)] {
            assert_eq!(parse_size(text).unwrap(), bytes);
        }
        for text in ["", "-1", "lots", "1ZB", "99999999999999999999"] {
            assert!(parse_size(text).is_err(), "{text}");
        }
    }

    #[test]
    fn counts_are_whole() {
        for text in ["1500000", "1_500_000", "1.5M", "1500k"] {
            assert_eq!(parse_count(text).unwrap(), 1_500_000);
        }
        for text in ["1.5", "1234.5", "1.2345k", "15e-1", "1MB", "-1", ""] {
            assert!(parse_count(text).is_err(), "{text}");
        }
    }

    #[test]
    fn times_need_a_unit() {
        for text in ["90m", "1.5h", "1h 30m", "90M", "5400s"] {
            assert_eq!(parse_time(text).unwrap(), Duration::from_secs(5400));
        }
        assert!(parse_time("90").is_err() && parse_time("-1s").is_err());
    }

    #[test]
    fn a_range_includes_its_end() {
        let ranges = ["3..7", "5", "..2"].map(|text| parse_depths(text).unwrap());
        assert_eq!(ranges, [3..=7, 5..=5, 0..=2]);
        assert!(parse_depths("7..3").is_err() && parse_depths("a..b").is_err());
    }
}
