//! The four forms of `Tree.annotate`.

use plytree_engine::search::Oracle;
use plytree_pipeline::GameFiles;
use plytree_pipeline::annotate::{self, Scoring};
use pyo3::prelude::*;
use pyo3::types::IntoPyDict;

use crate::arguments::{self, Value, parsed, plain};
use crate::arrow_input;
use crate::error::{Failure, Result};
use crate::flags::Flags;
use crate::report::report;
use crate::tree::{self, Tree};

pub(crate) fn run<'py>(
    py: Python<'py>,
    tree: &Tree,
    table: Option<&Value<'py>>,
    mut flags: Flags<'py>,
) -> Result<Value<'py>> {
    let Tree { folder, game, .. } = tree;
    let rules = &game.rules;
    let games = flags.get("games", arguments::paths)?;
    let player = flags.get("score", parsed)?;
    let dropped: Option<String> = flags.get("drop", plain)?;
    let annotated = match (table, games, player, dropped) {
        (Some(file), None, None, None) if arguments::is_path(file)? => {
            let file = arguments::path(file)?;
            let reading = flags.reading()?;
            let (resources, watcher) = flags.job_options(game)?;
            tree.change(py, watcher, |control| {
                annotate::from_file(folder, &**rules, &file, &reading, &resources, control)
            })?
        }
        (Some(table), None, None, None) => {
            let (resources, watcher) = flags.job_options(game)?;
            let mut table = arrow_input::table(table)?;
            tree.change(py, watcher, |control| {
                annotate::from_table(folder, &**rules, &mut *table, &resources, control)
            })?
        }
        (None, Some(paths), None, None) => {
            let mut files = GameFiles::new(paths);
            files.reading = flags.reading()?;
            files.skip_bad = flags.is_set("skip_bad")?;
            let (resources, watcher) = flags.job_options(game)?;
            tree.change(py, watcher, |control| {
                annotate::games(folder, rules, &files, &resources, control)
            })?
        }
        (None, None, Some(player), None) => {
            let known = flags.get("tree", |known| tree::oracle(known, game))?;
            let mut scoring = Scoring::new(player);
            scoring.search = flags.limits()?;
            scoring.search.oracle = known.as_ref().map(|known| &*known.stored as &dyn Oracle);
            scoring.engine_timeout =
                flags.get("engine_timeout", arguments::time)?.unwrap_or(scoring.engine_timeout);
            let (resources, watcher) = flags.job_options(game)?;
            tree.change(py, watcher, |control| {
                annotate::score(folder, rules, &scoring, &resources, control)
            })?
        }
        (None, None, None, Some(name)) => {
            let (_, watcher) = flags.job_options(game)?;
            tree.change(py, watcher, |_| annotate::drop(folder, &name))?;
            return Ok([("dropped", name)].into_py_dict(py)?.into_any());
        }
        _ => {
            return Err(Failure::input(
                "annotate takes one of a table, `games`, `score` and `drop`",
            ));
        }
    };
    report(py, &annotated)
}
