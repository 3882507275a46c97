use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use plytree_engine::{Record, pdn};

use crate::failure::{Failure, Result};

/// A game at the end of a file, written again after each move. Earlier games are not touched.
pub(crate) struct ScoreSheet {
    path: PathBuf,
    file: File,
    start: u64,
}

impl ScoreSheet {
    pub(crate) fn open(path: &Path) -> Result<ScoreSheet> {
        let refuse = |cause: &dyn std::fmt::Display| {
            Failure::input(format!("cannot save to {}: {cause}", path.display()))
        };
        let file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(path)
            .map_err(|error| refuse(&error))?;
        let (start, mut mark) = (file.metadata().map_err(|error| refuse(&error))?.len(), [0; 2]);
        if let Err(std::fs::TryLockError::WouldBlock) = file.try_lock() {
            return Err(refuse(&"another game is being saved there"));
        } else if file.read_exact_at(&mut mark, 0).is_ok()
            && matches!(mark, [0xff, 0xfe] | [0xfe, 0xff])
        {
            return Err(refuse(&"it is UTF-16, and games are added as UTF-8"));
        }
        Ok(ScoreSheet { path: path.into(), file, start })
    }

    pub(super) fn write(&mut self, record: &Record, names: [&str; 2]) -> Result {
        let text =
            format!("{}{}", if self.start > 0 { "\n\n" } else { "" }, pdn::write(record, names)?);
        let end = self.start + text.len() as u64;
        let written = self.file.write_all_at(text.as_bytes(), self.start).and_then(|()| {
            if self.file.metadata()?.len() > end { self.file.set_len(end) } else { Ok(()) }
        });
        written.map_err(|error| {
            Failure::failed(format!("cannot save to {}: {error}", self.path.display()))
        })
    }
}
