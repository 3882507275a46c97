//! Flags that several commands share.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use plytree_engine::text::{Encoding, Line, ReadOptions, play_line};
use plytree_engine::{Key, Record, Rules, Steps, foreign, games};
use plytree_pipeline::job_file::{Settings, parse_count, parse_size, parse_threads};
use plytree_pipeline::{Dedup, Resources, Tree};

use crate::failure::{Failure, Result};

#[derive(Args, Debug, Default)]
pub(crate) struct GameOptions {
    /// The game, such as russian or connect4-5x4; `plytree games` lists them
    #[arg(long)]
    pub(crate) game: Option<String>,
    /// A shared object with your own rules, in place of --game
    #[arg(long, value_name = "LIB", conflicts_with = "game")]
    pub(crate) rules: Option<PathBuf>,
}

impl GameOptions {
    pub(crate) fn rules(&self) -> Result<Arc<dyn Rules>> {
        match (&self.game, &self.rules) {
            (Some(name), _) => Ok(games::by_name(name)?),
            (None, Some(library)) => Ok(load(library)?),
            (None, None) => Err(Failure::no_game()),
        }
    }

    pub(crate) fn is_given(&self) -> bool {
        self.game.is_some() || self.rules.is_some()
    }
}

#[derive(Args, Debug)]
pub(crate) struct TreeOptions {
    /// The tree's folder
    pub(crate) dir: PathBuf,
    /// The shared object with the tree's rules, unless its game is built in
    #[arg(long, value_name = "LIB")]
    rules: Option<PathBuf>,
}

impl TreeOptions {
    pub(crate) fn rules(&self) -> plytree_pipeline::Result<Arc<dyn Rules>> {
        match &self.rules {
            Some(library) => Ok(load(library)?),
            None => Tree::built_in_rules(&self.dir),
        }
    }

    pub(crate) fn open(&self) -> Result<Tree> {
        let tree = Tree::open_with(&self.dir, self.rules()?, None)?;
        if let Some(damage) = tree.damage().first() {
            // The answer matters more than the warning.
            let _ = writeln!(io::stderr(), "plytree: warning: {damage}; `plytree repair` mends it");
        }
        Ok(tree)
    }

    /// Checks `--rules` against the tree, for a command that has no other use for them.
    pub(crate) fn check_rules(&self) -> Result {
        self.rules.as_ref().map_or(Ok(()), |_| self.open().map(drop))
    }
}

fn load(library: &Path) -> plytree_engine::Result<Arc<dyn Rules>> {
    // SAFETY: the user named this library to have it run. A tree's files never name one.
    unsafe { foreign::load(library) }
}

#[derive(Args, Debug, Default)]
pub(crate) struct PositionOptions {
    /// A position in the game's usual text, such as "W:Wc3,Ka1:Bb6" [default: the start]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = not_a_flag)]
    pub(crate) position: Option<String>,
    /// Moves to play from there, such as "c3-d4 f6-e5"
    #[arg(long, value_name = "MOVES")]
    pub(crate) line: Option<String>,
}

/// A board may begin with hyphens, for its empty squares. A flag in its place means that it is missing.
fn not_a_flag(text: &str) -> std::result::Result<String, &'static str> {
    let name = text.strip_prefix("--").map(|rest| rest.split('=').next().unwrap_or(rest));
    let is_flag = name.is_some_and(|name| {
        name.chars().all(|c| c.is_ascii_lowercase() || c == '-')
            && name.contains(|c| !"-xobw".contains(c))
    });
    if is_flag { Err("it needs a position, and that is a flag") } else { Ok(text.into()) }
}

impl PositionOptions {
    pub(crate) fn is_given(&self) -> bool {
        self.position.is_some() || self.line.is_some()
    }

    /// The position that these flags describe.
    pub(crate) fn key(&self, rules: &dyn Rules) -> Result<Key> {
        let start = self.start(rules)?.unwrap_or_else(|| rules.start());
        Ok(Line::play(rules, start, self.moves())?.end)
    }

    /// The game that these flags describe.
    pub(crate) fn record(&self, rules: &Arc<dyn Rules>) -> Result<Record> {
        let start = self.start(&**rules)?.unwrap_or_else(|| rules.start());
        let mut record = Record::new(Arc::clone(rules), start);
        play_line(&mut record, self.moves())?;
        Ok(record)
    }

