//! The class `Position`.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use plytree_engine::search::{Algorithm, Oracle};
use plytree_engine::text::Line;
use plytree_engine::{BoardLayout, Key, Outcome, Perft, Record};
use plytree_pipeline::Control;
use plytree_pipeline::report::BestReport;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyType};

use crate::arguments::{self, Value, count, one_of, parsed, plain, read, size};
use crate::error::Result;
use crate::flags::Flags;
use crate::game::Game;
use crate::report::{self, report};
use crate::watch::Watcher;
use crate::{drawing, tree};

const ALGORITHMS: &[(&str, Algorithm)] =
    &[("alphabeta", Algorithm::AlphaBeta), ("mcts", Algorithm::Mcts)];

/// A position of a game, with no tree: the usual start or `position`, after the moves of `line`.
///
/// It never changes, and holds no history. `str` gives its text, and a notebook draws its board.
#[pyclass(module = "plytree", frozen)]
pub(crate) struct Position {
    pub(crate) game: Game,
    pub(crate) key: Key,
}

impl Position {
    /// Whose turn it is, or who has won.
    pub(crate) fn state(&self) -> Result<String> {
        self.game.call(|rules| {
            let side = rules.to_move(&self.key);
            Ok(match rules.outcome(&self.key)? {
                None => format!("{} to move", rules.side_name(side)),
                Some(Outcome::Win) => format!("{} has won", rules.side_name(side)),
                Some(Outcome::Loss) => format!("{} has won", rules.side_name(!side)),
                Some(Outcome::Draw) => "a draw".into(),
            })
        })
    }

    pub(crate) fn draw(&self, title: &str) -> Result<String> {
        self.game.call(|rules| {
            Ok(drawing::svg(&rules.diagram(&self.key), &rules.position_text(&self.key), title))
        })
    }
}

#[pymethods]
impl Position {
    #[new]
    #[pyo3(signature = (game, position=None, *, line=None))]
    fn new(game: &Value, position: Option<&Value>, line: Option<&Value>) -> Result<Position> {
        let game = Game::new(game)?;
        let key = position.map_or_else(|| Ok(game.rules.start()), |position| game.key(position))?;
        let start = Position { game, key };
        match line {
            Some(line) => start.play(line),
            None => Ok(start),
        }
    }

    /// The name of its game.
    #[getter]
    fn game(&self) -> String {
        self.game.rules.name()
    }

    /// The game's name for the side to move.
    #[getter]
    pub(crate) fn to_move(&self) -> String {
        let rules = &self.game.rules;
        rules.side_name(rules.to_move(&self.key)).to_lowercase()
    }

