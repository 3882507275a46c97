//! The rules that a call works with, and the one way to call them.

use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::Arc;

use plytree_engine::{Key, Rules, foreign, games};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple};

use crate::arguments::{self, Value};
use crate::error::{Failure, Result};
use crate::node::Node;
use crate::own_game::OwnGame;
use crate::position::Position;

/// A built-in game, a plug-in, or a `plytree.Game`.
#[derive(Clone)]
pub(crate) struct Game {
    pub(crate) rules: Arc<dyn Rules>,
    source: Source,
}

#[derive(Clone)]
enum Source {
    BuiltIn,
    PlugIn(Arc<Path>),
    Own(Arc<OwnGame>),
}

impl Game {
    /// The game of an argument: a name, a path that is no `str`, or a `plytree.Game` or its class.
    pub(crate) fn new(game: &Value) -> Result<Game> {
        if game.is_instance_of::<PyString>() {
            Ok(Game::built_in(games::by_name(&arguments::text(game)?)?))
        } else if arguments::is_path(game)? {
            Game::plug_in(&arguments::path(game)?)
        } else {
            let (own, rules) = OwnGame::define(game)?;
            Ok(Game { rules, source: Source::Own(own) })
        }
    }

    /// The game of the arguments `game` and `rules`, if either is given.
    pub(crate) fn either(game: Option<&Value>, rules: Option<&Path>) -> Result<Option<Game>> {
        match (game, rules) {
            (Some(_), Some(_)) => Err(Failure::input("give `game` or `rules`, and not both")),
            (None, Some(library)) => Game::plug_in(library).map(Some),
            (game, None) => game.map(Game::new).transpose(),
        }
    }

    pub(crate) fn built_in(rules: Arc<dyn Rules>) -> Game {
        Game { rules, source: Source::BuiltIn }
    }

    fn plug_in(library: &Path) -> Result<Game> {
        // SAFETY: the caller named this library to have it run. A tree's files never name one.
        let rules = unsafe { foreign::load(library) }?;
        Ok(Game {
            rules,
            source: Source::PlugIn(std::path::absolute(library).map_err(PyErr::from)?.into()),
        })
    }

    /// What [`Game::new`] makes it from again.
    pub(crate) fn argument<'py>(&self, py: Python<'py>) -> Result<Value<'py>> {
        Ok(match &self.source {
            Source::BuiltIn => PyString::new(py, &self.rules.name()).into_any(),
            Source::PlugIn(library) => (&**library).into_pyobject(py)?,
            Source::Own(own) => own.object(py).clone(),
        })
    }

    pub(crate) fn is_python(&self) -> bool {
        matches!(self.source, Source::Own(_))
    }

    /// Rules in Python run one at a time anyway, and Ctrl-C reaches them only on the caller's thread.
    pub(crate) fn threads(&self, asked: Option<usize>) -> Option<usize> {
        if self.is_python() { Some(1) } else { asked }
    }

    /// Runs work that may call the rules. An exception in those becomes its failure, and so does a panic.
    pub(crate) fn call<T>(&self, work: impl FnOnce(&dyn Rules) -> Result<T>) -> Result<T> {
        panic::catch_unwind(AssertUnwindSafe(|| work(&*self.rules))).unwrap_or_else(|payload| {
            let payload = match payload.downcast::<PyErr>() {
                Ok(exception) => return Err(Failure::Raised(*exception)),
                Err(payload) => payload,
            };
            let cause = payload.downcast_ref::<String>().map(String::as_str);
            Err(Failure::internal(cause.or(payload.downcast_ref().copied()).unwrap_or("a panic")))
        })
    }

    /// The key of an argument: a text, a `Position`, a `Node`, or a `State` of a game in Python.
    pub(crate) fn key(&self, position: &Value) -> Result<Key> {
        if let Ok(text) = position.cast::<PyString>() {
            return self.call(|rules| Ok(rules.parse_position(text.to_str()?)?));
        }
        if let (Source::Own(own), true) = (&self.source, position.is_instance_of::<PyTuple>()) {
            return self
                .call(|rules| Ok(rules.set_up(&own.position(position).map_err(Failure::input)?)?));
        }
        let (game, key) = match (position.cast::<Position>(), position.cast::<Node>()) {
            (Ok(position), _) => (&position.get().game, &position.get().key),
            (_, Ok(node)) => (node.get().game(), node.get().key()),
            _ => {
                let kind = position.get_type().name()?;
                let message = format!("a position is a text, a Position or a Node, not {kind}");
                return Err(PyTypeError::new_err(message).into());
            }
        };
        self.check_same(game)?;
        match (&self.source, &game.source) {
            (Source::BuiltIn, Source::BuiltIn) => Ok(key.clone()),
            // Two instances of one class may have boards of two sizes.
            _ => {
                let text = game.text(key)?;
                self.call(|rules| Ok(rules.parse_position(&text)?))
            }
        }
    }

    pub(crate) fn text(&self, key: &[u64]) -> Result<String> {
        self.call(|rules| Ok(rules.position_text(key)))
    }

    /// Refuses something that is of `other`, if that is another game.
    pub(crate) fn check_same(&self, other: &Game) -> Result {
        let [own, others] = [self, other]
            .map(|game| (game.rules.name(), game.rules.version(), game.rules.is_built_in()));
        if own == others {
            return Ok(());
        }
        Err(Failure::input(format!("it is of {}, which is not this game of {}", others.0, own.0)))
    }
}
