//! A job's settings, and the job that they make.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use plytree_engine::pdn::Fault;
use plytree_engine::text::{Line, ReadOptions, Reader};
use plytree_engine::{Key, Rules, foreign, games};
use plytree_storage::{Dedup, Sampling};
use toml::Spanned;

use super::error::SettingsError;
use super::syntax::JobFile;
use crate::job::{Budget, Depth, GameFiles, Job, Resources, Roots};

type Result<T> = std::result::Result<T, SettingsError>;

/// What someone has said of a job. Any of it may be missing, and none of it is checked yet.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// The name of a built-in game.
    pub game: Option<String>,
    /// In place of `game`: the path of a plug-in.
    pub rules: Option<PathBuf>,
    /// How deep to go. Within a file, the default is all the way.
    pub depth: Option<Depth>,
    /// The tree's folder.
    pub out: Option<PathBuf>,
    /// The text of the position to start from. The default is the game's usual start.
    pub position: Option<String>,
    /// Moves to play from that position, to reach the root.
    pub line: Option<String>,
    /// In place of a position: a file of roots.
    pub roots: Option<PathBuf>,
    /// In place of a position: every draughts position with at most so many pieces.
    pub pieces: Option<u32>,
    /// In place of a position: every chess position with these pieces, as in `KRvK`.
    pub material: Option<String>,
    /// Whether one node stands for a position and all its images.
    pub symmetry: bool,
    /// A file of games or positions, which are all that the tree keeps.
    pub within: Option<PathBuf>,
    /// Whether to leave out what cannot be read of that file.
    pub skip_bad: bool,
    /// How transpositions are merged. The default is global.
    pub dedup: Option<Dedup>,
    /// The most positions in a level, which makes the tree a sample.
    pub width: Option<u64>,
    /// Chooses the sample. The default is 0.
    pub seed: Option<u64>,
    /// How all of these files are read, and a job file.
    pub reading: ReadOptions,
    /// When to stop short.
    pub budget: Budget,
    /// What the job may use.
    pub resources: Resources,
    places: Places,
}

/// Where a job file gave the settings that only the game can judge.
#[derive(Clone, Debug, Default)]
struct Places {
    game: Option<String>,
    position: Option<String>,
    line: Option<String>,
    material: Option<String>,
}

impl Settings {
    /// Takes each setting that is missing from the job file at `path`.
    ///
    /// A setting that is given also overrides its alternatives in the file: `game` overrides
    /// `rules`, and `roots` overrides `position`, and so on.
    pub fn fill_in_from(&mut self, path: &Path) -> Result<()> {
        let file = JobFile::read(path, &self.reading)?;
        let keys = file.keys()?;
        let fill_text = |setting: &mut Option<String>, value: Option<Spanned<String>>| {
            let value = value.filter(|_| setting.is_none())?;
            let place = file.place(value.span().start);
            *setting = Some(value.into_inner());
            Some(place)
        };
        if self.game.is_none() && self.rules.is_none() {
            self.places.game = fill_text(&mut self.game, keys.game);
            self.rules = keys.rules;
        }
        if self.roots.is_none() && self.pieces.is_none() && self.material.is_none() {
            if self.position.is_none() && self.line.is_none() {
                self.roots = keys.roots;
                self.pieces = keys.pieces;
                self.places.material = fill_text(&mut self.material, keys.material);
            }
            self.places.position = fill_text(&mut self.position, keys.position);
            self.places.line = fill_text(&mut self.line, keys.line);
        }
        fill(&mut self.reading.encoding, keys.encoding);
        fill(&mut self.within, keys.within);
        self.skip_bad |= keys.skip_bad;
        self.symmetry |= keys.symmetry;
        fill(&mut self.depth, keys.depth);
        fill(&mut self.out, keys.out);
        fill(&mut self.dedup, keys.dedup);
        fill(&mut self.width, keys.width);
        fill(&mut self.seed, keys.seed);
        fill(&mut self.budget.time, keys.max_time);
        fill(&mut self.budget.disk, keys.max_disk);
        fill(&mut self.budget.nodes, keys.max_nodes);
        fill(&mut self.resources.threads, keys.threads);
        fill(&mut self.resources.memory, keys.memory);
        fill(&mut self.resources.scratch, keys.scratch);
        Ok(())
    }

