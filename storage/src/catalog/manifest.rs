//! The manifest: the one file that says what a tree is, and how much of it is committed.

use super::format_1::{self, ManifestV1};
use super::format_2::{self, ManifestV2};
use super::{ColumnEntry, Identity};
use crate::codec::MAX_KEY_WORDS;
use crate::db::Checkpoint;
use crate::files::{self, Durability, Error, Folder, Frame, Result};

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

    /// Reads the manifest of the tree in `folder`, or if that is damaged its spare copy. It does not
    /// open the database.
    pub fn read(folder: &Folder) -> Result<Manifest> {
        Manifest::read_main(folder).or_else(|error| match error {
            Error::Damaged { .. } => Manifest::read_spare(folder).or(Err(error)),
            error => Err(error),
        })
    }

    pub(crate) fn read_main(folder: &Folder) -> Result<Manifest> {
        // Asked first, because a new tree gets its manifest before anything else.
        let has_tree = folder.db().join("CURRENT").exists() || folder.spare_manifest().exists();
        match Frame::read(&folder.manifest())? {
            Some(frame) => Manifest::unseal(&frame),
            None if has_tree => Err(Error::damaged(folder.manifest(), "it is missing")),
            None => Err(Error::NoTree(folder.path().into())),
        }
    }

    pub(crate) fn read_spare(folder: &Folder) -> Result<Manifest> {
        let path = folder.spare_manifest();
        Manifest::unseal(
            &Frame::read(&path)?.ok_or_else(|| Error::damaged(&path, "it is missing"))?,
        )
    }

    /// Whether the moves of the nodes at `depth` were followed when the tree was made.
    pub fn is_expanded(&self, depth: u32) -> bool {
        self.exhausted || depth + 1 < self.levels
    }

    /// Whether the tree's folder must have a spare copy by now. Format 1 has none, since release
    /// 0.1.0 would let it go out of date.
    pub(crate) fn needs_spare(&self) -> bool {
        self.format == Format::V2 && self.levels > 0 && self.pending.is_none()
    }

    pub(crate) fn write(&self, folder: &Folder) -> Result<()> {
        files::replace(&folder.manifest(), &self.seal(), Durability::Synced)?;
        self.write_spare(folder)
    }

    /// Brings the spare copy up to date. It holds no pending change: a repair that has to use it
    /// drops whatever the database holds beyond it.
    pub(crate) fn write_spare(&self, folder: &Folder) -> Result<()> {
        let spare = Manifest { pending: None, ..self.clone() };
        if self.format == Format::V1 || Manifest::read_spare(folder).is_ok_and(|now| now == spare) {
            return Ok(());
        }
        files::replace(&folder.spare_manifest(), &spare.seal(), Durability::Synced)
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
