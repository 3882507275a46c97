//! The functions of the module.

use std::path::Path;

use plytree_engine::{DEFAULT_CHECK_PLIES, MAX_CHECK_PLIES};
use plytree_pipeline::job_file::{Settings, parse_depth};
use plytree_pipeline::report::DryRunReport;
use plytree_pipeline::{self as pipeline, Depth, ErrorKind};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};

use crate::arguments::{self, Value, count, read, size};
use crate::error::{Failure, Result};
use crate::flags::Flags;
use crate::game::Game;
use crate::report::report;
use crate::tree::Tree;
use crate::watch::Watcher;

/// Makes, resumes or deepens the tree of a game in the folder `out`, and opens it.
///
/// `game` is a name such as "russian", or a `plytree.Game`. The keywords are the flags of
/// `plytree generate`:
///
/// - `depth` is a number of plies, or "all". `job` names a job file, which the others override.
/// - `position` and `line`, or `roots`, `pieces` or `material`, say where the tree starts.
/// - `symmetry`, `dedup`, `width`, `seed`, `within`, `skip_bad` and `encoding` say what it keeps.
/// - `max_time`, `max_disk` and `max_nodes` end the job with a `StoppedError`.
/// - `threads`, `memory`, `scratch` and `progress` are as for every job.
///
/// With `dry_run`, it writes nothing, and returns an estimate.
#[pyfunction]
#[pyo3(signature = (game=None, *, dry_run=false, **flags))]
pub(crate) fn generate<'py>(
    py: Python<'py>,
    game: Option<&Value<'py>>,
    dry_run: bool,
    flags: Option<&Bound<'py, PyDict>>,
) -> Result<Value<'py>> {
    let mut flags = Flags::new(py, flags);
    let job_file = flags.get("job", arguments::path)?;
    let position = flags.value("position")?;
    let mut settings = flags.settings()?;
    settings.depth = flags.get("depth", |depth| Ok(parse_depth(&arguments::text(depth)?)?))?;
    settings.out = flags.get("out", arguments::path)?;
    settings.budget.time = flags.get("max_time", arguments::time)?;
    settings.budget.disk = flags.get("max_disk", size)?;
    settings.budget.nodes = flags.get("max_nodes", count)?;
    let watcher = flags.finish()?;

    let given = Game::either(game, settings.rules.as_deref())?;
    // Any text keeps the job file's own start out, until the game can read the real one.
    settings.position = position.as_ref().map(|_| String::new());
    check_one_start(&settings)?;
    if let Some(path) = job_file {
        settings.fill_in_from(&path)?;
    }
    let game = match (given, &settings.game) {
        (Some(game), _) => game,
        // SAFETY: with a game's name, no plug-in is loaded.
        (None, Some(_)) => Game::built_in(unsafe { settings.open_rules() }?),
        (None, None) => Game::either(None, settings.rules.as_deref())?
            .ok_or_else(|| Failure::input("a job needs `game`"))?,
    };
    fit(&mut settings, &game, position.as_ref())?;

    let job = || settings.job(game.rules.clone());
    if dry_run {
        let estimate = watcher.run(py, &game, |_| {
            Ok(pipeline::dry_run(&job()?, settings.out.as_deref(), &settings.resources)?)
        })?;
        return report(py, &DryRunReport::from(estimate));
    }
    let out = settings.folder()?;
    watcher.run(py, &game, |control| {
        Ok(pipeline::generate(&job()?, out, &settings.resources, control)?)
    })?;
    Ok(Tree::open(py, out, game, None)?.into_bound_py_any(py)?)
}

fn check_one_start(settings: &Settings) -> Result {
    let Settings { position, line, roots, pieces, material, .. } = settings;
    let starts = [
        position.is_some() || line.is_some(),
        roots.is_some(),
        pieces.is_some(),
        material.is_some(),
    ];
    if starts.into_iter().filter(|&is_given| is_given).count() > 1 {
        return Err(Failure::input(
            "a tree starts from `position` and `line`, or from `roots`, `pieces` or `material`",
        ));
    }
    Ok(())
}

/// Fills in the settings that depend on the game.
fn fit(settings: &mut Settings, game: &Game, position: Option<&Value>) -> Result {
    if let Some(key) = read("position", position, |position| game.key(position))? {
        settings.position = Some(game.text(&key)?);
    }
    settings.resources.threads = game.threads(settings.resources.threads);
    Ok(())
}

