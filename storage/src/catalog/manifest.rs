//! The manifest: the one file that says what a tree is, and how much of it is committed.

use super::Identity;
use super::format_1::{self, ManifestV1};
use super::format_2::{self, ManifestV2};
use crate::codec::MAX_KEY_WORDS;
use crate::db::Checkpoint;
use crate::files::{self, Durability, Error, Folder, Frame, Result};

/// Lists a column: a number for each node of the tree as it stands. Columns are dropped when its levels change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ColumnEntry {
    /// No other column of the tree has it.
    pub name: String,
    /// What its pages are filed under. It tells them from those of any earlier column.
    pub(crate) number: u64,
    /// Figures about the whole column, which the job that wrote it chose.
    pub summary: Vec<u64>,
}

impl ColumnEntry {
    /// The name of the solved values, which are the only column of format 1.
    pub const VALUES: &str = "value";
}

/// The versions of the format that this release reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    V1,
    V2,
}

/// What a tree is, and how much of it the database must hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Manifest {
    /// A tree stays in format 1 until it gains something that only format 2 can hold.
    pub(crate) format: Format,
    /// Which tree this is.
    pub identity: Identity,
    /// How many levels are committed.
    pub levels: u32,
    /// The depth that the last job was asked for, if it had one.
    pub goal: Option<u32>,
    /// Whether the last level is known to lead to no new position.
    pub exhausted: bool,
    pub(crate) pending: Option<Pending>,
    /// The committed columns.
    pub columns: Vec<ColumnEntry>,
}

/// A change to the database that was begun, and that the next writer must see to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pending {
    /// The next level, or a column, is being added, from this point on.
    Ingest(Checkpoint),
    /// Levels past the count are being deleted.
    Trim,
}

impl Manifest {
    /// The manifest of a tree with no level yet.
    pub(crate) fn new(identity: Identity) -> Manifest {
        Manifest {
            format: Format::V2,
            identity,
            levels: 0,
            goal: Some(0),
            exhausted: false,
            pending: None,
            columns: Vec::new(),
        }
    }

    /// Reads the manifest of the tree in `folder`, without opening its database.
    pub fn read(folder: &Folder) -> Result<Manifest> {
        // Asked first, because a new tree gets its manifest before its database.
        let has_db = folder.db().join("CURRENT").exists();
        match Frame::read(&folder.manifest())? {
            Some(frame) => Manifest::unseal(&frame),
            None if has_db => Err(Error::damaged(folder.path(), "plytree.manifest is missing")),
            None => Err(Error::NoTree(folder.path().into())),
        }
    }

    /// The column of this name, if the tree has one.
    pub fn column(&self, name: &str) -> Option<&ColumnEntry> {
        self.columns.iter().find(|column| column.name == name)
    }

    pub(crate) fn write(&self, folder: &Folder) -> Result<()> {
        files::replace(&folder.manifest(), &self.seal(), Durability::Synced)
    }

    pub(super) fn seal(&self) -> Vec<u8> {
        match self.format {
            Format::V1 => files::seal(format_1::VERSION, &ManifestV1::from(self)),
            Format::V2 => files::seal(format_2::VERSION, &ManifestV2::from(self.clone())),
        }
    }

    pub(super) fn unseal(frame: &Frame) -> Result<Manifest> {
        let manifest: Manifest = match frame.version {
            format_1::VERSION => frame.decode::<ManifestV1>()?.into(),
            format_2::VERSION => ManifestV2::read(frame)?,
            _ => return Err(frame.too_new()),
        };
        if !(1..=MAX_KEY_WORDS).contains(&manifest.identity.key_words) {
            return Err(frame.damaged("its key width is impossible"));
        }
        Ok(manifest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_newer_format_is_refused_by_name() {
        let frame = Frame::open(&files::seal(9, &"anything"), "".as_ref()).unwrap();
        assert!(matches!(Manifest::unseal(&frame), Err(Error::Newer { version: 9, .. })));
    }
}
