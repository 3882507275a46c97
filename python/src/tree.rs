//! The class `Tree`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use plytree_engine::text::Line;
use plytree_pipeline::export::{self, Export, Format};
use plytree_pipeline::query::{Origin, start_of_line};
use plytree_pipeline::report::{ExportReport, SolveReport, StatsReport, VerifyReport};
use plytree_pipeline::{self as pipeline, Control};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arguments::{self, Value, count, one_of, read};
use crate::error::Result;
use crate::flags::Flags;
use crate::game::Game;
use crate::node::Node;
use crate::report::{self, report};
use crate::table::Table;
use crate::watch::Watcher;
use crate::{annotate, arrow_input, functions};

const FORMATS: &[(&str, Format)] =
    &[("arrow", Format::Arrow), ("parquet", Format::Parquet), ("dot", Format::Dot)];
const TABLES: &[(&str, export::Table)] =
    &[("nodes", export::Table::Nodes), ("edges", export::Table::Edges)];

/// A stored tree, from `plytree.generate` or `plytree.open`. Threads may share one, and it pickles.
///
/// Its jobs take `threads`, `memory`, `scratch` and `progress`, and each returns a dict of the fields
/// that its command prints as JSON. `len` counts its nodes, and `in` tells whether it has a position.
#[pyclass(module = "plytree", frozen)]
#[derive(Clone)]
pub(crate) struct Tree {
    pub(crate) stored: Arc<pipeline::Tree>,
    pub(crate) game: Game,
    /// Absolute, since a notebook may change its folder.
    pub(crate) folder: Arc<Path>,
}

impl Tree {
    pub(crate) fn open(py: Python, folder: &Path, game: Game, cache: Option<u64>) -> Result<Tree> {
        let folder = std::path::absolute(folder).map_err(PyErr::from)?;
        let cache = cache.map(|bytes| usize::try_from(bytes).unwrap_or(usize::MAX));
        let stored = py.detach(|| {
            game.call(|_| Ok(pipeline::Tree::open_with(&folder, game.rules.clone(), cache)?))
        })?;
        Ok(Tree { stored: Arc::new(stored), game, folder: folder.into() })
    }

    /// Runs a job that changes the tree, and then shows what it has committed, even if it failed.
    pub(crate) fn change<T: Send>(
        &self,
        py: Python,
        watcher: Watcher,
        job: impl FnOnce(Control) -> pipeline::Result<T> + Send,
    ) -> Result<T> {
        let result = watcher.run(py, &self.game, |control| Ok(job(control)?));
        let refreshed = self.refresh(py);
        result.and_then(|report| refreshed.map(|()| report))
    }

    /// The node at the end of the moves in `line`, from the node or position `start`.
    pub(crate) fn follow(&self, start: plytree_engine::Key, line: &str) -> Result<Option<Node>> {
        let found = self.game.call(|rules| {
            let line = Line::play(rules, start, line)?;
            Ok(Origin::new(&self.stored, &line.start)?.find_after(line.plies, &line.end)?)
        })?;
        Ok(found.map(|node| Node::new(self, node)))
    }
}

#[pymethods]
impl Tree {
    /// Its folder.
    #[getter]
    fn path(&self) -> PathBuf {
        self.folder.to_path_buf()
    }

    /// The name of its game.
    #[getter]
    fn game(&self) -> String {
        self.game.rules.name()
    }

    /// Catches up with what other calls and processes have done to the tree.
    fn refresh(&self, py: Python) -> Result {
        py.detach(|| self.game.call(|_| Ok(self.stored.refresh()?)))
    }

    /// Reads its positions and solved values into the cache, and returns whether they all fit.
    fn preload(&self, py: Python) -> Result<bool> {
        py.detach(|| self.game.call(|_| Ok(self.stored.preload()?)))
    }