    /// "win", "loss" or "draw" for the side to move, if the game is over.
    #[getter]
    pub(crate) fn outcome(&self) -> Result<Option<&'static str>> {
        self.game.call(|rules| Ok(rules.outcome(&self.key)?.map(Outcome::name)))
    }

    /// Its squares, in rows from the top, as in the column `board`.
    #[getter]
    pub(crate) fn board(&self) -> Result<Vec<Vec<i8>>> {
        self.game.call(|rules| {
            let layout = BoardLayout::of(rules)?;
            let mut squares = Vec::new();
            layout.write(rules, &self.key, &mut squares)?;
            Ok(squares.chunks(layout.columns).map(Vec::from).collect())
        })
    }

    /// Its board in plain text.
    #[getter]
    fn diagram(&self) -> String {
        self.game.rules.diagram(&self.key).to_string()
    }

    /// Its legal moves, in the order of their texts.
    #[getter]
    fn moves<'py>(&self, py: Python<'py>) -> Result<Vec<Value<'py>>> {
        let class = report::move_class(py)?;
        self.game.call(|rules| {
            let mut moves = Vec::new();
            for mv in rules.moves(&self.key)? {
                let san = rules.san(&self.key, &mv.text)?;
                moves.push(class.call1((mv.text, rules.position_text(&mv.key), san))?);
            }
            Ok(moves)
        })
    }

    /// The position after a move, a list of moves, or a text such as "1. e4 e5".
    fn play(&self, line: &Value) -> Result<Position> {
        let line = arguments::line(line)?;
        let key = self.game.call(|rules| Ok(Line::play(rules, self.key.clone(), &line)?.end))?;
        Ok(Position { game: self.game.clone(), key })
    }

    /// Counts the move sequences of exactly `depth` plies.
    #[pyo3(signature = (depth, *, capture_routes=false, threads=None, progress=None))]
    fn perft(
        &self,
        depth: &Value,
        capture_routes: bool,
        threads: Option<&Value>,
        progress: Option<&Value>,
    ) -> Result<u64> {
        let py = depth.py();
        let depth = parsed(depth).map_err(|failure| failure.at("`depth`"))?;
        let threads = self.game.threads(read("threads", threads, arguments::threads)?);
        Watcher::new(py, progress)?.run(py, &self.game, |control| {
            let mut perft = Perft::default();
            perft.steps = arguments::steps(capture_routes);
            perft.threads = threads;
            perft.cancel = control.cancel;
            Ok(perft.count(&*self.game.rules, &self.key, depth)?)
        })
    }

    /// Chooses a move, and reports it as `move`, with its `line`, its `score` and any proved `value`.
    ///
    /// The keywords are the flags of `plytree best`. `depth` limits alpha-beta, `iterations` MCTS, and
    /// `time` either; with none it takes a second. `tree` is a solved tree, or a book. The others are
    /// `search`, `exploration`, `unpruned`, `seed`, `threads`, `memory` and `progress`.
    #[pyo3(signature = (**flags))]
    fn best<'py>(&self, py: Python<'py>, flags: Option<&Bound<'py, PyDict>>) -> Result<Value<'py>> {
        let Position { game, key } = self;
        let mut flags = Flags::new(py, flags);
        let known = flags.get("tree", |known| tree::oracle(known, game))?;
        let chosen = flags.get("search", |name| one_of(name, ALGORITHMS))?;
        let unpruned_plies = flags.get("unpruned", plain)?.unwrap_or(0);
        let mut settings = flags.limits()?;
        settings.iterations = flags.get("iterations", count)?;
        settings.exploration = flags.get("exploration", plain)?;
        settings.seed = flags.get("seed", parsed)?.unwrap_or(0);
        settings.threads = game.threads(flags.get("threads", arguments::threads)?);
        settings.memory = flags.get("memory", size)?;
        settings.oracle = known.as_ref().map(|known| &*known.stored as &dyn Oracle);
        let algorithm = settings.algorithm(chosen)?;
        let search = |control: Control| {
            let record = Record::new(game.rules.clone(), key.clone());
            let mut search = settings.search(algorithm, &record);
            search.unpruned_plies = unpruned_plies;
            search.cancel = control.cancel;
            Ok(BestReport::new(&*game.rules, key, game.rules.search(key, &search)?)?)
        };
        report(py, &flags.finish()?.run(py, game, search)?)
    }

    fn __eq__(&self, other: &Position) -> bool {
        self.key == other.key && self.game.check_same(&other.game).is_ok()
    }

    fn __hash__(&self) -> u64 {
        BuildHasherDefault::<DefaultHasher>::new().hash_one(&self.key)
    }

    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> Result<(Bound<'py, PyType>, (Value<'py>, String))> {
        Ok((py.get_type::<Position>(), (self.game.argument(py)?, self.__str__()?)))
    }

    fn __str__(&self) -> Result<String> {
        self.game.text(&self.key)
    }

    fn __repr__(&self, py: Python) -> Result<String> {
        let text = pyo3::types::PyString::new(py, &self.__str__()?).repr()?;
        Ok(format!("plytree.Position({}, {text})", self.game.argument(py)?.repr()?))
    }

    fn _repr_svg_(&self) -> Result<String> {
        self.draw(&self.state()?)
    }
}
