//! The files of a job's unfinished work, and their removal.

use std::ffi::OsString;
use std::fs;
use std::ops::Range;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use plytree_storage::files::{self, Durability, Frame};
use plytree_storage::{Error, Folder, IoContext, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::work_record;

/// Begins the name of every file of an unfinished level. No other file is ever removed.
const PREFIX: &str = "plytree-";

/// Stands for a plan's id in the names of the files of an unfinished solve.
const SOLVE_ID: u64 = 1;

/// The files of an unfinished level or solve: in the tree's work folder, and runs perhaps in a scratch
/// folder that other jobs share.
pub(crate) struct WorkFolder {
    path: PathBuf,
    /// Begins the names of this tree's files in a scratch folder.
    pub(crate) tag: u64,
    scratch: Option<PathBuf>,
    saved: Option<Saved>,
}

/// The plan file. It is frozen, so that any later release can find the runs and remove them, even
/// if it cannot read the plan.
#[derive(Serialize, Deserialize)]
struct Saved {
    id: u64,
    depth: u32,
    /// A [work record](work_record).
    plan: Vec<u8>,
    /// Every scratch folder that has been given its runs. A path need not be text.
    scratches: Vec<OsString>,
}

impl Saved {
    /// It never changes. The plan inside has a version of its own.
    const VERSION: u32 = 2;

    fn read(path: &Path) -> Result<Option<Saved>> {
        /// Release 0.1.0's plan, field by field, and then its scratch folders.
        type Version1 = (
            (u64, u32, u64, bool, u64, Option<u64>, Vec<u64>, Vec<Range<u64>>, Vec<Range<u64>>),
            Vec<OsString>,
        );

        let Some(frame) = Frame::read(path)? else { return Ok(None) };
        match frame.version {
            1 => {
                let ((id, depth, ..), scratches) = frame.decode::<Version1>()?;
                Ok(Some(Saved { id, depth, plan: Vec::new(), scratches }))
            }
            Saved::VERSION => frame.decode().map(Some),
            _ => Err(frame.too_new()),
        }
    }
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
        work.saved = match Saved::read(&work.plan_path()) {
            Err(Error::Damaged { .. }) => None,
            read => read?,
        };
        Ok(work)
    }

    /// Makes the folder, and returns it.
    pub(crate) fn create(&self) -> Result<&Path> {
        fs::create_dir_all(&self.path).context("create", &self.path).map(|()| &*self.path)
    }

    /// Where new runs go.
    pub(crate) fn scratch(&self) -> &Path {
        self.scratch.as_ref().unwrap_or(&self.path)
    }

    /// The plan that was saved for the level at `depth`, unless another release saved it.
    pub(crate) fn saved_plan<T: DeserializeOwned>(&self, depth: u32) -> Option<T> {
        let saved = self.saved.as_ref().filter(|saved| saved.depth == depth)?;
        work_record::unseal(&saved.plan, &self.plan_path()).ok()
    }

    /// Makes room for the plan `id`: only its own finished files stay.
    pub(crate) fn clear_for(&mut self, id: u64) -> Result<()> {
        if self.saved.as_ref().is_none_or(|saved| saved.id != id) {
            self.clear()?;
        }
        for folder in [&self.path, self.scratch()] {
            fs::create_dir_all(folder).context("create", folder)?;
        }
        Ok(())
    }

    /// Saves the plan that the folder was cleared for, and notes where this job puts its runs.
    pub(crate) fn save_plan(&mut self, id: u64, depth: u32, plan: &impl Serialize) -> Result<()> {
        let path = self.plan_path();
        let is_on_disk = self.saved.is_some() && path.exists();
        let saved = self.saved.get_or_insert_with(|| Saved {
            id,
            depth,
            plan: work_record::seal(plan),
            scratches: Vec::new(),
        });
        let scratch = self.scratch.clone().map(PathBuf::into_os_string);
        let new_scratch = scratch.filter(|scratch| !saved.scratches.contains(scratch));
        if is_on_disk && new_scratch.is_none() {
            return Ok(());
        }
        saved.scratches.extend(new_scratch);
        files::replace(&path, &files::seal(Saved::VERSION, saved), Durability::Synced)
    }

    /// Where a file of the plan `id` may lie, if it need not be on the tree's file system. A new
    /// one goes to the first.
    pub(crate) fn scratch_files(&self, id: u64, name: &str) -> Vec<PathBuf> {
        let shared = format!("{}{id:016x}-{name}", prefix_of(self.tag));
        let mut paths = Vec::from_iter(self.scratches().map(|folder| folder.join(&shared)));
        paths.insert(usize::from(self.scratch.is_some()), self.file(id, name));
        paths
    }

    /// The size of the level's files.
    pub(crate) fn bytes(&self) -> Result<u64> {
        Ok(files::total_size(&self.files()?))
    }

    /// Removes all that no job can take up, if the next level is at `depth`.
    pub(crate) fn tidy(&mut self, depth: Option<u32>) -> Result<()> {
        if self.saved.as_ref().is_some_and(|saved| Some(saved.depth) == depth) {
            self.remove_drafts()
        } else {
            self.remove_all_but(&self.solve_files()?)
        }
    }

    /// A file of an unfinished solve. It lasts until the levels change.
    pub(crate) fn solve_file(&self, name: &str) -> PathBuf {
        self.file(SOLVE_ID, name)
    }

    /// Those that are there.
    pub(crate) fn solve_files(&self) -> Result<Vec<PathBuf>> {
        files_from(&self.path, &prefix_of(SOLVE_ID))
    }

    /// Removes those files alone.
    pub(crate) fn clear_solve(&self) -> Result<()> {
        self.solve_files()?.iter().try_for_each(|path| files::remove(path))?;
        self.remove_if_empty();
        Ok(())
    }

    /// A file of the plan `id` that must lie on the tree's file system.
    pub(crate) fn file(&self, id: u64, name: &str) -> PathBuf {
        self.path.join(prefix_of(id) + name)
    }

    /// Removes all its files.
    pub(crate) fn clear(&mut self) -> Result<()> {
        self.remove_all_but(&[])
    }

    /// The plan goes last, since it tells where the runs are.
    fn remove_all_but(&mut self, kept: &[PathBuf]) -> Result<()> {
        let mut paths = self.files()?;
        paths.retain(|path| !kept.contains(path));
        paths.sort_by_key(|path| *path == self.plan_path());
        paths.iter().try_for_each(|path| files::remove(path))?;
        self.saved = None;
        self.remove_if_empty();
        Ok(())
    }

    fn remove_if_empty(&self) {
        // This fails if a user has put a file there, and then the folder should stay.
        let _ = fs::remove_dir(&self.path);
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
