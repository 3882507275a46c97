//! The flags of the command line, as keywords, and the groups of them that several calls share.

use plytree_engine::play::SearchSettings;
use plytree_engine::text::ReadOptions;
use plytree_pipeline::Resources;
use plytree_pipeline::export::Selection;
use plytree_pipeline::job_file::Settings;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arguments::{self, Value, count, parsed, path, plain, size};
use crate::error::Result;
use crate::game::Game;
use crate::node::Node;
use crate::tree::Tree;
use crate::watch::Watcher;

/// The keywords of one call. `None` is the same as leaving one out.
pub(crate) struct Flags<'py> {
    py: Python<'py>,
    given: Option<Bound<'py, PyDict>>,
    /// Those that the call has asked for so far.
    known: Vec<&'static str>,
}

impl<'py> Flags<'py> {
    pub(crate) fn new(py: Python<'py>, given: Option<&Bound<'py, PyDict>>) -> Self {
        Flags { py, given: given.cloned(), known: Vec::new() }
    }

    pub(crate) fn get<T>(
        &mut self,
        name: &'static str,
        convert: impl FnOnce(&Value<'py>) -> Result<T>,
    ) -> Result<Option<T>> {
        self.known.push(name);
        let value = self.given.as_ref().map(|given| given.get_item(name)).transpose()?.flatten();
        arguments::read(name, value.as_ref(), convert)
    }

    /// The argument as it is.
    pub(crate) fn value(&mut self, name: &'static str) -> Result<Option<Value<'py>>> {
        self.get(name, |value| Ok(value.clone()))
    }

    pub(crate) fn is_set(&mut self, name: &'static str) -> Result<bool> {
        Ok(self.get(name, plain)?.unwrap_or(false))
    }

    /// Reads `progress`, which every long call takes, and refuses any keyword that was not asked for.
    pub(crate) fn finish(mut self) -> Result<Watcher> {
        let progress = self.value("progress")?;
        for (name, value) in self.given.iter().flatten() {
            if !self.known.contains(&&*arguments::text(&name)?) && !value.is_none() {
                let known = self.known.join(", ");
                let message = format!("unexpected keyword `{name}`; this call takes: {known}");
                return Err(PyTypeError::new_err(message).into());
            }
        }
        Watcher::new(self.py, progress.as_ref())
    }

    pub(crate) fn resources(&mut self) -> Result<Resources> {
        let mut resources = Resources::default();
        resources.threads = self.get("threads", arguments::threads)?;
        resources.memory = self.get("memory", size)?;
        resources.scratch = self.get("scratch", path)?;
        Ok(resources)
    }

    /// All the flags of a job that has only the usual ones.
    pub(crate) fn job_options(mut self, game: &Game) -> Result<(Resources, Watcher)> {
        let mut resources = self.resources()?;
        resources.threads = game.threads(resources.threads);
        Ok((resources, self.finish()?))
    }

    pub(crate) fn reading(&mut self) -> Result<ReadOptions> {
        let mut reading = ReadOptions::default();
        reading.encoding = self.get("encoding", parsed)?;
        Ok(reading)
    }

    /// Those that decide which nodes a tree has, but for `position`, which needs the game.
    pub(crate) fn settings(&mut self) -> Result<Settings> {
        let mut settings = Settings::default();
        settings.rules = self.get("rules", path)?;
        settings.line = self.get("line", arguments::line)?;
        settings.roots = self.get("roots", path)?;
        settings.pieces = self.get("pieces", parsed)?;
        settings.material = self.get("material", plain)?;
        settings.symmetry = self.is_set("symmetry")?;
        settings.within = self.get("within", path)?;
        settings.skip_bad = self.is_set("skip_bad")?;
        settings.reading = self.reading()?;
        settings.dedup = self.get("dedup", parsed)?;
        settings.width = self.get("width", count)?;
        settings.seed = self.get("seed", parsed)?;
        settings.resources = self.resources()?;
        Ok(settings)
    }

    pub(crate) fn selection(&mut self, tree: &Tree) -> Result<Selection> {
        let id = |value: &Value| {
            value.cast::<Node>().map_or_else(|_| count(value), |node| node.get().id_in(tree))
        };
        let mut selection = Selection::default();
        selection.depths = self.get("depths", arguments::depths)?;
        selection.root = self.get("root", id)?;
        selection.columns = self.get("columns", arguments::names)?.unwrap_or_default();
        selection.sample = self.get("sample", count)?;
        selection.seed = self.get("seed", parsed)?.unwrap_or(0);
        Ok(selection)
    }

    /// The limits of alpha-beta.
    pub(crate) fn limits<'a>(&mut self) -> Result<SearchSettings<'a>> {
        let mut limits = SearchSettings::default();
        limits.depth = self.get("depth", parsed)?;
        limits.time = self.get("time", arguments::time)?;
        Ok(limits)
    }
}
