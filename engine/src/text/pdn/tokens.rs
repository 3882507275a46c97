//! The words of a PDN text. Comments, variations and marks are passed over.

use super::MAX_NESTING;
use crate::rules::quoted;

const MAX_TAG_BYTES: usize = 4096;
/// A comment that holds more open braces than this is taken not to nest.
const MAX_BRACES: usize = 8;
const RESULTS: [&str; 8] = ["1-0", "0-1", "1/2-1/2", "½-½", "2-0", "0-2", "1-1", "0-0"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    /// A tag's name and value.
    Tag(&'a str, String),
    /// A move number, as in `4.`
    Number(u32),
    /// The number of a move's second half, as in `4...`
    Reply(u32),
    Move(&'a str),
    /// `/FEN "..."/`
    Reset(&'a str),
    Result,
    /// The end of a game, or the mark of a forced move.
    Star,
    /// A tag that cannot be read, and why.
    BadTag(String),
    /// Anything else that cannot be read, and why.
    Bad(String),
}

/// Each token, with its line.
#[derive(Clone)]
pub(super) struct Tokens<'a> {
    rest: &'a str,
    /// The length of the whole text.
    length: usize,
    line: usize,
}

/// Whether a line begins as `[Name "` does. No comment or variation runs past such a line, so one
/// that is never closed spoils only its own game.
pub(super) fn is_tag_line(line: &str) -> bool {
    let name = line.trim_start_matches([' ', '\t']).strip_prefix('[').map(str::trim_start);
    name.is_some_and(|name| {
        name.starts_with(char::is_alphabetic)
            && name.trim_start_matches(is_in_name).trim_start().starts_with(is_quote)
    })
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn is_quote(c: char) -> bool {
    "\"“”".contains(c)
}

fn is_separator(c: char) -> bool {
    "-:xXхХ×‐‑‒–—−".contains(c)
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() && c != '\n'
}

impl<'a> Tokens<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Tokens { rest: text, length: text.len(), line: 1 }
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(bytes);
        self.line += taken.matches('\n').count();
        taken
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.len() - self.rest.trim_start_matches(wanted).len())
    }

    /// Passes over what gives no token.
    fn skip(&mut self, unwanted: impl Fn(char) -> bool) -> Option<Token<'a>> {
        self.take_while(unwanted);
        None
    }

    /// Each character and its offset, as far as the next line of tags.
    fn within_game(&self) -> impl Iterator<Item = (usize, char)> + use<'a> {
        let rest = self.rest;
        rest.char_indices().take_while(move |&(at, c)| c != '\n' || !is_tag_line(&rest[at + 1..]))
    }

    /// Passes over the rest of the game, which `cause` has spoiled.
    fn abandon_game(&mut self, cause: &str) -> Token<'a> {
        self.take(self.within_game().last().map_or(0, |(at, c)| at + c.len_utf8()));
        Token::Bad(cause.into())
    }

    /// Passes over a comment. By the standard it ends at the first `}`, but people nest braces, so
    /// if they balance it ends at the matching one.
    fn comment(&mut self) -> Result<(), Token<'a>> {
        let mut depth = 0;
        let mut end = None;
        for (at, brace) in self.within_game().filter(|(_, c)| "{}".contains(*c)) {
            depth = if brace == '{' { depth + 1 } else { depth - 1 };
            if brace == '}' && (depth == 0 || end.is_none()) {
                end = Some(at + 1);
            }
            if depth == 0 || depth > MAX_BRACES && end.is_some() {
                break;
            }
        }
        let end = end.ok_or_else(|| self.abandon_game("a comment is never closed"))?;
        self.take(end);
        Ok(())
    }

    fn variation(&mut self) -> Result<(), Token<'a>> {
        let mut depth = 0;
        loop {
            let Some((at, sign)) = self.within_game().find(|(_, c)| "(){%".contains(*c)) else {
                return Err(self.abandon_game("a variation is never closed"));
            };
            self.take(at);
            match sign {
                '{' => self.comment()?,
                '%' => _ = self.take_while(|c| c != '\n'),
                _ => {
                    self.take(1);
                    depth = if sign == '(' { depth + 1 } else { depth - 1 };
                }
            }
            if depth == 0 {
                return Ok(());
            } else if depth > MAX_NESTING {
                return Err(
                    self.abandon_game(&format!("variations nest more than {MAX_NESTING} deep"))
                );
            }
        }
    }

    fn tag(&mut self) -> Token<'a> {
        self.take(1);
        self.take_while(is_blank);
        let name = self.take_while(is_in_name);
        self.take_while(is_blank);
        // A value may hold brackets and stray quotes, so it ends at a quote before a bracket.
        let rest = self.rest;
        let is_quoted = self.rest.starts_with(is_quote);
        let ends_value = |before: &str| {
            let unquoted = before.trim_end().strip_suffix(is_quote);
            !is_quoted || unquoted.is_some_and(|text| !text.is_empty())
        };
        let line = rest.char_indices().take_while(|&(at, c)| c != '\n' && at < MAX_TAG_BYTES);
        let end =
            line.filter(|&(at, c)| c == ']' && ends_value(&rest[..at])).map(|(at, _)| at).next();
        let Some(end) = end.filter(|_| !name.is_empty()) else {
            self.take_while(|c| c != '\n');
            return Token::BadTag(format!(
                "a tag is written as [Name \"value\"], on one line and in {MAX_TAG_BYTES} bytes"
            ));
        };
        let value = self.take(end + 1)[..end].trim();
        let value = value
            .strip_prefix(is_quote)
            .and_then(|value| value.strip_suffix(is_quote))
            .unwrap_or(value);
        Token::Tag(name, value.trim().replace("\\\"", "\"").replace("\\\\", "\\"))
    }

    fn reset(&mut self) -> Token<'a> {
        self.take(1);
        let inside = self.take_while(|c| c != '/' && c != '\n');
        match (inside.split(is_quote).nth(1), self.rest.starts_with('/')) {
            (Some(position), true) => {
                self.take(1);
                Token::Reset(position)
            }
            _ => Token::Bad("a new position is written as /FEN \"...\"/".into()),
        }
    }

    /// A move number, a result or a move.
    fn word(&mut self) -> Token<'a> {
        let start = self.rest;
        let digits = self.take_while(|c| c.is_ascii_digit());
        if !digits.is_empty()
            && self.rest.trim_start_matches(is_blank).starts_with(['.', '…'])
            && digits.len() < 4
        {
            let dots = self.take_while(|c| is_blank(c) || ".…".contains(c));
            let is_reply = dots.contains('…') || dots.matches('.').count() > 1;
            let number = digits.parse().unwrap_or(0);
            return if is_reply { Token::Reply(number) } else { Token::Number(number) };
        }
        loop {
            self.take_while(|c| c.is_alphanumeric() || is_separator(c) || c == '/');
            // Spaces may pad a separator, as in `1- 6` and `c3 - d4`.
            let word = &start[..start.len() - self.rest.len()];
            let after = self.rest.trim_start_matches(is_blank);
            let goes_on = match after.strip_prefix(is_separator) {
                Some(next) => {
                    !word.contains(is_separator)
                        && next.trim_start_matches(is_blank).starts_with(char::is_alphanumeric)
                }
                None => word.ends_with(is_separator) && after.starts_with(char::is_alphanumeric),
            };
            if !goes_on {
                let plain = word.replace(is_separator, "-").replace(is_blank, "");
                return if RESULTS.contains(&&*plain) { Token::Result } else { Token::Move(word) };
            }
            self.take_while(is_blank);
        }
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = (usize, Token<'a>);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let is_first = self.rest.len() == self.length;
            let gap =
                self.take_while(|c| c.is_whitespace() || ".…,!?+=-–—\u{feff}\u{1a}".contains(c));
            let line = self.line;
            let first = self.rest.chars().next()?;
            let token = match first {
                '{' => self.comment().err(),
                '(' => self.variation().err(),
                '%' => self.skip(|c| c != '\n'),
                // Elsewhere in a line they are punctuation, and moves may follow.
                '#' | ';' if is_first || gap.contains('\n') => self.skip(|c| c != '\n'),
                '#' | ';' => self.skip(|c| c == first),
                '$' => self.skip(|c| c == '$' || c.is_ascii_digit()),
                '[' => Some(self.tag()),
                '/' => Some(self.reset()),
                '*' => self.skip(|c| c == '*').or(Some(Token::Star)),
                _ if first.is_alphanumeric() => Some(self.word()),
                _ => Some(Token::Bad(format!(
                    "{} is out of place",
                    quoted(self.take(first.len_utf8()))
                ))),
            };
            if let Some(token) = token {
                return Some((line, token));
            }
        }
    }
}
