//! The part of a text that is in memory. It always reaches past the end of the next game or line, so
//! that the parsers can work on a plain string.

use std::io;

use super::decode::Decoder;

/// The longest game, line or row of a file.
pub const MAX_ITEM_BYTES: usize = 4 << 20;
/// Past so much with no end in sight, the file is taken to be no text of games at all.
const MAX_SKIPPED_BYTES: usize = 16 * MAX_ITEM_BYTES;

pub(super) struct Window<'a> {
    /// There is none once it has ended or failed.
    decoder: Option<Decoder<'a>>,
    /// Why the text ends early. It is raised when the reading gets there.
    failure: Option<io::Error>,
    buffer: String,
    start: usize,
    line: usize,
}

impl<'a> Window<'a> {
    pub(super) fn new(decoder: Decoder<'a>) -> Window<'a> {
        Window { decoder: Some(decoder), failure: None, buffer: String::new(), start: 0, line: 1 }
    }

    /// The line that [`Window::ahead`] starts in, from 1.
    pub(super) fn line(&self) -> usize {
        self.line
    }

    /// What is not yet consumed: more than [`MAX_ITEM_BYTES`], or else all that is left.
    pub(super) fn ahead(&mut self) -> &str {
        if self.buffer.len() - self.start <= MAX_ITEM_BYTES && self.decoder.is_some() {
            self.buffer.drain(..self.start);
            self.start = 0;
            while self.buffer.len() < 2 * MAX_ITEM_BYTES
                && let Some(decoder) = &mut self.decoder
            {
                let appended = decoder.append_to(&mut self.buffer);
                if !matches!(appended, Ok(true)) {
                    self.decoder = None;
                    self.failure = appended.err();
                }
            }
        }
        &self.buffer[self.start..]
    }

    /// Moves on by so many `bytes`. It fails if they end where the file was cut short or damaged,
    /// since what they hold may then be only the start of something.
    pub(super) fn consume(&mut self, bytes: usize) -> io::Result<()> {
        let consumed = &self.buffer.as_bytes()[self.start..][..bytes];
        self.line += consumed.iter().filter(|&&byte| byte == b'\n').count();
        self.start += bytes;
        self.failure.take_if(|_| self.start == self.buffer.len()).map_or(Ok(()), Err)
    }

    /// Passes over the rest of something that is too long, up to where `find_end` points.
    pub(super) fn skip(&mut self, find_end: impl Fn(&str) -> Option<usize>) -> io::Result<()> {
        let line = self.line;
        for _ in 0..MAX_SKIPPED_BYTES / MAX_ITEM_BYTES {
            let ahead = self.ahead();
            match find_end(ahead) {
                Some(end) => return self.consume(end),
                None if ahead.len() <= MAX_ITEM_BYTES => {
                    let rest = ahead.len();
                    return self.consume(rest);
                }
                None => {
                    let bytes = ahead.floor_char_boundary(MAX_ITEM_BYTES);
                    self.consume(bytes)?;
                }
            }
        }
        Err(io::Error::other(format!("line {line}: {}", too_long("game or a line"))))
    }
}

/// The cause for a `thing` that is longer than [`MAX_ITEM_BYTES`].
pub(super) fn too_long(thing: &str) -> String {
    format!("a {thing} has at most {} MiB", MAX_ITEM_BYTES >> 20)
}
