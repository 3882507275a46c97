//! Putting columns on a stored tree.

use std::ffi::{c_char, c_void};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use arrow_array::{
    ArrayRef, BooleanArray, Float64Array, Int64Array, RecordBatch, RecordBatchIterator,
};
use plytree_pipeline::annotate::{self, Annotated, Scoring};
use plytree_pipeline::{Control, GameFiles, Resources};

use crate::columns::{PLYTREE_BOOLEAN, PLYTREE_FLOAT, PLYTREE_INTEGER, PlytreeColumnType};
use crate::game::PlytreeGame;
use crate::games_file::read_options;
use crate::generate::{PlytreeOnProgress, given, resources, watch};
use crate::pointers::{self, non_null, write_sized};
use crate::status::{Failure, PlytreeStatus, Result, guard};
use crate::tree::PlytreeTree;

/// How a tree is annotated. The fields mean what the flags of `plytree annotate` do.
#[repr(C)]
pub struct PlytreeAnnotateOptions {
    /// `sizeof(PlytreeAnnotateOptions)`.
    pub size: usize,
    /// The most threads.
    pub threads: u32,
    /// For scores: the plies to search from each leaf.
    pub depth: u32,
    /// The most bytes of memory.
    pub memory: u64,
    /// A folder for temporary files.
    pub scratch: *const c_char,
    /// Watches the job, and may cancel it.
    pub progress: PlytreeOnProgress,
    /// The first argument of `progress`.
    pub user: *mut c_void,
    /// For files of text: their encoding, such as "windows-1251". By default that is detected.
    pub encoding: *const c_char,
    /// For games: not 0 to leave out those that cannot be read.
    pub skip_bad: u64,
    /// For scores: the longest that a leaf takes. With no limit at all, it takes a second.
    pub seconds: f64,
    /// For scores: how long an outside engine may take beyond that. The default is 30 seconds.
    pub engine_timeout: f64,
    /// For scores: a solved tree of the same game, whose values alpha-beta uses.
    pub tree: *const PlytreeTree,
}

/// What was put on a tree.
#[repr(C)]
pub struct PlytreeAnnotated {
    /// Set it to `sizeof(PlytreeAnnotated)` before the call.
    pub size: usize,
    /// The nodes that rows were for, that games reached, or that were scored.
    pub nodes: u64,
    /// The rows of a table.
    pub rows: u64,
    /// How many of them are not in the tree.
    pub missing: u64,
    /// The games that were counted.
    pub games: u64,
    /// Their moves, of both sides.
    pub plies: u64,
    /// The games that could not be read.
    pub skipped: u64,
}

/// Values for one column. It is a value.
#[repr(C)]
pub struct PlytreeColumnValues {
    /// The column's name.
    pub name: *const c_char,
    /// `PLYTREE_INTEGER`, `PLYTREE_FLOAT` or `PLYTREE_BOOLEAN`.
    pub column_type: PlytreeColumnType,
    /// An array of that type, with a value for each id.
    pub values: *const c_void,
}

impl PlytreeColumnValues {
    /// # Safety
    /// `name` is null or a C string, and `values` is null or has `count` values of its type.
    unsafe fn to_arrow(&self, count: usize) -> Result<(&str, ArrayRef)> {
        let values = self.values;
        // SAFETY: see above.
        unsafe {
            let array: ArrayRef = match self.column_type {
                PLYTREE_INTEGER => Arc::new(Int64Array::from(
                    pointers::slice::<i64>(values.cast(), count, "values")?.to_vec(),
                )),
                PLYTREE_FLOAT => Arc::new(Float64Array::from(
                    pointers::slice::<f64>(values.cast(), count, "values")?.to_vec(),
                )),
                PLYTREE_BOOLEAN => {
                    let bytes = pointers::slice::<u8>(values.cast(), count, "values")?;
                    Arc::new(BooleanArray::from_iter(bytes.iter().map(|&byte| Some(byte != 0))))
                }
                other => {
                    return Err(Failure::input(format!(
                        "{other} is not the type of a column that can be written"
                    )));
                }
            };
            Ok((pointers::text(self.name, "name")?, array))
        }
    }
}

/// What the job of every function here is given.
struct Call<'a> {
    game: &'a PlytreeGame,
    folder: &'a Path,
    options: &'a PlytreeAnnotateOptions,
    resources: &'a Resources,
    control: Control<'a>,
}

/// Checks the arguments that all share, runs `job`, and fills `annotated`.
///
/// # Safety
/// All are as the header asks.
unsafe fn run(
    game: Option<&PlytreeGame>,
    folder: *const c_char,
    options: *const PlytreeAnnotateOptions,
    annotated: *mut PlytreeAnnotated,
    job: impl FnOnce(Call) -> Result<Annotated>,
) -> PlytreeStatus {
    guard(|| {
        // SAFETY: they are null or begin with their size, and every field may be zero.
        let options = &unsafe { pointers::options(options) }?;
        // SAFETY: it is a C string or null.
        let folder = unsafe { pointers::path(folder, "folder") }?;
        // SAFETY: `scratch` is a C string or null.
        let resources = &unsafe { resources(options.threads, options.memory, options.scratch) };
        let game = non_null(game, "game")?;
        if !annotated.is_null() {
            // SAFETY: it begins with its size.
            unsafe { pointers::size_of_struct(annotated, "annotated") }?;
        }
        let Annotated { nodes, rows, missing, games, plies, skipped, .. } =
            watch(options.progress, options.user, |control| {
                job(Call { game, folder, options, resources, control })
            })?;
        let report = PlytreeAnnotated { size: 0, nodes, rows, missing, games, plies, skipped };
        if annotated.is_null() {
            return Ok(());
        }
        // SAFETY: it has as many bytes as its size says.
        unsafe { write_sized(annotated, &report, "annotated") }
    })
}

