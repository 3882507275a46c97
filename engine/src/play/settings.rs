//! The settings of the searches that choose the moves of a whole game.

use std::str::FromStr;
use std::time::Duration;

use crate::rules::{Error, Record, Result};
use crate::search::{Algorithm, MAX_DEPTH, Oracle, Search};

/// What is asked of every search in a game. [`Search`] has the default of each missing setting.
///
/// It holds the limits of both algorithms, since the two sides may use one each.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct SearchSettings<'a> {
    /// The plies of alpha-beta.
    pub depth: Option<DepthSchedule>,
    /// The playouts of MCTS.
    pub iterations: Option<u64>,
    /// The longest that a search takes.
    pub time: Option<Duration>,
    /// The C of UCT.
    pub exploration: Option<f64>,
    /// Chooses playouts, and the moves of a random player.
    pub seed: u64,
    /// The threads of a search.
    pub threads: Option<usize>,
    /// The bytes of its table or its trees.
    pub memory: Option<u64>,
    /// Known values, such as a solved tree's.
    pub oracle: Option<&'a dyn Oracle>,
}

impl SearchSettings<'_> {
    /// Refuses the settings that a search by either algorithm would.
    pub fn check(&self) -> Result<()> {
        self.search_at(Algorithm::AlphaBeta, 1).check()?;
        self.search_at(Algorithm::Mcts, 1).check()
    }

    /// The `chosen` algorithm if the limits suit it, or else the one that they imply.
    pub fn algorithm(&self, chosen: Option<Algorithm>) -> Result<Algorithm> {
        let implied =
            if self.iterations.is_some() { Algorithm::Mcts } else { Algorithm::AlphaBeta };
        match chosen.unwrap_or(implied) {
            Algorithm::Mcts if self.depth.is_none() => Ok(Algorithm::Mcts),
            Algorithm::AlphaBeta if self.iterations.is_none() => Ok(Algorithm::AlphaBeta),
            _ => Err(Error::Input(
                "the limit does not suit the search; `depth` is a limit of alphabeta, and `iterations` of mcts".into(),
            )),
        }
    }

    /// The search for the next move of a game. The other algorithm's limit is left out.
    pub fn search<'a>(&'a self, algorithm: Algorithm, record: &'a Record) -> Search<'a> {
        Search { history: record.history(), ..self.search_at(algorithm, record.moves().len() + 1) }
    }

    /// The search for a game's move number `ply`, from 1.
    fn search_at(&self, algorithm: Algorithm, ply: usize) -> Search<'_> {
        let defaults = Search::default();
        let is_mcts = algorithm == Algorithm::Mcts;
        Search {
            algorithm,
            depth: self.depth.as_ref().filter(|_| !is_mcts).map(|schedule| schedule.at(ply)),
            iterations: self.iterations.filter(|_| is_mcts),
            time: self.time,
            exploration: self.exploration.unwrap_or(defaults.exploration),
            seed: self.seed,
            threads: self.threads,
            memory: self.memory.unwrap_or(defaults.memory),
            oracle: self.oracle,
            ..defaults
        }
    }
}

/// The depth of alpha-beta, which may change as a game goes on.
///
/// It is parsed from a depth, or `all`, or a series: `4,6@7,all@9` is depth 4 at first, 6 from the
/// game's 7th ply, and all the way from its 9th.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DepthSchedule {
    /// In order. The first is from ply 1.
    stages: Vec<Stage>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Stage {
    first_ply: usize,
    depth: u32,
}

impl DepthSchedule {
    fn at(&self, ply: usize) -> u32 {
        let begun = self.stages.partition_point(|stage| stage.first_ply <= ply);
        self.stages[begun - 1].depth
    }
}

impl FromStr for DepthSchedule {
    type Err = Error;

    fn from_str(text: &str) -> Result<DepthSchedule> {
        let is_in_order = |stages: &Vec<Stage>| {
            stages[0].first_ply == 1 && stages.is_sorted_by(|a, b| a.first_ply < b.first_ply)
        };
        let stages: Option<Vec<Stage>> = text.split(',').map(Stage::parse).collect();
        stages.filter(is_in_order).map(|stages| DepthSchedule { stages }).ok_or_else(|| {
            Error::Input(format!(
                "a depth is 1 to {MAX_DEPTH} or all, or a series such as 4,6@7,all@9"
            ))
        })
    }
}

impl Stage {
    fn parse(text: &str) -> Option<Stage> {
        let text = text.trim();
        let (depth, first_ply) = text.split_once('@').unwrap_or((text, "1"));
        let depth =
            if depth.eq_ignore_ascii_case("all") { MAX_DEPTH } else { depth.parse().ok()? };
        let first_ply = first_ply.parse().ok()?;
        (1..=MAX_DEPTH).contains(&depth).then_some(Stage { first_ply, depth })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_depth_holds_from_its_ply_to_the_next_stage() {
        let schedule: DepthSchedule = "4, 6@7, all@9".parse().unwrap();
        assert_eq!([1, 6, 7, 8, 9, 99].map(|ply| schedule.at(ply)), [4, 4, 6, 6, 250, 250]);
    }

    #[test]
    fn a_schedule_begins_at_the_first_ply_and_ascends() {
        for text in ["", "0", "4@2", "4,6@1", "4,6@9,8@7"] {
            assert!(text.parse::<DepthSchedule>().is_err(), "{text}");
        }
    }
}