    /// Its figures, level by level.
    ///
    /// With `values`, it also counts a solved tree's wins, draws and losses by ply, and finds its longest win.
    #[pyo3(signature = (*, values=false, threads=None, progress=None))]
    fn stats<'py>(
        &self,
        py: Python<'py>,
        values: bool,
        threads: Option<&Value>,
        progress: Option<&Value>,
    ) -> Result<Value<'py>> {
        if self.stored.has_changed() {
            self.refresh(py)?;
        }
        let mut stats = StatsReport::from(self.stored.stats()?);
        if values {
            let threads = self.game.threads(read("threads", threads, arguments::threads)?);
            let count = |control: Control| Ok(self.stored.values(threads, control)?);
            stats.values = Some(Watcher::new(py, progress)?.run(py, &self.game, count)?);
        }
        report(py, &stats)
    }

    /// The node of a position, or None.
    ///
    /// `position` is a text, a `Position`, a `Node` or a `State`. `line` is moves to play from there, or
    /// else from the root.
    #[pyo3(signature = (position=None, *, line=None))]
    fn find(&self, position: Option<&Value>, line: Option<&Value>) -> Result<Option<Node>> {
        let key = position.map(|position| self.game.key(position)).transpose()?;
        let line = line.map(arguments::line).transpose()?;
        match (key, line.as_deref()) {
            (Some(key), None) => Ok(self
                .game
                .call(|_| Ok(self.stored.find(&key)?))?
                .map(|node| Node::new(self, node))),
            (Some(key), Some(line)) => self.follow(key, line),
            (None, line) => {
                let line = line.unwrap_or_default();
                self.follow(self.game.call(|_| Ok(start_of_line(&self.stored, line)?))?, line)
            }
        }
    }

    /// The node with this id, or None.
    fn node(&self, id: i128) -> Result<Option<Node>> {
        let Ok(id) = u64::try_from(id) else { return Ok(None) };
        Ok(self.game.call(|_| Ok(self.stored.node(id)?))?.map(|node| Node::new(self, node)))
    }

    /// Looks up many positions at once, and returns a `Table` with a row for each, in order.
    ///
    /// `positions` is a list, an Arrow column such as a Polars series, or a table with a column
    /// `position`. The answer has `position`, `found`, `id`, `depth`, `value`, `distance`, and the tree's
    /// own columns.
    #[pyo3(signature = (positions, *, threads=None, progress=None))]
    fn probe(
        &self,
        positions: &Value,
        threads: Option<&Value>,
        progress: Option<&Value>,
    ) -> Result<Table> {
        let py = positions.py();
        let threads = self.game.threads(read("threads", threads, arguments::threads)?);
        let positions = arrow_input::positions(positions, &self.game)?;
        let probe =
            |control: Control| Ok(export::probe(&self.stored, &positions, threads, control)?);
        Ok(Table::of_batches(Watcher::new(py, progress)?.run(py, &self.game, probe)?))
    }

    /// Its nodes, as a `Table` that is made as it is read.
    ///
    /// `depths` is a range of levels, `root` keeps what one node leads to, and `sample` keeps so many
    /// nodes, evenly, as `seed` chooses. `columns` picks columns, and may ask for `board` and `best_moves`.
    #[pyo3(signature = (**flags))]
    fn nodes(&self, py: Python, flags: Option<&Bound<PyDict>>) -> Result<Table> {
        Table::of_tree(py, self, export::Table::Nodes, Flags::new(py, flags))
    }

    /// Its edges, as a `Table` that is made as it is read. The keywords are those of `nodes`.
    #[pyo3(signature = (**flags))]
    fn edges(&self, py: Python, flags: Option<&Bound<PyDict>>) -> Result<Table> {
        Table::of_tree(py, self, export::Table::Edges, Flags::new(py, flags))
    }

    /// Writes its tables as files into the folder `out`.
    ///
    /// It takes the keywords of `nodes`, and `format`, `only`, `part_rows`, `max_nodes` and `force`.
    #[pyo3(signature = (out, **flags))]
    fn export<'py>(
        &self,
        out: &Value<'py>,
        flags: Option<&Bound<'py, PyDict>>,
    ) -> Result<Value<'py>> {
        let py = out.py();
        let out = arguments::path(out)?;
        let mut flags = Flags::new(py, flags);
        let mut job = Export::default();
        job.selection = flags.selection(self)?;
        job.format = flags.get("format", |name| one_of(name, FORMATS))?.unwrap_or_default();
        job.only = flags.get("only", |name| one_of(name, TABLES))?;
        job.part_rows = flags.get("part_rows", count)?;
        job.max_nodes = flags.get("max_nodes", count)?;
        job.force = flags.is_set("force")?;
        let (resources, watcher) = flags.job_options(&self.game)?;
        let exported = watcher.run(py, &self.game, |control| {
            Ok(export::export(
                &self.folder,
                self.game.rules.clone(),
                (&out, &job),
                &resources,
                control,
            )?)
        })?;
        report(py, &ExportReport::from(exported))
    }

    /// Proves and stores what each node is worth, and reports the root's `value` and `distance`.
    #[pyo3(signature = (**flags))]
    fn solve<'py>(
        &self,
        py: Python<'py>,
        flags: Option<&Bound<'py, PyDict>>,
    ) -> Result<Value<'py>> {
        let (resources, watcher) = Flags::new(py, flags).job_options(&self.game)?;
        let solved = self.change(py, watcher, |control| {
            pipeline::solve(&self.folder, &*self.game.rules, &resources, control)
        })?;
        report(py, &SolveReport::from(solved))
    }

    /// Stores the paths to each node as the column `paths`, and reports them by level.
    #[pyo3(signature = (*, capture_routes=false, **flags))]
    fn count<'py>(
        &self,
        py: Python<'py>,
        capture_routes: bool,
        flags: Option<&Bound<'py, PyDict>>,
    ) -> Result<Value<'py>> {
        let (resources, watcher) = Flags::new(py, flags).job_options(&self.game)?;
        let steps = arguments::steps(capture_routes);
        let counted = self.change(py, watcher, |control| {
            pipeline::count(&self.folder, &*self.game.rules, steps, &resources, control)
        })?;
        report::counted(py, &counted)
    }

    /// Puts columns on the tree, all or none. Give one of these:
    ///
    /// - `table`: any Arrow stream, such as a data frame, or a file's path. Its column `position` or `id`
    ///   says what each row is for, and the others are stored.
    /// - `games`: files of games, to count in each position. It takes `skip_bad` and `encoding`.
    /// - `score`: "alphabeta" or an engine, to score the leaves. It takes `depth`, `time`, `tree` and
    ///   `engine_timeout`.
    /// - `drop`: the name of a column to drop.
    #[pyo3(signature = (table=None, **flags))]
    fn annotate<'py>(
        &self,
        py: Python<'py>,
        table: Option<&Value<'py>>,
        flags: Option<&Bound<'py, PyDict>>,
    ) -> Result<Value<'py>> {
        annotate::run(py, self, table, Flags::new(py, flags))
    }

    /// Backs a column of scores up the tree, into the column `minimax`. The default is `score`.
    #[pyo3(signature = (column=None, **flags))]
    fn minimax<'py>(
        &self,
        py: Python<'py>,
        column: Option<&str>,
        flags: Option<&Bound<'py, PyDict>>,
    ) -> Result<Value<'py>> {
        let (resources, watcher) = Flags::new(py, flags).job_options(&self.game)?;
        let backed_up = self.change(py, watcher, |control| {
            pipeline::minimax(&self.folder, &*self.game.rules, column, &resources, control)
        })?;
        report(py, &backed_up)
    }

    /// Checks every page, makes each level again, and reports whether all is `ok`, or the `problems`.
    #[pyo3(signature = (*, depths=None, **flags))]
    fn verify<'py>(
        &self,
        py: Python<'py>,
        depths: Option<&Value>,
        flags: Option<&Bound<'py, PyDict>>,
    ) -> Result<Value<'py>> {
        let depths = read("depths", depths, arguments::depths)?;
        let (resources, watcher) = Flags::new(py, flags).job_options(&self.game)?;
        let verified = watcher.run(py, &self.game, |control| {
            Ok(VerifyReport::new(pipeline::verify(
                &self.folder,
                &*self.game.rules,
                depths,
                &resources,
                control,
            ))?)
        })?;
        report(py, &verified)
    }

    /// Makes its damaged parts again, as `plytree.repair` does.
    #[pyo3(signature = (**flags))]
    fn repair<'py>(
        &self,
        py: Python<'py>,
        flags: Option<&Bound<'py, PyDict>>,
    ) -> Result<Value<'py>> {
        let repaired = functions::repair_folder(py, &self.folder, Some(self.game.clone()), flags)?;
        self.refresh(py).map(|()| repaired)
    }

    /// Drops its unfinished work, and the levels past `depth` if that is given. It returns the `stats`.
    #[pyo3(signature = (depth=None))]
    fn trim<'py>(&self, py: Python<'py>, depth: Option<&Value>) -> Result<Value<'py>> {
        let depth = read("depth", depth, arguments::parsed)?;
        let stats = self.change(py, Watcher::silent(), |_| pipeline::trim(&self.folder, depth))?;
        report(py, &StatsReport::from(stats))
    }

    fn __len__(&self) -> Result<usize> {
        Ok(self.stored.stats()?.nodes as usize)
    }

    fn __contains__(&self, position: &Value) -> Result<bool> {
        Ok(self.find(Some(position), None)?.is_some())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<(Value<'py>, (PathBuf, Value<'py>))> {
        Ok((py.import("plytree")?.getattr("open")?, (self.path(), self.game.argument(py)?)))
    }

    fn __repr__(&self, py: Python) -> Result<String> {
        let stats = self.stored.stats()?;
        let nodes = stats
            .nodes
            .into_pyobject(py)
            .map_err(PyErr::from)?
            .call_method1("__format__", (",",))?;
        let mut facts = vec![
            format!("{nodes} nodes in {} levels", stats.levels.len()),
            stats.status.to_string(),
        ];
        let marks = [
            (stats.sampled && !stats.partial, "sampled"),
            (stats.partial, "partial"),
            (stats.symmetry, "folded"),
            (stats.solved, "solved"),
        ];
        facts
            .extend(marks.into_iter().filter(|&(applies, _)| applies).map(|(_, mark)| mark.into()));
        Ok(format!("<plytree.Tree of {} at {:?}: {}>", stats.game, self.folder, facts.join(", ")))
    }
}

/// Reads the flag `tree` of a search in `game`.
pub(crate) fn oracle(value: &Value, game: &Game) -> Result<Tree> {
    let tree = value.cast::<Tree>().map_err(PyErr::from)?.get().clone();
    game.check_same(&tree.game)?;
    tree.stored.as_oracle()?;
    Ok(tree)
}
