//! What decides which nodes a tree has.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Which transpositions are merged.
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

/// Where a tree's roots came from. It lets level 0 be made again.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum RootsSource {
    /// A list that only the user has. Format 1 says no more of any tree.
    #[default]
    Elsewhere,
    /// This one position.
    Position(Vec<u64>),
    /// Every position with at most so many pieces.
    Pieces(u32),
    /// Every chess position with these pieces, written as in `KRvK`.
    Material(String),
}

/// All that decides which nodes a tree has. Two jobs with one identity write the same tree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Identity {
    /// The name of the rules.
    pub game: String,
    /// Their version.
    pub version: String,
    /// Whether the rules are a user's own, though their name and version are a built-in game's.
    /// Format 1 does not record this, so it may be unset for such a tree.
    pub is_namesake: bool,
    /// The words in a key.
    pub key_words: usize,
    /// How transpositions are merged.
    pub dedup: Dedup,
    /// How levels are thinned, if they are.
    pub sampling: Option<Sampling>,
    /// A hash of the keys of level 0. For a table of pieces or of material it is 0 until they are stored.
    pub roots: u128,
    /// How they were given.
    pub roots_source: RootsSource,
    /// If it keeps only the positions of a file, a hash of those.
    pub within: Option<u128>,
    /// Whether one node stands for a position and all its images. Then [`RootsSource::Position`] is the
    /// root as it was given, and level 0 may hold an image of that.
    pub symmetry: bool,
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
    pub fn difference(&self, asked: &Identity) -> Option<String> {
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
        } else if self.symmetry != asked.symmetry {
            let [stored, asked] = if self.symmetry { ["is", "is not"] } else { ["is not", "is"] };
            Some(format!("it {stored} folded by symmetry, and this job {asked}"))
        } else if self.within != asked.within {
            Some(match (self.within, asked.within) {
                (None, _) => "it is not kept within a file".into(),
                (_, None) => "it is kept within a file, and this job is not".into(),
                _ => "it is kept within other positions".into(),
            })
        } else {
            self.other_roots(asked)
        }
    }

    fn other_roots(&self, asked: &Identity) -> Option<String> {
        use RootsSource::{Elsewhere, Material, Pieces, Position};
        let describe = |source: &RootsSource| match source {
            Elsewhere => "other positions".into(),
            Position(_) => "one position".into(),
            Pieces(pieces) => format!("every position of up to {pieces} pieces"),
            Material(material) => format!("every position of {material}"),
        };
        match (&self.roots_source, &asked.roots_source) {
            (Pieces(stored), Pieces(asked)) if stored == asked => None,
            (Material(stored), Material(asked)) if stored == asked => None,
            (Position(stored), Position(asked)) if stored != asked => {
                Some("it starts from another position".into())
            }
            (Elsewhere | Position(_), _) | (_, Elsewhere) if self.roots == asked.roots => None,
            (Elsewhere | Position(_), Position(_)) => {
                Some("it starts from another position".into())
            }
            (Elsewhere, Elsewhere) => Some("it starts from other positions".into()),
            (stored, asked) => Some(format!(
                "it starts from {}, and this job from {}",
                describe(stored),
                describe(asked)
            )),
        }
    }
}
