//! The flags of a search, which `best`, `play` and `engine` share.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use plytree_engine::Rules;
use plytree_engine::play::{DepthSchedule, SearchSettings};
use plytree_engine::search::{Algorithm, Oracle};
use plytree_pipeline::Tree;
use plytree_pipeline::job_file::{parse_count, parse_size, parse_threads, parse_time};

use crate::failure::Result;
use crate::options::GameOptions;

/// An [`Algorithm`], as a flag or a request to the server names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Method {
    Alphabeta,
    Mcts,
}

impl From<Method> for Algorithm {
    fn from(method: Method) -> Algorithm {
        match method {
            Method::Alphabeta => Algorithm::AlphaBeta,
            Method::Mcts => Algorithm::Mcts,
        }
    }
}

#[derive(clap::Args, Debug)]
pub(crate) struct SearchOptions {
    /// The plies of alpha-beta, or `all`; as 4,6@7,all@9 it changes at a game's 7th and 9th ply
    #[arg(long, value_name = "N")]
    depth: Option<DepthSchedule>,
    /// The longest that a search takes [default: 1s, if there is no other limit]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pub(crate) time: Option<Duration>,
    /// The playouts of MCTS
    #[arg(long, value_name = "N", value_parser = parse_count)]
    iterations: Option<u64>,
    /// The C of UCT [default: the square root of 2]
    #[arg(long, value_name = "C")]
    exploration: Option<f64>,
    /// Chooses random moves and playouts [default: 0]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// A solved tree, whose values are used, or a book to play from
    #[arg(long, value_name = "DIR")]
    pub(crate) tree: Option<PathBuf>,
    /// The threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = parse_threads)]
    threads: Option<usize>,
    /// The memory for the table or the search trees [default: 256MiB]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    memory: Option<u64>,
}

impl SearchOptions {
    /// The rules that `game` names, or else those of `--tree`.
    pub(crate) fn rules(&self, game: &GameOptions) -> Result<Arc<dyn Rules>> {
        match &self.tree {
            Some(dir) if !game.is_given() => Ok(Tree::built_in_rules(dir)?),
            _ => game.rules(),
        }
    }

    /// Opens the tree of `--tree`.
    pub(crate) fn open_tree(&self, rules: &Arc<dyn Rules>) -> Result<Option<Tree>> {
        self.tree.as_deref().map(|dir| open_oracle(dir, rules)).transpose()
    }

    /// The checked settings, which take known values from `tree`.
    pub(crate) fn settings<'a>(&self, tree: Option<&'a Tree>) -> Result<SearchSettings<'a>> {
        let mut settings = SearchSettings::default();
        settings.depth = self.depth.clone();
        settings.iterations = self.iterations;
        settings.time = self.time;
        settings.exploration = self.exploration;
        settings.seed = self.seed.unwrap_or(0);
        settings.threads = self.threads;
        settings.memory = self.memory;
        settings.oracle = tree.map(|tree| tree as &dyn Oracle);
        settings.check()?;
        Ok(settings)
    }
}

/// Opens a tree for a search to use, which must be solved or a book.
pub(crate) fn open_oracle(dir: &Path, rules: &Arc<dyn Rules>) -> Result<Tree> {
    let tree = Tree::open_with(dir, Arc::clone(rules), None)?;
    tree.as_oracle()?;
    Ok(tree)
}