    /// The position of `--position`.
    pub(crate) fn start(&self, rules: &dyn Rules) -> Result<Option<Key>> {
        Ok(self.position.as_ref().map(|text| rules.parse_position(text)).transpose()?)
    }

    /// The text of `--line`, which may be empty.
    pub(crate) fn moves(&self) -> &str {
        self.line.as_deref().unwrap_or("")
    }
}

#[derive(Args, Debug, Default)]
pub(crate) struct EncodingOptions {
    /// The file's encoding, such as windows-1251 [default: detected]
    #[arg(long, value_name = "NAME")]
    encoding: Option<Encoding>,
}

impl EncodingOptions {
    pub(crate) fn read_options(&self) -> ReadOptions {
        let mut options = ReadOptions::default();
        options.encoding = self.encoding;
        options
    }
}

#[derive(Args, Debug, Default)]
pub(crate) struct StepOptions {
    /// In draughts, count each route of a capture, as the published series of checkers does
    #[arg(long)]
    capture_routes: bool,
}

impl StepOptions {
    pub(crate) fn steps(&self) -> Steps {
        if self.capture_routes { Steps::CaptureRoutes } else { Steps::Moves }
    }
}

// With the game, these decide which nodes a tree has.
#[derive(Args, Debug)]
pub(crate) struct NodeOptions {
    #[command(flatten)]
    start: PositionOptions,
    /// Start from every position in this file, which may be a list, CSV, or games; - is standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["position", "line", "pieces", "material"])]
    roots: Option<PathBuf>,
    /// Keep only the positions of this file's games or lists; a changed file makes the tree anew, with its columns
    #[arg(long, value_name = "FILE", conflicts_with = "width")]
    within: Option<PathBuf>,
    /// Leave out what cannot be read of that file, and do not fail
    #[arg(long)]
    skip_bad: bool,
    #[command(flatten)]
    encoding: EncodingOptions,
    /// Start from every draughts position with at most this many pieces
    #[arg(long, value_name = "N", conflicts_with_all = ["position", "line"])]
    pieces: Option<u32>,
    /// Start from every legal chess position with these pieces, such as KRvK
    #[arg(long, value_name = "PIECES", conflicts_with_all = ["position", "line", "pieces"])]
    material: Option<String>,
    /// Store one position of each class of mirror images; queries still take any
    #[arg(long)]
    symmetry: bool,
    /// Store a position once in the tree, or once in each level that reaches it [default: global]
    #[arg(long, value_name = "global|level")]
    dedup: Option<Dedup>,
    /// Keep at most this many positions of each level, which makes the tree a sample
    #[arg(long, value_name = "N", value_parser = parse_count)]
    width: Option<u64>,
    /// Chooses the sample, given a width [default: 0]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
}

impl NodeOptions {
    pub(crate) fn settings(self, game: GameOptions) -> Settings {
        let mut settings = Settings::default();
        settings.game = game.game;
        settings.rules = game.rules;
        settings.position = self.start.position;
        settings.line = self.start.line;
        settings.roots = self.roots;
        settings.within = self.within;
        settings.skip_bad = self.skip_bad;
        settings.reading = self.encoding.read_options();
        settings.pieces = self.pieces;
        settings.material = self.material;
        settings.symmetry = self.symmetry;
        settings.dedup = self.dedup;
        settings.width = self.width;
        settings.seed = self.seed;
        settings
    }
}

#[derive(Args, Debug, Default)]
pub(crate) struct ResourceOptions {
    /// The most threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = parse_threads)]
    pub(crate) threads: Option<usize>,
    /// The most memory for the whole process, at least 64MiB [default: half of what it may use]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    pub(crate) memory: Option<u64>,
    /// A folder for temporary files [default: the tree's]
    #[arg(long, value_name = "DIR")]
    pub(crate) scratch: Option<PathBuf>,
}

impl ResourceOptions {
    pub(crate) fn resources(&self) -> Resources {
        let mut resources = Resources::default();
        resources.threads = self.threads;
        resources.memory = self.memory;
        resources.scratch.clone_from(&self.scratch);
        resources
    }
}