/// Opens a stored tree. This changes no file, and is safe beside a running job.
///
/// A tree of your own game needs that `game` again, or the plug-in's path as `rules`. `cache` is the
/// memory for its pages, 64 MiB by default.
#[pyfunction]
#[pyo3(signature = (path, game=None, *, rules=None, cache=None))]
pub(crate) fn open(
    path: &Value,
    game: Option<&Value>,
    rules: Option<&Value>,
    cache: Option<&Value>,
) -> Result<Tree> {
    let folder = arguments::path(path)?;
    let game = match Game::either(game, read("rules", rules, arguments::path)?.as_deref())? {
        Some(game) => game,
        None => Game::built_in(pipeline::Tree::built_in_rules(&folder)?),
    };
    Tree::open(path.py(), &folder, game, read("cache", cache, size)?)
}

/// Makes the damaged parts of the tree at `path` again, even if it does not open.
///
/// The report lists what was `repaired`, and what is `lost`. `game` and the flags of `generate` are
/// needed only where the tree has no other record of them.
#[pyfunction]
#[pyo3(signature = (path, game=None, **flags))]
pub(crate) fn repair<'py>(
    path: &Value<'py>,
    game: Option<&Value<'py>>,
    flags: Option<&Bound<'py, PyDict>>,
) -> Result<Value<'py>> {
    let game = game.map(Game::new).transpose()?;
    repair_folder(path.py(), &arguments::path(path)?, game, flags)
}

pub(crate) fn repair_folder<'py>(
    py: Python<'py>,
    folder: &Path,
    game: Option<Game>,
    flags: Option<&Bound<'py, PyDict>>,
) -> Result<Value<'py>> {
    let mut flags = Flags::new(py, flags);
    let position = flags.value("position")?;
    let mut settings = flags.settings()?;
    settings.depth = Some(Depth::All);
    let watcher = flags.finish()?;
    let game = match game
        .map_or_else(|| Game::either(None, settings.rules.as_deref()), |it| Ok(Some(it)))?
    {
        Some(game) => game,
        None => match pipeline::Tree::built_in_rules(folder) {
            Err(error) if error.kind() == ErrorKind::Damaged => {
                return Err(Failure::input(format!(
                    "{error}; the tree has no other record of what it is, so give `game` and the flags that it was generated with"
                )));
            }
            rules => Game::built_in(rules?),
        },
    };
    fit(&mut settings, &game, position.as_ref())?;
    check_one_start(&settings)?;
    let repaired = watcher.run(py, &game, |control| {
        Ok(pipeline::repair(
            &settings.job(game.rules.clone())?,
            folder,
            &settings.resources,
            control,
        )?)
    })?;
    report(py, &repaired)
}

/// The names of the built-in games, each with a line about it.
#[pyfunction]
pub(crate) fn games(py: Python<'_>) -> PyResult<Bound<'_, PyDict>> {
    plytree_engine::games::LIST.iter().map(|game| (game.name, game.summary)).into_py_dict(py)
}

/// Tests a game's rules for the usual mistakes, in random games of about `plies` moves in all.
///
/// The report says whether they are `ok`, and lists the first few `problems`.
#[pyfunction]
#[pyo3(signature = (game, *, plies=None, seed=0))]
pub(crate) fn check<'py>(
    game: &Value<'py>,
    plies: Option<&Value>,
    seed: u64,
) -> Result<Bound<'py, PyDict>> {
    let py = game.py();
    let game = Game::new(game)?;
    let plies = read("plies", plies, count)?.unwrap_or(DEFAULT_CHECK_PLIES);
    if !(1..=MAX_CHECK_PLIES).contains(&plies) {
        return Err(Failure::input(format!("`plies` is 1 to {MAX_CHECK_PLIES}")));
    }
    let findings = Watcher::new(py, None)?
        .run(py, &game, |_| Ok(plytree_engine::check(&*game.rules, plies, seed)?))?;
    let report = PyDict::new(py);
    report.set_item("ok", findings.problems.is_empty())?;
    report.set_item("game", game.rules.name())?;
    report.set_item("positions", findings.positions)?;
    report.set_item("problems", findings.problems)?;
    Ok(report)
}
