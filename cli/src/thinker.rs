//! The flags of a search, which `best`, `play` and `engine` share.

use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use plytree_engine::search::{Algorithm, MAX_DEPTH, Search};
use plytree_engine::{Record, Rules};
use plytree_pipeline::Tree;

use crate::failure::{Failure, Result};
use crate::units::{Count, Size, Threads, Time};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Method {
    Alphabeta,
    Mcts,
}

#[derive(clap::Args, Debug)]
pub(crate) struct SearchOptions {
    /// The plies of alpha-beta, or `all`; as 4,6@7,all@9 it changes at a game's 7th and 9th ply
    #[arg(long, value_name = "N")]
    pub(crate) depth: Option<Depths>,
    /// The longest that a search takes [default: 1s, if there is no other limit]
    #[arg(long, value_name = "TIME")]
    pub(crate) time: Option<Time>,
    /// The playouts of MCTS
    #[arg(long, value_name = "N")]
    pub(crate) iterations: Option<Count>,
    /// The C of UCT [default: the square root of 2]
    #[arg(long, value_name = "C")]
    exploration: Option<f64>,
    /// Chooses random moves and playouts [default: 0]
    #[arg(long, value_name = "S")]
    pub(crate) seed: Option<u64>,
    /// A solved tree, whose values are used
    #[arg(long, value_name = "DIR")]
    pub(crate) tree: Option<PathBuf>,
    /// The threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<Threads>,
    /// The memory for the table or the search trees [default: 256MiB]
    #[arg(long, value_name = "SIZE")]
    pub(crate) memory: Option<Size>,
}

/// Each ply of a game, from 1, at which a depth begins.
#[derive(Clone, Debug)]
pub(crate) struct Depths(Vec<(usize, u32)>);

impl FromStr for Depths {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Depths, String> {
        let stage = |text: &str| {
            let (depth, from) = text.trim().split_once('@').unwrap_or((text.trim(), "1"));
            let depth = if depth.eq_ignore_ascii_case("all") {
                Some(MAX_DEPTH)
            } else {
                depth.parse().ok()
            };
            from.parse().ok().zip(depth.filter(|depth| (1..=MAX_DEPTH).contains(depth)))
        };
        let stages = text.split(',').map(stage).collect::<Option<Vec<_>>>();
        let stages =
            stages.filter(|stages| stages[0].0 == 1 && stages.is_sorted_by(|a, b| a.0 < b.0));
        stages
            .map(Depths)
            .ok_or(format!("a depth is 1 to {MAX_DEPTH} or all, or a series such as 4,6@7,all@9"))
    }
}

/// [`SearchOptions`], with their tree open.
pub(crate) struct Thinker {
    pub(crate) options: SearchOptions,
    pub(crate) tree: Option<Tree>,
}

impl Thinker {
    pub(crate) fn new(options: SearchOptions, rules: &Arc<dyn Rules>) -> Result<Thinker> {
        let tree = options
            .tree
            .as_ref()
            .map(|dir| Tree::open_with(dir, Arc::clone(rules), None))
            .transpose()?;
        if let Some((dir, _)) =
            options.tree.as_ref().zip(tree.as_ref()).filter(|(_, tree)| !tree.is_solved())
        {
            return Err(Failure::input(format!(
                "{} is not solved; `plytree solve` does that",
                dir.display()
            )));
        }
        let thinker = Thinker { options, tree };
        let record = Record::new(Arc::clone(rules), rules.start());
        [Method::Alphabeta, Method::Mcts]
            .into_iter()
            .try_for_each(|method| thinker.search(method, &record).check())?;
        Ok(thinker)
    }

    /// The settings for the next move of a game. The other method's limit is left out.
    pub(crate) fn search<'a>(&'a self, method: Method, record: &'a Record) -> Search<'a> {
        let (options, mut search) = (&self.options, Search::default());
        if method == Method::Mcts {
            (search.algorithm, search.iterations) =
                (Algorithm::Mcts, options.iterations.map(|count| count.0));
        } else {
            let mut stages = options.depth.iter().flat_map(|depths| &depths.0);
            search.depth = stages
                .rfind(|&&(from, _)| from <= record.positions().len())
                .map(|&(_, depth)| depth);
        }
        search.time = options.time.map(|time| time.0);
        search.exploration = options.exploration.unwrap_or(search.exploration);
        search.memory = options.memory.map_or(search.memory, |size| size.0);
        (search.seed, search.threads) =
            (options.seed.unwrap_or(0), options.threads.map(|threads| threads.0));
        (search.history, search.oracle) =
            (record.history(), self.tree.as_ref().map(|tree| tree as _));
        search
    }
}