/// Stores a batch of values in the tree in `folder`: for each of `count` `ids`, one in each of
/// `column_count` `columns`. Other nodes keep theirs. An id that the tree lacks, such as
/// `PLYTREE_NO_NODE`, counts as missing.
///
/// Like every call that annotates, it stores all or nothing, and an open tree sees that once it is
/// refreshed. It writes each column anew, so batches should be large. `options` and `annotated` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_annotate(
    game: Option<&PlytreeGame>,
    folder: *const c_char,
    ids: *const u64,
    count: usize,
    columns: *const PlytreeColumnValues,
    column_count: usize,
    options: *const PlytreeAnnotateOptions,
    annotated: *mut PlytreeAnnotated,
) -> PlytreeStatus {
    let job = |call: Call| {
        // SAFETY: each has as many items as its count says, or is null.
        let (ids, columns) = unsafe {
            (
                pointers::slice(ids, count, "ids")?,
                pointers::slice(columns, column_count, "columns")?,
            )
        };
        let ids =
            Int64Array::from_iter_values(ids.iter().map(|&id| id.try_into().unwrap_or(i64::MAX)));
        let mut arrays: Vec<(&str, ArrayRef)> = vec![("id", Arc::new(ids))];
        for column in columns {
            // SAFETY: its pointers are as the header asks.
            arrays.push(unsafe { column.to_arrow(count) }?);
        }
        let batch = RecordBatch::try_from_iter(arrays).expect("the arrays are equally long");
        let mut table = RecordBatchIterator::new([Ok(batch.clone())], batch.schema());
        Ok(annotate::from_table(
            call.folder,
            call.game.rules(),
            &mut table,
            call.resources,
            call.control,
        )?)
    };
    // SAFETY: all are as the header asks.
    unsafe { run(game, folder, options, annotated, job) }
}

/// Stores the columns of a `file` of Parquet, Arrow or CSV, by its column "position" or "id".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_annotate_from(
    game: Option<&PlytreeGame>,
    folder: *const c_char,
    file: *const c_char,
    options: *const PlytreeAnnotateOptions,
    annotated: *mut PlytreeAnnotated,
) -> PlytreeStatus {
    let job = |call: Call| {
        // SAFETY: each is a C string or null.
        let (file, reading) =
            unsafe { (pointers::path(file, "file")?, read_options(call.options.encoding)?) };
        Ok(annotate::from_file(
            call.folder,
            call.game.rules(),
            file,
            &reading,
            call.resources,
            call.control,
        )?)
    };
    // SAFETY: all are as the header asks.
    unsafe { run(game, folder, options, annotated, job) }
}

/// Counts the games of `count` `files` that reach each position, as the columns "games", "first_wins",
/// "draws" and "second_wins".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_annotate_games(
    game: Option<&PlytreeGame>,
    folder: *const c_char,
    files: *const *const c_char,
    count: usize,
    options: *const PlytreeAnnotateOptions,
    annotated: *mut PlytreeAnnotated,
) -> PlytreeStatus {
    let job = |call: Call| {
        // SAFETY: it has `count` C strings, or is null.
        let paths = unsafe {
            pointers::slice(files, count, "files")?
                .iter()
                .map(|&file| pointers::path(file, "a file"))
        };
        let mut files = GameFiles::new(paths.collect::<Result<Vec<_>>>()?);
        // SAFETY: it is a C string or null.
        files.reading = unsafe { read_options(call.options.encoding) }?;
        files.skip_bad = call.options.skip_bad != 0;
        Ok(annotate::games(call.folder, &call.game.any.0, &files, call.resources, call.control)?)
    };
    // SAFETY: all are as the header asks.
    unsafe { run(game, folder, options, annotated, job) }
}

/// Scores the leaves that have no "score" yet. `player` is "alphabeta", or an outside engine as in
/// "uci:stockfish", which is then started. The scores so far are kept even if it stops or fails.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_annotate_score(
    game: Option<&PlytreeGame>,
    folder: *const c_char,
    player: *const c_char,
    options: *const PlytreeAnnotateOptions,
    annotated: *mut PlytreeAnnotated,
) -> PlytreeStatus {
    let job = |Call { game, folder, options, resources, control }: Call| {
        let time = |name: &str, seconds: f64| {
            Duration::try_from_secs_f64(seconds)
                .map(given)
                .map_err(|_| Failure::input(format!("{name} cannot be {seconds}")))
        };
        // SAFETY: one is a C string and the other a tree, or they are null.
        let (player, tree) = unsafe { (pointers::text(player, "player")?, options.tree.as_ref()) };
        let mut scoring = Scoring::new(player.parse()?);
        scoring.search.depth =
            given(options.depth).map(|depth| depth.to_string().parse()).transpose()?;
        scoring.search.time = time("seconds", options.seconds)?;
        scoring.search.oracle = tree.map(|tree| tree.oracle_for(game)).transpose()?;
        scoring.engine_timeout =
            time("engine_timeout", options.engine_timeout)?.unwrap_or(scoring.engine_timeout);
        Ok(annotate::score(folder, &game.any.0, &scoring, resources, control)?)
    };
    // SAFETY: all are as the header asks.
    unsafe { run(game, folder, options, annotated, job) }
}

/// Drops a column of the tree in `folder`, and a "minimax" that was backed up from it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_annotate_drop(
    folder: *const c_char,
    name: *const c_char,
) -> PlytreeStatus {
    // SAFETY: each is a C string or null.
    guard(|| unsafe {
        Ok(annotate::drop(pointers::path(folder, "folder")?, pointers::text(name, "name")?)?)
    })
}
