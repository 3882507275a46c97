//! Talking with a person.

use std::fmt::Display;
use std::io::{self, BufRead, IsTerminal, Read, Write};

use crate::failure::{Failure, Result};

const MAX_LINE_BYTES: u64 = 4096;

/// The stream on which a person is addressed. Their answers come from standard input.
#[derive(Clone, Copy)]
pub(crate) enum Prompt {
    Stdout,
    Stderr,
}

impl Prompt {
    pub(crate) fn say(self, text: impl Display) {
        self.write(&format!("{text}\n"));
    }

    /// The next line, trimmed, or none once the input has ended.
    pub(crate) fn ask(self, question: &str) -> Result<Option<String>> {
        self.write(&format!("{question}> "));
        let mut line = Vec::new();
        let mut input = io::stdin().lock();
        let unreadable = |error| Failure::failed(format!("cannot read standard input: {error}"));
        let count =
            input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).map_err(unreadable)?;
        if count as u64 == MAX_LINE_BYTES && !line.ends_with(b"\n") {
            input.skip_until(b'\n').map_err(unreadable)?;
        }
        // Only a terminal echoes the newline, and not at the end of the input.
        if count == 0 || !input.is_terminal() {
            self.write("\n");
        }
        Ok((count > 0)
            .then(|| String::from_utf8_lossy(&line).trim_start_matches('\u{feff}').trim().into()))
    }

    fn write(self, text: &str) {
        let mut output: Box<dyn Write> = match self {
            Prompt::Stdout => Box::new(io::stdout()),
            Prompt::Stderr => Box::new(io::stderr()),
        };
        // A game goes on even if this cannot be written.
        let _ = output.write_all(text.as_bytes()).and_then(|()| output.flush());
    }
}
