//! A folder to run the program in.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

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
