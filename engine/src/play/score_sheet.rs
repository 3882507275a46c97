//! Saving a game while it is played.

use std::fmt::Display;
use std::fs::{File, TryLockError};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use crate::rules::{Error, Record, Result};
use crate::text::pdn;

/// A game at the end of a file of games, to be written again after each move. The games before it
/// are not touched.
#[derive(Debug)]
pub struct ScoreSheet {
    path: PathBuf,
    file: File,
    /// Where the earlier games end.
    start: u64,
}

impl ScoreSheet {
    /// Opens or creates the file, and locks it against other score sheets.
    pub fn open(path: &Path) -> Result<ScoreSheet> {
        let refuse = |cause: &dyn Display| Error::Input(cannot_save(path, cause));
        let mut options = File::options();
        options.read(true).write(true).create(true).truncate(false);
        let file = options.open(path).map_err(|error| refuse(&error))?;
        let start = file.metadata().map_err(|error| refuse(&error))?.len();
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(refuse(&"another game is being saved there"));
        }
        if is_utf16(&file) {
            return Err(refuse(&"it is UTF-16, and games are added as UTF-8"));
        }
        Ok(ScoreSheet { path: path.into(), file, start })
    }

    /// Writes the game as it now stands, with the names of White and Black.
    pub fn write(&mut self, record: &Record, names: [&str; 2]) -> Result<()> {
        let gap = if self.start > 0 { "\n\n" } else { "" };
        let text = format!("{gap}{}", pdn::write(record, names)?);
        self.replace_game(&text).map_err(|error| Error::Resource(cannot_save(&self.path, &error)))
    }

    fn replace_game(&self, text: &str) -> io::Result<()> {
        self.file.write_all_at(text.as_bytes(), self.start)?;
        // The game is shorter than before if a move was taken back.
        let end = self.start + text.len() as u64;
        if self.file.metadata()?.len() > end { self.file.set_len(end) } else { Ok(()) }
    }
}

fn is_utf16(file: &File) -> bool {
    let mut byte_order_mark = [0; 2];
    file.read_exact_at(&mut byte_order_mark, 0).is_ok()
        && matches!(byte_order_mark, [0xff, 0xfe] | [0xfe, 0xff])
}

fn cannot_save(path: &Path, cause: &dyn Display) -> String {
    format!("cannot save to {}: {cause}", path.display())
}
