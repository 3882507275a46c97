//! Talking with a person.

use std::fmt::Display;
use std::io::{self, BufRead, IsTerminal, Read, Write};

use crate::failure::{Failure, Result};

const MAX_LINE: u64 = 4096;

/// Under `--json` the talk goes to standard error, and leaves standard output to the result.
#[derive(Clone, Copy)]
pub(crate) struct Prompt {
    pub(crate) is_aside: bool,
}

impl Prompt {
    pub(crate) fn say(self, text: impl Display) {
        self.write(&format!("{text}\n"));
    }

    /// The next line, trimmed, or none once the input has ended.
    pub(crate) fn ask(self, question: &str) -> Result<Option<String>> {
        self.write(&format!("{question}> "));
        let (mut line, mut input) = (Vec::new(), io::stdin().lock());
        let unreadable = |error| Failure::failed(format!("cannot read standard input: {error}"));
        let count =
            input.by_ref().take(MAX_LINE).read_until(b'\n', &mut line).map_err(unreadable)?;
        if count as u64 == MAX_LINE && !line.ends_with(b"\n") {
            input.skip_until(b'\n').map_err(unreadable)?;
        }
        // A terminal has echoed the line's end.
        if count == 0 || !input.is_terminal() {
            self.write("\n");
        }
        Ok((count > 0)
            .then(|| String::from_utf8_lossy(&line).trim_start_matches('\u{feff}').trim().into()))
    }

    /// A game goes on when its talk cannot be written.
    fn write(self, text: &str) {
        let mut output: Box<dyn Write> =
            if self.is_aside { Box::new(io::stderr()) } else { Box::new(io::stdout()) };
        let _ = output.write_all(text.as_bytes()).and_then(|()| output.flush());
    }
}
