use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use plytree_storage::files::{self, Durability};
use plytree_storage::{Error, Folder, IoContext, Result};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Plan;
use crate::Phase;

/// Begins the name of every file of an unfinished level. No other file is ever removed.
const PREFIX: &str = "plytree-";

/// The files of an unfinished level: in the tree's work folder, and runs perhaps in a scratch
/// folder that other jobs share.
pub(crate) struct WorkFolder {
    path: PathBuf,
    /// Begins the names of this tree's files in a scratch folder.
    pub(crate) tag: u64,
    scratch: Option<PathBuf>,
    saved: Option<Saved>,
}

/// What a later job needs to take the level up.
#[derive(Serialize, Deserialize)]
struct Saved {
    plan: Plan,
    /// Every scratch folder that has been given its runs. A path need not be text.
    scratches: Vec<std::ffi::OsString>,
}

impl WorkFolder {
    /// The work of the tree in `folder`. Only the holder of its lock may change it.
    pub(crate) fn open(folder: &Folder, scratch: Option<&Path>) -> Result<WorkFolder> {
        let absolute = |scratch| std::path::absolute(scratch).context("find", scratch);
        let mut work = WorkFolder {
            path: folder.work(),
            tag: tag(folder.path())?,
            scratch: scratch.map(absolute).transpose()?,
            saved: None,
        };
        work.saved = match files::read_record(&work.plan_path()) {
            Err(Error::Damaged { .. }) => None,
            read => read?,
        };
        Ok(work)
    }

    /// Where new runs go.
    pub(crate) fn scratch(&self) -> &Path {
        self.scratch.as_ref().unwrap_or(&self.path)
    }

    /// The plan that an earlier job left for the level at `depth`.
    pub(crate) fn plan_for(&self, depth: u32) -> Option<Plan> {
        self.saved.as_ref().map(|saved| saved.plan.clone()).filter(|plan| plan.depth == depth)
    }

    /// Makes room for `plan`: only its own finished files stay.
    pub(super) fn adopt(&mut self, plan: &Plan) -> Result<()> {
        if self.saved.as_ref().is_none_or(|saved| saved.plan.id != plan.id) {
            self.clear()?;
        }
        for folder in [&self.path, self.scratch()] {
            fs::create_dir_all(folder).context("create", folder)?;
        }
        if plan.is_lasting {
            let (path, is_new) = (self.plan_path(), self.saved.is_none());
            let saved = self
                .saved
                .get_or_insert_with(|| Saved { plan: plan.clone(), scratches: Vec::new() });
            let scratch = self
                .scratch
                .clone()
                .map(PathBuf::into_os_string)
                .filter(|scratch| !saved.scratches.contains(scratch));
            if is_new || scratch.is_some() || !path.exists() {
                saved.scratches.extend(scratch);
                files::write_record(&path, saved, Durability::Synced)?;
            }
        }
        Ok(())
    }

    /// Where the run of a task may lie. A new one goes to the first.
    pub(super) fn run_paths(
        &self,
        plan: &Plan,
        phase: Phase,
        task: usize,
    ) -> impl Iterator<Item = PathBuf> {
        let name = format!("run-{phase}-{task}");
        let shared = format!("{}{:016x}-{name}", prefix_of(self.tag), plan.id);
        let mut paths = Vec::from_iter(self.scratches().map(|folder| folder.join(&shared)));
        paths.insert(usize::from(self.scratch.is_some()), self.file(plan.id, &name));
        paths.into_iter()
    }

    /// Whether `path` is a run of `plan`.
    pub(super) fn is_run(plan: &Plan, path: &Path) -> bool {
        let name = path.file_name().and_then(|name| name.to_str());
        name.is_some_and(|name| name.contains(&format!("{:016x}-run-", plan.id)))
    }

    /// The size of the level's files.
    pub(crate) fn bytes(&self) -> Result<u64> {
        Ok(files::total_size(&self.files()?))
    }

    /// Removes all that no job can take up, if the next level is at `depth`.
    pub(crate) fn tidy(&mut self, depth: Option<u32>) -> Result<()> {
        if depth.and_then(|depth| self.plan_for(depth)).is_some() {
            self.remove_drafts()
        } else {
            self.clear()
        }
    }

    /// A file of the plan `id` that must lie on the tree's file system.
    pub(crate) fn file(&self, id: u64, name: &str) -> PathBuf {
        self.path.join(prefix_of(id) + name)
    }

    /// Removes the level's files. The plan goes last, since it tells where the runs are.
    pub(crate) fn clear(&mut self) -> Result<()> {
        let mut paths = self.files()?;
        paths.sort_by_key(|path| *path == self.plan_path());
        paths.iter().try_for_each(|path| files::remove(path))?;
        self.saved = None;
        // This fails if a user has put a file there, and then the folder should stay.
        let _ = fs::remove_dir(&self.path);
        Ok(())
    }

    fn remove_drafts(&self) -> Result<()> {
        let is_draft =
            |path: &&PathBuf| path.extension().is_some_and(|extension| extension == "tmp");
        self.files()?.iter().filter(is_draft).try_for_each(|path| files::remove(path))
    }

    fn files(&self) -> Result<Vec<PathBuf>> {
        let mut paths = files_from(&self.path, PREFIX)?;
        for scratch in self.scratches() {
            // An old scratch folder may be one that this job cannot reach.
            paths.extend(files_from(scratch, &prefix_of(self.tag)).unwrap_or_default());
        }
        paths.sort();
        paths.dedup();
        Ok(paths)
    }

    /// This job's scratch folder, and those of earlier ones.
    fn scratches(&self) -> impl Iterator<Item = &Path> {
        let earlier = self.saved.iter().flat_map(|saved| &saved.scratches).map(Path::new);
        self.scratch.as_deref().into_iter().chain(earlier)
    }

    fn plan_path(&self) -> PathBuf {
        self.file(0, "plan")
    }
}

/// Tells a tree's folder from every other, its own copies included.
fn tag(folder: &Path) -> Result<u64> {
    let facts = folder.metadata().context("read", folder)?;
    // A time of birth outlasts a rename, but not every file system has one.
    let name = match facts.created().ok().and_then(|born| born.duration_since(UNIX_EPOCH).ok()) {
        Some(born) => born.as_nanos().to_le_bytes().to_vec(),
        None => {
            folder.canonicalize().context("find", folder)?.into_os_string().into_encoded_bytes()
        }
    };
    Ok(xxh3_64_with_seed(&name, facts.ino()))
}

fn prefix_of(id: u64) -> String {
    format!("{PREFIX}{id:016x}-")
}

/// The files in `folder` whose names begin with `prefix`, and carry an id.
fn files_from(folder: &Path, prefix: &str) -> Result<Vec<PathBuf>> {
    let is_ours = |name: &str| {
        let id = name
            .get(PREFIX.len()..PREFIX.len() + 16)
            .and_then(|id| u64::from_str_radix(id, 16).ok());
        name.starts_with(prefix) && id.is_some_and(|id| name.starts_with(&prefix_of(id)))
    };
    let mut paths = files::list(folder)?;
    paths.retain(|path| path.file_name().and_then(|name| name.to_str()).is_some_and(is_ours));
    Ok(paths)
}
