//! Numbers as spreadsheets and data frames write them.

use std::borrow::Cow;

use super::import::Field;
use crate::tree::Cell;

/// What stands for no value, in any letter case.
const EMPTY: [&str; 9] = ["", "-", "na", "n/a", "#n/a", "<na>", "nan", "null", "none"];
/// Spreadsheets write these in the user's language.
const TRUE: [&str; 6] = ["true", "yes", "истина", "wahr", "vrai", "waar"];
const FALSE: [&str; 6] = ["false", "no", "ложь", "falsch", "faux", "onwaar"];
const GROUP_SIGNS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

/// What a cell's `text` holds, in a file that has this `decimal` sign. If that is not known, a lone
/// point or comma is taken to be one.
pub(super) fn parse(text: &str, decimal: Option<char>) -> Result<Field, String> {
    let text = text.trim().trim_matches('"');
    if let Ok(integer) = text.parse() {
        return Ok(Field::Value(Cell::Integer(integer)));
    }
    let word = text.to_lowercase();
    if EMPTY.contains(&&*word) {
        return Ok(Field::Empty);
    } else if TRUE.contains(&&*word) || FALSE.contains(&&*word) {
        return Ok(Field::Value(Cell::Boolean(TRUE.contains(&&*word))));
    }
    let percent = text.strip_suffix('%').map(str::trim_end);
    let plain = plain_number(percent.unwrap_or(text), decimal);
    let is_whole = plain.trim_start_matches(['-', '+']).bytes().all(|byte| byte.is_ascii_digit());
    match plain.parse::<f64>() {
        Err(_) => Ok(Field::Other(format!("{:?}", &text[..text.floor_char_boundary(60)]))),
        // Moving the point in the text rounds once, where a division would round again.
        Ok(number) if percent.is_some() => {
            float(format!("{plain}e-2").parse().unwrap_or(number / 100.0))
        }
        Ok(_) if is_whole => integer(plain.parse().map_err(|_| too_large(&plain))?),
        Ok(number) => float(number),
    }
}

/// The decimal sign of a file, if the `text` of one of its cells shows it. `1,234` does not.
pub(super) fn decimal_sign(text: &str) -> Option<char> {
    let last_sign = text.chars().rfind(|sign| matches!(sign, '.' | ','))?;
    let [with_point, with_comma] = ['.', ','].map(|decimal| parse(text, Some(decimal)));
    match (with_point, with_comma) {
        (Ok(Field::Value(one)), Ok(Field::Value(other))) if one == other => match one {
            Cell::Integer(_) => Some(if last_sign == '.' { ',' } else { '.' }),
            _ => Some(last_sign),
        },
        _ => None,
    }
}

/// [`parse`] for a whole number, in which `1,234` and `1.234` are the same.
pub(super) fn parse_whole(text: &str) -> Result<Field, String> {
    parse(text, Some(if text.contains('.') { ',' } else { '.' }))
}

pub(super) fn integer(number: i128) -> Result<Field, String> {
    Ok(Field::Value(Cell::Integer(number.try_into().map_err(|_| too_large(&number))?)))
}

/// Data frames write NaN for no value.
pub(super) fn float(number: f64) -> Result<Field, String> {
    match number {
        _ if number.is_nan() => Ok(Field::Empty),
        _ if number.is_infinite() => Err(format!("{number} is not finite")),
        _ => Ok(Field::Value(Cell::Float(number))),
    }
}

fn too_large(number: &dyn std::fmt::Display) -> String {
    format!("{number:.60} does not fit in 64 bits")
}

/// `text` with a point for its decimal sign, and nothing between its groups of digits.
fn plain_number(text: &str, decimal: Option<char>) -> Cow<'_, str> {
    let most_points = usize::from(decimal != Some(','));
    if text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte))
        && text.matches('.').count() <= most_points
    {
        return text.into();
    }
    let text = text.replace('−', "-");
    let has_groups = |digits: &str, signs: &[char]| {
        let mut groups = digits.trim_start_matches(['-', '+']).split(signs);
        groups.next().is_some_and(|first| (1..=3).contains(&first.len()) && !first.starts_with('0'))
            && groups.all(|group| group.len() == 3)
    };
    let last_sign = text.rfind([',', '.']).map(|at| (at, char::from(text.as_bytes()[at])));
    let point = last_sign.filter(|&(_, sign)| {
        let may_part_groups =
            text.matches(sign).count() > 1 || decimal.is_some_and(|decimal| decimal != sign);
        !(may_part_groups && has_groups(&text, &[sign]))
    });
    let (whole, fraction) =
        point.map_or((&text[..], None), |(at, _)| (&text[..at], Some(&text[at + 1..])));
    let signs = [&GROUP_SIGNS[..], &[',', '.']].concat();
    let whole =
        if has_groups(whole, &signs) { whole.replace(&signs[..], "") } else { whole.into() };
    fraction.map_or(whole.clone(), |fraction| format!("{whole}.{fraction}")).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_read_as_their_writers_meant_them() {
        use Cell::{Boolean, Float, Integer};
        let (point, comma) = (Some('.'), Some(','));
        for (text, decimal, cell, shown) in [
            ("+12", point, Integer(12), None),
            ("−12", point, Integer(-12), None),
            ("1,234", point, Integer(1234), None),
            ("1.234", comma, Integer(1234), None),
            ("1,234", None, Float(1.234), None),
            ("0,125", point, Float(0.125), comma),
            ("-1,5", point, Float(-1.5), comma),
            ("1,234,567", None, Integer(1_234_567), point),
            ("1.234.567", None, Integer(1_234_567), comma),
            ("1.234,5", None, Float(1234.5), comma),
            ("1,234.5", point, Float(1234.5), point),
            ("12\u{a0}345", None, Integer(12_345), None),
            ("1,5E-3", comma, Float(0.0015), comma),
            ("3.0", point, Float(3.0), point),
            ("55,7 %", comma, Float(0.557), comma),
            ("TRUE", point, Boolean(true), None),
            ("ЛОЖЬ", comma, Boolean(false), None),
        ] {
            assert!(
                matches!(parse(text, decimal), Ok(Field::Value(read)) if read == cell),
                "{text}"
            );
            assert_eq!(decimal_sign(text), shown, "{text}");
        }
        for text in ["", "#N/A", "NaN"] {
            assert!(matches!(parse(text, None), Ok(Field::Empty)), "{text}");
        }
        for text in ["1-0", "12 3", "1,2,3", "25.12.2026", "e4", "%"] {
            assert!(matches!(parse(text, None), Ok(Field::Other(_))), "{text}");
        }
        for text in ["9223372036854775808", "inf", "1e999"] {
            assert!(parse(text, None).is_err(), "{text}");
        }
    }
}
