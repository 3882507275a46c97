//! A stored tree's tables, through Arrow's C stream interface.

use std::ffi::{c_char, c_int};
use std::mem::MaybeUninit;

use arrow_array::ffi_stream::FFI_ArrowArrayStream as ArrowArrayStream;
use arrow_array::{RecordBatch, RecordBatchReader};
use arrow_schema::{ArrowError, SchemaRef};
use plytree_pipeline::export::{Selection, Table, TableReader};

use crate::generate::{given, resources};
use crate::pointers::{self, non_null, put};
use crate::status::{Failure, PlytreeStatus, catch, guard};
use crate::tree::PlytreeTree;

/// The table with a row for each node.
pub const PLYTREE_NODES: c_int = 0;
/// The table with a row for each pair of nodes that a move joins.
pub const PLYTREE_EDGES: c_int = 1;

/// Which part of a tree is exported. The fields mean what the flags of `plytree export` do.
#[repr(C)]
pub struct PlytreeExportOptions {
    /// `sizeof(PlytreeExportOptions)`.
    pub size: usize,
    /// The first level.
    pub first_depth: u32,
    /// How many levels. The default is all from the first on.
    pub levels: u32,
    /// Points to an id, to export only what that node leads to.
    pub root: *const u64,
    /// The names of columns, with commas between them. The default is all but `board` and `best_moves`.
    pub columns: *const c_char,
    /// The most threads, or `PLYTREE_ALL_CORES`. The default is the one that reads the stream.
    pub threads: u32,
    /// The most bytes of memory, from 64 MiB. The default is half of what the process may use.
    pub memory: u64,
    /// A folder for temporary files. The default is the tree's.
    pub scratch: *const c_char,
    /// How many nodes, spread evenly. The default is all.
    pub sample: u64,
    /// Chooses that sample.
    pub seed: u64,
}

/// Opens `PLYTREE_NODES` or `PLYTREE_EDGES` as a stream of Arrow batches, which are made as they
/// are read. It may outlive the tree, serves one thread at a time, and is freed by its own
/// `release`. `options` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_tree_export(
    tree: Option<&PlytreeTree>,
    table: c_int,
    options: *const PlytreeExportOptions,
    stream: Option<&mut MaybeUninit<ArrowArrayStream>>,
) -> PlytreeStatus {
    guard(|| {
        let tree = non_null(tree, "tree")?;
        let stream = non_null(stream, "stream")?;
        // SAFETY: they are null or begin with their size, and every field may be zero.
        let options = unsafe { pointers::options(options) }?;
        let mut selection = Selection::default();
        if !options.columns.is_null() {
            // SAFETY: it is a C string.
            let names = unsafe { pointers::text(options.columns, "columns") }?;
            selection.columns = names.split(',').map(|name| name.trim().into()).collect();
        }
        selection.sample = given(options.sample);
        selection.seed = options.seed;
        // SAFETY: it is null or points to an id.
        selection.root = unsafe { options.root.as_ref() }.copied();
        // SAFETY: `scratch` is a C string or null.
        let resources = unsafe { resources(options.threads, options.memory, options.scratch) };
        let last = given(options.levels)
            .map_or(u32::MAX, |levels| options.first_depth.saturating_add(levels - 1));
        selection.depths = Some(options.first_depth..=last);
        let table = match table {
            PLYTREE_NODES => Table::Nodes,
            PLYTREE_EDGES => Table::Edges,
            _ => return Err(Failure::input(format!("there is no table {table}"))),
        };
        if let Some(depth) = [options.first_depth, last]
            .into_iter()
            .find(|&depth| depth < u32::MAX && tree.tree.level(depth).is_none())
        {
            return Err(Failure::no_level(depth));
        }
        selection.root.map(|root| tree.node(root)).transpose()?;
        let reader = TableReader::new(&tree.tree, table, &selection, &resources)?;
        put(stream, ArrowArrayStream::new(Box::new(Guarded(reader))))
    })
}

/// A reader that is safe behind Arrow's C callbacks. Those do not catch panics, and themselves panic
/// if an error's message holds a zero byte.
struct Guarded(TableReader);

impl Iterator for Guarded {
    type Item = Result<RecordBatch, ArrowError>;

    fn next(&mut self) -> Option<Self::Item> {
        let message = match catch(|| Ok(self.0.next())) {
            Ok(Some(Err(ArrowError::ExternalError(error)))) => error.to_string(),
            Ok(next) => return next,
            Err(failure) => failure.message,
        };
        Some(Err(ArrowError::ExternalError(message.replace('\0', " ").into())))
    }
}

impl RecordBatchReader for Guarded {
    fn schema(&self) -> SchemaRef {
        self.0.schema()
    }
}