    /// Opens the built-in game that `game` names, or else the plug-in that `rules` does.
    ///
    /// # Safety
    /// If `rules` is set, by the caller or by a job file, as for [`foreign::load`].
    pub unsafe fn open_rules(&self) -> Result<Arc<dyn Rules>> {
        match (&self.game, &self.rules) {
            (Some(name), _) => located(games::by_name(name), &self.places.game),
            // SAFETY: the caller vouches for the plug-in.
            (None, Some(plug_in)) => Ok(unsafe { foreign::load(plug_in) }?),
            (None, None) => Err(SettingsError::Missing("game")),
        }
    }

    /// The job that these settings describe, in the game of `rules`.
    pub fn job(&self, rules: Arc<dyn Rules>) -> Result<Job> {
        let root = self.root(&*rules)?;
        let depth = self.depth.or(self.within.as_ref().map(|_| Depth::All));
        let mut job = Job::new(rules, depth.ok_or(SettingsError::Missing("depth"))?);
        job.within = self.within.as_ref().map(|path| GameFiles {
            reading: self.reading.clone(),
            skip_bad: self.skip_bad,
            ..GameFiles::new([path])
        });
        job.roots = match (&self.roots, self.pieces, &self.material) {
            (Some(path), ..) => self.read_roots(path, &job.rules)?,
            (None, Some(pieces), _) => Roots::pieces(pieces),
            (None, None, Some(text)) => located(Roots::material(text), &self.places.material)?,
            (None, None, None) => root.into(),
        };
        job.symmetry = self.symmetry;
        job.dedup = self.dedup.unwrap_or_default();
        job.sampling = self.width.map(|width| Sampling::new(width, self.seed.unwrap_or(0)));
        job.budget = self.budget;
        Ok(job)
    }

    /// The tree's folder, which must be given.
    pub fn folder(&self) -> Result<&Path> {
        self.out.as_deref().ok_or(SettingsError::Missing("out"))
    }

    fn read_roots(&self, path: &Path, rules: &Arc<dyn Rules>) -> Result<Roots> {
        let name = path.display();
        let mut items = Reader::open(path, Arc::clone(rules), &self.reading)?.peekable();
        if items.peek().is_none() {
            return Err(SettingsError::input(format!("{name} holds no position")));
        }
        let keys = items.map(|item| {
            let located = |fault: Fault| {
                SettingsError::input(fault.cause).at(format!("{name}, line {}", fault.line))
            };
            item?.into_position(&**rules).map_err(located)
        });
        // The folders need not exist yet, and their disk is the one that has room.
        let folder = self.resources.scratch.as_ref().or(self.out.as_ref());
        let folder = folder
            .and_then(|folder| std::path::absolute(folder).ok())
            .unwrap_or_else(std::env::temp_dir);
        Roots::try_from_iter(keys, folder.ancestors().find(|path| path.is_dir()).unwrap_or(&folder))
    }

    /// The position that `line` reaches from `position`.
    fn root(&self, rules: &dyn Rules) -> Result<Key> {
        let start = match &self.position {
            Some(text) => located(rules.parse_position(text), &self.places.position)?,
            None => rules.start(),
        };
        let line = Line::play(rules, start, self.line.as_deref().unwrap_or(""));
        Ok(located(line, &self.places.line)?.end)
    }
}

fn fill<T>(setting: &mut Option<T>, value: Option<T>) {
    *setting = setting.take().or(value);
}

/// Gives an error the place of its setting, if that came from a job file.
fn located<T>(
    result: std::result::Result<T, impl Into<SettingsError>>,
    place: &Option<String>,
) -> Result<T> {
    result.map_err(|error| match place {
        Some(place) => error.into().at(place),
        None => error.into(),
    })
}
