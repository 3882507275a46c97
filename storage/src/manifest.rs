use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::codec::MAX_KEY_WORDS;
use crate::db::Checkpoint;
use crate::files::{self, Durability};
use crate::{Error, Folder, Result};

/// How far a position must be from its twin to be stored again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Dedup {
    /// A position appears once, at the least depth that reaches it.
    #[default]
    Global,
    /// A position appears once in each level that reaches it.
    Level,
}

impl fmt::Display for Dedup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Dedup::Global => "global",
            Dedup::Level => "level",
        })
    }
}

impl FromStr for Dedup {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Dedup, Self::Err> {
        let is_named = |dedup: &Dedup| dedup.to_string().eq_ignore_ascii_case(text.trim());
        [Dedup::Global, Dedup::Level].into_iter().find(is_named).ok_or("dedup is global or level")
    }
}

/// Keeps, of each level's new positions, the `width` least by a seeded hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sampling {
    /// The most nodes in a level.
    pub width: u64,
    /// Chooses among the samples.
    pub seed: u64,
}

impl Sampling {
    /// At most `width` nodes in a level, chosen by `seed`.
    pub fn new(width: u64, seed: u64) -> Sampling {
        Sampling { width, seed }
    }
}

/// All that decides which nodes a tree has. Two jobs with one identity write the same tree.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    /// The name of the rules.
    pub game: String,
    /// Their version.
    pub version: String,
    /// The words in a key.
    pub key_words: usize,
    /// How transpositions are merged.
    pub dedup: Dedup,
    /// How levels are thinned, if they are.
    pub sampling: Option<Sampling>,
    /// A hash of the keys of level 0.
    pub roots: u128,
}

impl Identity {
    /// How the rules of this, a stored tree, differ from these.
    pub fn other_rules(&self, game: &str, version: &str, key_words: usize) -> Option<String> {
        if self.game != game {
            Some(format!("its game is {}, not {game}", self.game))
        } else if self.version != version {
            Some(format!("its rules are version {:?}, not {version:?}", self.version))
        } else {
            (self.key_words != key_words).then(|| "its positions have another size".into())
        }
    }

    /// The first way in which this, a stored tree, differs from what was `asked` for.
    pub(crate) fn difference(&self, asked: &Identity) -> Option<String> {
        if let Some(difference) = self.other_rules(&asked.game, &asked.version, asked.key_words) {
            Some(difference)
        } else if self.dedup != asked.dedup {
            Some(format!("its dedup is {}, not {}", self.dedup, asked.dedup))
        } else if self.sampling != asked.sampling {
            let describe = |sampling| match sampling {
                Some(Sampling { width, seed }) => format!("width {width} and seed {seed}"),
                None => "no width".into(),
            };
            Some(format!(
                "it has {}, and this job {}",
                describe(self.sampling),
                describe(asked.sampling)
            ))
        } else if self.roots != asked.roots {
            Some("it starts from another position".into())
        } else {
            None
        }
    }
}

/// The solved values of a tree, as it stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Solution {
    /// Tells its pages from those of any other.
    pub(crate) number: u64,
    /// How many nodes are lost, drawn and won for the side to move.
    pub counts: [u64; 3],
}

/// What a tree is, and how much of it the database must hold.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manifest {
    /// Which tree this is.
    pub identity: Identity,
    /// How many levels are committed.
    pub levels: u32,
    /// The depth that the last job was asked for, if it had one.
    pub goal: Option<u32>,
    /// Whether the last level is known to lead to no new position.
    pub exhausted: bool,
    pub(crate) pending: Option<Pending>,
    /// Its values, if it was solved and has not changed since.
    pub solution: Option<Solution>,
}

/// A change to the database that was begun, and that the next writer must see to its end.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Pending {
    /// The next level, or a solution, is being added, from this point on.
    Ingest(Checkpoint),
    /// Levels past the count are being deleted.
    Trim,
}

impl Manifest {
    /// Reads the manifest of the tree in `folder`, without opening its database.
    pub fn read(folder: &Folder) -> Result<Manifest> {
        let path = folder.manifest();
        // In this order, because a new tree gets its manifest first.
        let has_db = folder.db().join("CURRENT").exists();
        match files::read_record::<Manifest>(&path)? {
            Some(manifest) if (1..=MAX_KEY_WORDS).contains(&manifest.identity.key_words) => {
                Ok(manifest)
            }
            Some(_) => Err(Error::damaged(path, "its key width is impossible")),
            None if has_db => Err(Error::damaged(folder.path(), "plytree.manifest is missing")),
            None => Err(Error::NoTree(folder.path().into())),
        }
    }

    pub(crate) fn write(&self, folder: &Folder) -> Result<()> {
        files::write_record(&folder.manifest(), self, Durability::Synced)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_format_is_fixed() {
        let identity = Identity {
            game: "go".into(),
            version: "3".into(),
            key_words: 2,
            dedup: Dedup::Level,
            sampling: Some(Sampling { width: 9, seed: 7 }),
            roots: 300,
        };
        let manifest = Manifest {
            identity,
            levels: 13,
            goal: Some(12),
            exhausted: false,
            pending: Some(Pending::Trim),
            solution: Some(Solution { number: 5, counts: [1, 2, 3] }),
        };
        let bytes = files::seal(&manifest);
        let body =
            b"plytree\0\x01\0\0\0\x02go\x013\x02\x01\x01\x09\x07\xfb\x2c\x01\x0d\x01\x0c\x00\x01\x01\x01\x05\x01\x02\x03";
        assert_eq!(
            bytes,
            [body.as_slice(), &xxhash_rust::xxh3::xxh3_64(body).to_le_bytes()].concat()
        );
        assert_eq!(files::unseal::<Manifest>(&bytes, "".as_ref()).unwrap(), manifest);
    }
}
