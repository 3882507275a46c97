//! Plain lists, with one entry to a line.

/// A line of a list that is neither blank nor a comment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ListEntry<'a> {
    /// The line's number, from 1.
    pub line: usize,
    /// Its text, without the spaces and quotes around it.
    pub text: &'a str,
}

/// The entries of a list. A line that begins with `#` or `%` is a comment.
pub fn list_entries(list: &str) -> impl Iterator<Item = ListEntry<'_>> {
    (1..)
        .zip(list.lines().map(str::trim))
        .filter(|(_, text)| !text.is_empty() && !text.starts_with(['#', '%']))
        // A spreadsheet puts quotes around a cell that has a comma.
        .map(|(line, text)| ListEntry { line, text: text.trim_matches('"') })
}
