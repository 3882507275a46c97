//! What every job has: its settings, its share of memory, its budgets and progress, its work
//! folder and its errors. The rest of the crate stands on this.

mod budget;
mod error;
mod fingerprint;
mod forecast;
mod game_files;
mod key_width;
mod monitor;
mod orbit;
mod paged_array;
mod progress;
mod resources;
mod root_file;
mod roots;
mod sample_hash;
mod work_folder;
pub(crate) mod work_record;

use std::fmt;
use std::sync::Arc;

pub use budget::{Budget, Stop};
pub use error::{Error, ErrorKind, Result};
pub(crate) use fingerprint::{check_rules, fingerprint};
pub use forecast::{Estimate, Forecast};
pub(crate) use forecast::{estimate, forecast};
pub use game_files::GameFiles;
pub(crate) use game_files::Visited;
pub(crate) use key_width::with_width;
pub(crate) use monitor::Monitor;
pub(crate) use orbit::{Orbit, is_exchanged};
pub(crate) use paged_array::{PAGE, PagedArray};
use plytree_engine::Rules;
use plytree_storage::{self as storage, Dedup, Folder, Identity, Manifest, RootsSource, Sampling};
pub use progress::{Control, Phase, Progress};
pub use resources::{MIN_MEMORY, Resources};
pub(crate) use resources::{MemoryPlan, check_folder};
pub use roots::Roots;
pub(crate) use roots::{RootsHash, table_pieces};
pub(crate) use sample_hash::SampleHash;
pub(crate) use work_folder::WorkFolder;

/// The deepest level of any tree.
pub const MAX_DEPTH: u32 = 10_000;

/// The greatest [`Sampling::width`].
pub const MAX_WIDTH: u64 = 10_000_000_000;

/// How deep a tree should go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// To this level, which is not expanded.
    Plies(u32),
    /// Until no new position is left.
    All,
}

impl Depth {
    pub(crate) fn plies(self) -> Option<u32> {
        match self {
            Depth::Plies(plies) => Some(plies),
            Depth::All => None,
        }
    }
}

impl fmt::Display for Depth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Depth::Plies(plies) => plies.fmt(f),
            Depth::All => f.pad("all"),
        }
    }
}

/// The tree that [`generate`](crate::generate()) should make.
#[derive(Clone)]
#[non_exhaustive]
pub struct Job {
    /// The game.
    pub rules: Arc<dyn Rules>,
    /// The positions at level 0.
    pub roots: Roots,
    /// How deep to go.
    pub depth: Depth,
    /// How transpositions are merged.
    pub dedup: Dedup,
    /// How levels are thinned, if they are.
    pub sampling: Option<Sampling>,
    /// Keeps only the positions that these files reach. If the roots are just the game's usual start,
    /// so is each position that a file sets up and no other leads to.
    pub within: Option<GameFiles>,
    /// Stores one position of each class of [images](plytree_engine::Game::images), which stands for all.
    pub symmetry: bool,
    /// When to stop short.
    pub budget: Budget,
}

impl Job {
    /// The tree from the game's usual start, whole and with global dedup.
    pub fn new(rules: Arc<dyn Rules>, depth: Depth) -> Job {
        Job {
            roots: rules.start().into(),
            rules,
            depth,
            dedup: Dedup::Global,
            sampling: None,
            within: None,
            symmetry: false,
            budget: Budget::default(),
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        if let Some(Sampling { width, .. }) = self.sampling
            && !(1..=MAX_WIDTH).contains(&width)
        {
            return Err(Error::Input(format!("a width is 1 to {MAX_WIDTH}, not {width}")));
        }
        if self.sampling.is_some() && self.within.is_some() {
            return Err(Error::Input(
                "a tree has a width or is kept within a file, and not both".into(),
            ));
        }
        if self.symmetry && self.within.is_some() {
            return Err(Error::Input(
                "a tree is folded by symmetry or kept within a file, and not both".into(),
            ));
        }
        if self.budget.nodes == Some(0) {
            return Err(Error::Input("a node budget must have room for the root".into()));
        }
        match self.depth {
            Depth::Plies(plies) if plies > MAX_DEPTH => {
                Err(Error::Input(format!("a tree goes to depth {MAX_DEPTH} at most, not {plies}")))
            }
            _ => Ok(()),
        }
    }

    /// The job as it is run: with `symmetry`, its rules and its roots are folded.
    pub(crate) fn prepared(&self) -> Result<Job> {
        let rules = self.rules.with_folding(self.symmetry);
        if self.symmetry && Orbit::of(&*rules, &rules.start())?.symmetries == 1 {
            return Err(Error::Input(format!("{} declares no symmetry", rules.name())));
        }
        Ok(Job { roots: self.roots.folded(&*rules)?, rules, ..self.clone() })
    }

    /// Refuses a job within a file, on behalf of `what` cannot serve one.
    pub(crate) fn check_not_within(&self, what: &str) -> Result<()> {
        let refusal = || {
            Error::Input(format!(
                "a tree within a file takes no {what}, as it is made about as fast as the file is read"
            ))
        };
        self.within.as_ref().map_or(Ok(()), |_| Err(refusal()))
    }

    /// The identity of its tree, which is refused if `folder` holds another.
    ///
    /// Listing the roots of a table takes minutes, so they are hashed only as they are stored, and
    /// two tables compare by their pieces.
    pub(crate) fn identity_for(&self, folder: &Folder, monitor: &Monitor) -> Result<Identity> {
        let mut asked = self.identity(0);
        if matches!(asked.roots_source, RootsSource::Pieces(_) | RootsSource::Material(_)) {
            self.roots.check(&*self.rules)?;
        } else {
            asked.roots = self.roots.survey(&*self.rules, monitor)?.1;
        }
        let Ok(Manifest { identity: mut stored, .. }) = Manifest::read(folder) else {
            return Ok(asked);
        };
        if let Some(pieces) = table_pieces(&stored) {
            stored.roots_source = RootsSource::Pieces(pieces);
        }
        match stored.difference(&asked) {
            Some(difference) => {
                Err(storage::Error::Different { path: folder.path().into(), difference }.into())
            }
            None => Ok(Identity { roots: stored.roots, ..asked }),
        }
    }

    pub(crate) fn identity(&self, roots: u128) -> Identity {
        Identity {
            game: self.rules.name(),
            version: self.rules.version(),
            is_namesake: fingerprint::is_namesake(&*self.rules),
            key_words: self.rules.key_words(),
            dedup: self.dedup,
            sampling: self.sampling,
            roots,
            roots_source: self.roots.source(),
            within: None,
            symmetry: self.symmetry,
        }
    }
}
