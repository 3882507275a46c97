//! A folder to run the program in.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::Value;
use tempfile::TempDir;

pub(crate) struct Sandbox(TempDir);

impl Sandbox {
    pub(crate) fn new() -> Sandbox {
        Sandbox(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    /// The program with `args`, split as a shell splits words and single quotes.
    pub(crate) fn command(&self, args: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_plytree"));
        for (place, part) in args.split('\'').enumerate() {
            if place % 2 == 0 {
                command.args(part.split_whitespace());
            } else {
                command.arg(part);
            }
        }
        command.current_dir(self.0.path());
        command
    }

    #[track_caller]
    pub(crate) fn text(&self, args: &str) -> String {
        let output = self.command(args).output().unwrap();
        assert!(output.status.success(), "{args}: {}", stderr(&output));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    pub(crate) fn json(&self, args: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{args} --json"))).unwrap()
    }

    /// Checks that `args` ends with `status`, and an error of one or two lines that has `words`.
    #[track_caller]
    pub(crate) fn fails(&self, args: &str, status: i32, words: &str) {
        let output = self.command(args).output().unwrap();
        let message = stderr(&output);
        assert_eq!(output.status.code(), Some(status), "{args}: {message}");
        assert!(message.contains(words) && message.lines().count() <= 2, "{args}: {message}");
    }

    /// The digest of a tree that passes `verify`.
    #[track_caller]
    pub(crate) fn digest(&self, tree: &str) -> String {
        self.json(&format!("verify {tree}"))["digest"].as_str().unwrap().into()
    }

    /// Runs `script` in a shell, where `plytree` is the program.
    pub(crate) fn shell(&self, script: &str) -> Command {
        let bin = Path::new(env!("CARGO_BIN_EXE_plytree")).parent().unwrap();
        let mut command = Command::new("bash");
        command.env("PATH", format!("{}:{}", bin.display(), std::env::var("PATH").unwrap()));
        command.args(["-ec", script]).current_dir(self.0.path());
        command
    }

    /// Replaces the folder `to` with a copy of `from`.
    pub(crate) fn copy(&self, from: &str, to: &str) {
        assert!(self.shell(&format!("rm -rf {to}; cp -r {from} {to}")).status().unwrap().success());
    }

    /// Waits until `job` has committed the level of `tree` at `depth`.
    pub(crate) fn await_level(&self, job: &mut Job, tree: &str, depth: usize) {
        let stats = || self.command(&format!("stats {tree} --json")).output().unwrap().stdout;
        while serde_json::from_slice(&stats()).map_or(0, |stats| levels(&stats, "depth").len())
            <= depth
        {
            assert!(job.child().try_wait().unwrap().is_none(), "the job has ended");
        }
    }

    /// Every file under `name`, with its contents.
    pub(crate) fn files(&self, name: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        fn collect(path: &Path, files: &mut BTreeMap<PathBuf, Vec<u8>>) {
            match fs::read_dir(path) {
                Ok(entries) => entries.for_each(|entry| collect(&entry.unwrap().path(), files)),
                Err(_) => files.extend(fs::read(path).map(|bytes| (path.into(), bytes))),
            }
        }
        let mut files = BTreeMap::new();
        collect(&self.path(name), &mut files);
        files
    }
}

/// The program in the background. It is killed if the test ends first.
pub(crate) struct Job(Option<Child>);

impl Job {
    pub(crate) fn start(mut command: Command) -> Job {
        Job(Some(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()))
    }

    fn child(&mut self) -> &mut Child {
        self.0.as_mut().unwrap()
    }

    pub(crate) fn signal(&mut self, signal: Signal) {
        kill(Pid::from_raw(self.child().id() as i32), signal).unwrap();
    }

    pub(crate) fn end(mut self, signal: Signal) -> Output {
        self.signal(signal);
        self.0.take().unwrap().wait_with_output().unwrap()
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

/// Standard error, without the lines of progress.
pub(crate) fn stderr(output: &Output) -> String {
    let text = String::from_utf8_lossy(&output.stderr);
    text.lines().filter(|line| !line.starts_with('[')).collect::<Vec<_>>().join("\n")
}

/// One field of each of a result's levels.
pub(crate) fn levels(result: &Value, field: &str) -> Vec<u64> {
    result["levels"]
        .as_array()
        .unwrap()
        .iter()
        .map(|level| level[field].as_u64().unwrap())
        .collect()
}
