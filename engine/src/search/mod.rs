//! Choosing a move, by alpha-beta or by Monte Carlo tree search.
//!
//! ```
//! use plytree_engine::search::Search;
//!
//! let rules = plytree_engine::games::by_name("chess")?;
//! let mut search = Search::default();
//! search.depth = Some(3);
//! let answer = rules.search(&rules.parse_position("6k1/5ppp/8/8/8/8/8/R3K3 w")?, &search)?;
//! assert_eq!(answer.line, ["a1a8"]);
//! # Ok::<(), plytree_engine::Error>(())
//! ```

// `run` answers from `known` values or a `book` if it can, and otherwise starts one of the two
// algorithms: `deepening`, which runs `alphabeta` at one depth after another, or `mcts`.
mod alphabeta;
mod book;
mod clock;
mod deepening;
mod known;
mod mcts;
mod score;
mod table;

use self::clock::Clock;
use self::known::KnownValues;
pub use self::score::WIN;
pub use crate::rules::search::{Algorithm, Answer, Oracle, RootMove, Search};
use crate::rules::{Error, Game, Result, Rules};
use crate::system::Workers;

/// The deepest alpha-beta search.
pub const MAX_DEPTH: u32 = 250;

/// The least [`Search::memory`].
pub const MIN_MEMORY: u64 = 1 << 20;

impl Search<'_> {
    /// Refuses the settings that a search would.
    pub fn check(&self) -> Result<()> {
        self.threads.map(Workers::check).transpose()?;
        let is_mcts = self.algorithm == Algorithm::Mcts;
        let fault = if self.depth.is_some_and(|depth| !(1..=MAX_DEPTH).contains(&depth))
            || self.capture_plies > MAX_DEPTH
        {
            format!("a search's depth is 1 to {MAX_DEPTH}")
        } else if is_mcts
            && (self.depth.is_some() || self.nodes.is_some() || self.unpruned_plies > 0)
        {
            "depth and pruning are settings of alphabeta; mcts takes iterations or a time".into()
        } else if !is_mcts && self.iterations.is_some() {
            "iterations are a setting of mcts; alphabeta takes a depth or a time".into()
        } else if self.iterations == Some(0) {
            "a search needs an iteration".into()
        } else if self.memory < MIN_MEMORY {
            "a search needs at least 1MiB of memory".into()
        } else if !(0.0..=1e6).contains(&self.exploration) {
            format!("the exploration constant is 0 to a million, not {}", self.exploration)
        } else {
            return Ok(());
        };
        Err(Error::Input(fault))
    }
}

/// What the threads of a search share.
struct Context<'a, G: Game> {
    game: &'a G,
    root: G::Position,
    /// The moves that the settings allow there, unless they allow all.
    only_moves: Vec<G::Move>,
    settings: &'a Search<'a>,
    known: KnownValues<'a>,
    clock: Clock<'a>,
    workers: Workers,
}

impl<G: Game> Context<'_, G> {
    fn root_moves(&self) -> Result<Vec<G::Move>> {
        let mut moves = Vec::new();
        self.game.moves(&self.root, |mv| moves.push(mv))?;
        moves.retain(|mv| self.allows(mv));
        Ok(moves)
    }

    /// Whether a move of the root may be chosen.
    fn allows(&self, mv: &G::Move) -> bool {
        self.only_moves.is_empty() || self.only_moves.contains(mv)
    }

    /// An answer with this line, and nothing yet for each move.
    fn answer(&self, line: &[G::Move]) -> Result<Answer> {
        let game = self.game;
        let mut position = self.root.clone();
        let follow = |mv| {
            let text = game.move_text(&position, mv);
            position = game.play(&position, mv);
            text
        };
        let listed = |mv| RootMove { text: game.move_text(&self.root, mv), ..RootMove::default() };
        Ok(Answer {
            line: line.iter().map(follow).collect(),
            moves: self.root_moves()?.iter().map(listed).collect(),
            ..Answer::default()
        })
    }
}

/// Searches from `key`. `game` and `rules` are the same game, with and without its own types.
pub(crate) fn run<G: Game>(
    game: &G,
    rules: &dyn Rules,
    key: &[u64],
    settings: &Search,
) -> Result<Answer> {
    settings.check()?;
    let known = KnownValues::new(rules, settings);
    let root = game.decode(&key[..game.key_words()]);
    let only_moves = settings.moves.iter().map(|text| game.parse_move(&root, text));
    let only_moves = only_moves.collect::<Result<Vec<_>>>()?;
    if only_moves.is_empty()
        && let Some(answer) = known.answer(key, settings.unpruned_plies > 0)?
    {
        return Ok(answer);
    }
    if only_moves.is_empty()
        && let Some(answer) = book::answer(rules, key, settings)?
    {
        return Ok(answer);
    }
    let workers = Workers::new(settings.threads.unwrap_or_else(|| rules.default_threads()))?;
    let context =
        Context { game, root, only_moves, settings, known, clock: Clock::new(settings), workers };
    let mut answer = match settings.algorithm {
        Algorithm::AlphaBeta => deepening::search(&context)?,
        Algorithm::Mcts => mcts::search(&context)?,
    };
    context.known.mark_draws(key, &mut answer.moves)?;
    Ok(answer)
}
