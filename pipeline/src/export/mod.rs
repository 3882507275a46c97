//! A tree's nodes and edges as Arrow tables, in files or as a stream.
//!
//! ```
//! use plytree_pipeline::export::{Selection, Table, TableReader};
//! use plytree_pipeline::{Control, Depth, Job, Resources, Tree, generate};
//!
//! # let folder = tempfile::tempdir()?;
//! # let out = folder.path();
//! let rules = plytree_engine::games::by_name("russian")?;
//! let resources = Resources::default();
//! generate(&Job::new(rules, Depth::Plies(2)), out, &resources, Control::default())?;
//!
//! let mut edges = 0;
//! for batch in TableReader::new(&Tree::open(out)?, Table::Edges, &Selection::default(), &resources)? {
//!     edges += batch?.num_rows();
//! }
//! assert_eq!(edges, 7 + 49);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// A `Subgraph` cuts the selection into tasks, whose rows come from `nodes` and `edges`. The rows go
// to a `TableReader`, to `dot`, or through `write` to `ipc` or `parquet`. `staging` names the
// files. `probe` makes a table of answers in the same columns.
mod best_moves;
mod dot;
mod edges;
mod ipc;
mod nodes;
mod parquet;
mod probe;
mod reach;
mod reader;
mod sample;
mod schema;
mod source;
mod staging;
mod subgraph;
mod write;

use std::fmt;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use arrow_array;
use plytree_engine::Rules;

pub use self::probe::probe;
pub use self::reader::TableReader;
use self::staging::Staging;
use self::subgraph::Subgraph;
use crate::job::{Budget, Control, Error, Monitor, Resources, Result, check_folder};
use crate::tree::Tree;

/// The most that [`Export::max_nodes`] may be. Graphviz takes hours over more.
pub const MAX_DOT_NODES: u64 = 10_000;

/// One of the two tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Table {
    /// A row for each node, by id.
    Nodes,
    /// A row for each pair of nodes that a move joins, by `src` and then `dst`.
    Edges,
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Table::Nodes => "nodes",
            Table::Edges => "edges",
        })
    }
}

/// What kind of file is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Arrow IPC files, under zstd.
    #[default]
    Arrow,
    /// Parquet, under zstd.
    Parquet,
    /// One graph for Graphviz, with boards and moves as labels.
    Dot,
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Format::Arrow => "arrow",
            Format::Parquet => "parquet",
            Format::Dot => "dot",
        })
    }
}

/// A part of a tree. The default is all of it. An edge belongs to it if both its nodes do, except that a
/// sample has every edge that leaves its nodes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Selection {
    /// Only these levels. A range that ends at `u32::MAX` goes to the last.
    pub depths: Option<RangeInclusive<u32>>,
    /// Only what this node leads to, without going below the last of `depths`.
    pub root: Option<u64>,
    /// Only these columns, in this order. A table that has none of them keeps all of its own, without
    /// `board` and `best_moves`, which come only on request.
    pub columns: Vec<String>,
    /// Only so many of the nodes, spread evenly over their ids.
    pub sample: Option<u64>,
    /// Chooses that sample.
    pub seed: u64,
}

/// What [`export`] writes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Export {
    /// The part of the tree.
    pub selection: Selection,
    /// The kind of file.
    pub format: Format,
    /// Only this table.
    pub only: Option<Table>,
    /// Makes each table a folder of files, with at most so many rows in each.
    pub part_rows: Option<u64>,
    /// The most nodes that [`Format::Dot`] accepts. The default is 500.
    pub max_nodes: Option<u64>,
    /// Whether an earlier export may be replaced.
    pub force: bool,
}

/// What [`export`] wrote.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exported {
    /// The files, or the folders of their parts.
    pub files: Vec<PathBuf>,
    /// How many nodes, if they were asked for.
    pub nodes: Option<u64>,
    /// How many edges, if they were asked for.
    pub edges: Option<u64>,
    /// The size of the files.
    pub bytes: u64,
    /// Whether the tree dropped positions, so that the counts are not the game's.
    pub sampled: bool,
}

impl Export {
    fn tables(&self) -> Vec<Table> {
        self.only.map_or(vec![Table::Nodes, Table::Edges], |table| vec![table])
    }

    fn file_names(&self) -> Vec<String> {
        match self.format {
            Format::Dot => vec!["tree.dot".into()],
            format => self.tables().iter().map(|table| format!("{table}.{format}")).collect(),
        }
    }

    fn check(&self) -> Result<()> {
        let is_dot = self.format == Format::Dot;
        let fault = if is_dot
            && (self.only.is_some()
                || self.part_rows.is_some()
                || self.selection.sample.is_some()
                || !self.selection.columns.is_empty())
        {
            "a dot graph has no tables, parts or columns to choose, and takes no sample".into()
        } else if !is_dot && self.max_nodes.is_some() {
            "only a dot graph has a limit on its nodes".into()
        } else if self.max_nodes.is_some_and(|nodes| !(1..=MAX_DOT_NODES).contains(&nodes)) {
            format!("the limit on a dot graph is 1 to {MAX_DOT_NODES} nodes")
        } else if self.part_rows == Some(0) {
            "a part needs room for a row".into()
        } else {
            return Ok(());
        };
        Err(Error::Input(fault))
    }
}

/// Writes the tables of the tree at `path` into the folder `out`.
///
/// The files get their names only once all are whole, so an export that fails or is stopped leaves
/// `out` as it was.
pub fn export(
    path: &Path,
    rules: Arc<dyn Rules>,
    (out, export): (&Path, &Export),
    resources: &Resources,
    control: Control,
) -> Result<Exported> {
    write_files(path, rules, out, export, resources, control).map_err(Error::stop_if_full)
}

fn write_files(
    path: &Path,
    rules: Arc<dyn Rules>,
    out: &Path,
    export: &Export,
    resources: &Resources,
    control: Control,
) -> Result<Exported> {
    export.check()?;
    check_folder(out)?;
    let names = export.file_names();
    staging::check_names(out, &names, export.force)?;
    let cache_bytes = resources.plan_memory(&*rules)?.cache_bytes;
    let tree = Tree::open_with(path, rules, Some(cache_bytes))?;
    let monitor = &Monitor::new(control, Budget::default());
    let max_nodes = (export.format == Format::Dot).then_some(export.max_nodes.unwrap_or(500));
    let mut subgraph =
        Subgraph::new(&tree, &export.tables(), &export.selection, resources, max_nodes, monitor)?;
    export
        .tables()
        .into_iter()
        .try_for_each(|table| write::check_size(&subgraph, table, export))?;

    let staging = Staging::new(out)?;
    let mut exported = Exported { sampled: tree.is_sampled(), ..Exported::default() };
    if export.format == Format::Dot {
        let counts = dot::write(&mut subgraph, &staging.path(0), monitor)?;
        exported.nodes = Some(counts.nodes);
        exported.edges = Some(counts.edges);
    } else {
        for (place, table) in export.tables().into_iter().enumerate() {
            let rows = write::table(&mut subgraph, table, export, &staging.path(place), monitor)?;
            match table {
                Table::Nodes => exported.nodes = Some(rows),
                Table::Edges => exported.edges = Some(rows),
            }
        }
    }
    monitor.check_cancelled()?;
    exported.bytes = monitor.disk.get();
    exported.files = staging.publish(&names, export.force)?;
    Ok(exported)
}
