//! Flags that several commands share.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use plytree_engine::{Key, Record, Rules, foreign, games};
use plytree_pipeline::{Resources, Tree};

use crate::failure::{Failure, Result};
use crate::units::{Size, Threads};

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
            (None, Some(library)) => load(library),
            (None, None) => Err(Failure::input("this command needs --game or --rules")),
        }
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
        self.rules.as_deref().map_or_else(|| Tree::built_in_rules(&self.dir), load)
    }

    pub(crate) fn open(&self) -> Result<Tree> {
        Ok(Tree::open_with(&self.dir, self.rules()?, None)?)
    }

    /// For a command that needs no rules: refuses the wrong ones all the same.
    pub(crate) fn check_rules(&self) -> Result {
        self.rules.as_ref().map_or(Ok(()), |_| self.open().map(drop))
    }
}

fn load<E: From<plytree_engine::Error>>(library: &Path) -> std::result::Result<Arc<dyn Rules>, E> {
    // SAFETY: the user named this library to have it run. A tree's files never name one.
    Ok(unsafe { foreign::load(library) }?)
}

#[derive(Args, Debug, Default)]
pub(crate) struct PositionOptions {
    /// A position in the game's usual text, such as "W:Wc3,Ka1:Bb6" [default: the start]
    #[arg(long, value_name = "TEXT")]
    pub(crate) position: Option<String>,
    /// Moves to play from there, such as "c3-d4 f6-e5"
    #[arg(long, value_name = "MOVES")]
    pub(crate) line: Option<String>,
}

impl PositionOptions {
    /// The position that these flags describe.
    pub(crate) fn key(&self, rules: &dyn Rules) -> Result<Key> {
        let start = self.start(rules)?.unwrap_or_else(|| rules.start());
        Ok(self.play(rules, start)?.0)
    }

    pub(crate) fn start(&self, rules: &dyn Rules) -> Result<Option<Key>> {
        Ok(self.position.as_ref().map(|text| rules.parse_position(text)).transpose()?)
    }

    /// The game that these flags describe.
    pub(crate) fn record(&self, rules: &Arc<dyn Rules>) -> Result<Record> {
        let mut record =
            Record::new(Arc::clone(rules), self.start(&**rules)?.unwrap_or_else(|| rules.start()));
        for (ply, text) in (1..).zip(self.moves()) {
            record
                .play(text)
                .map_err(|error| Failure::from(error).at(format!("ply {ply} of the line")))?;
        }
        Ok(record)
    }

    fn moves(&self) -> impl Iterator<Item = &str> {
        self.line.iter().flat_map(|line| line.split_whitespace()).filter_map(without_number)
    }

    /// Plays the line from `key`. Returns where it ends, and after how many plies.
    pub(crate) fn play(&self, rules: &dyn Rules, mut key: Key) -> Result<(Key, u32)> {
        let mut plies = 0;
        for text in self.moves() {
            plies += 1;
            let at_ply = |error| Failure::from(error).at(format!("ply {plies} of the line"));
            key = rules.play(&key, text).map_err(at_ply)?.key;
        }
        Ok((key, plies))
    }
}

/// A word of a line without a move number such as `1.` or `4...`, unless that is all of it.
fn without_number(word: &str) -> Option<&str> {
    let after_digits = word.trim_start_matches(|c: char| c.is_ascii_digit());
    let text =
        if after_digits.starts_with('.') { after_digits.trim_start_matches('.') } else { word };
    Some(text).filter(|text| !text.is_empty())
}

#[derive(Args, Debug, Default)]
pub(crate) struct ResourceOptions {
    /// The most threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    pub(crate) threads: Option<Threads>,
    /// The most memory for the whole process, at least 64MiB [default: half of what it may use]
    #[arg(long, value_name = "SIZE")]
    pub(crate) memory: Option<Size>,
    /// A folder for temporary files [default: the tree's]
    #[arg(long, value_name = "DIR")]
    pub(crate) scratch: Option<PathBuf>,
}

impl ResourceOptions {
    pub(crate) fn resources(&self) -> Resources {
        let mut resources = Resources::default();
        resources.threads = self.threads.map(|threads| threads.0);
        resources.memory = self.memory.map(|size| size.0);
        resources.scratch.clone_from(&self.scratch);
        resources
    }
}
