use std::fs;

use crate::sandbox::{Sandbox, stderr};

const READS: [&str; 3] =
    ["query t --id 250 --json", "query t --line 'c3-d4 f6-e5' --json", "verify t --json"];

#[test]
fn damage_to_any_file_is_named_and_nothing_more_is_lost() {
    let sandbox = Sandbox::new();
    sandbox.text("generate --game russian --depth 3 --out t");
    sandbox.copy("t", "sound");
    let answers = READS.map(|args| sandbox.text(args));
    let files =
        Vec::from_iter(sandbox.files("t").into_iter().filter(|(_, bytes)| !bytes.is_empty()));
    assert!(files.len() >= 11);

    for (path, bytes) in files {
        let flip = |at: usize| Some([&bytes[..at], &[bytes[at] ^ 0x10], &bytes[at + 1..]].concat());
        let cut = |len: usize| Some(bytes[..len].to_vec());
        let end = bytes.len() - 1;
        for (case, spoilt) in
            [flip(0), flip(end / 2), flip(end), cut(0), cut(end / 2), cut(end), None]
                .into_iter()
                .enumerate()
        {
            let case = format!("{}, case {case}", path.display());
            sandbox.copy("sound", "t");
            spoilt.map_or_else(|| fs::remove_file(&path), |bytes| fs::write(&path, bytes)).unwrap();
            let left = sandbox.files("t/plytree.db");

            // A command that does not read the damaged part may answer, but only rightly.
            let run = |args: &str| {
                let output = sandbox.command(args).output().unwrap();
                let is_named =
                    output.status.code() == Some(1) && stderr(&output).contains("is damaged: ");
                assert!(output.status.success() || is_named, "{case}: {args}: {}", stderr(&output));
                output.status.success().then_some(output.stdout)
            };
            for (args, answer) in READS.iter().zip(&answers) {
                assert!(run(args).is_none_or(|given| given == answer.as_bytes()), "{case}: {args}");
            }
            assert_eq!(run("verify t"), None, "{case}");
            for args in ["generate --game russian --depth 4 --out t", "trim t"] {
                let was_refused = run(args).is_none();
                let now = sandbox.files("t/plytree.db");
                let mut tables =
                    left.iter().filter(|(path, _)| path.extension().is_some_and(|it| it == "sst"));
                assert!(tables.all(|(path, bytes)| now.get(path) == Some(bytes)), "{case}: {args}");
                assert!(!was_refused || now == left, "{case}: {args}");
            }
        }
    }
}

#[test]
fn a_missing_table_is_named_by_readers_and_writers() {
    let sandbox = Sandbox::new();
    sandbox.text("generate --game russian --depth 3 --out t");
    let table = sandbox
        .files("t")
        .into_keys()
        .rfind(|path| path.extension().is_some_and(|it| it == "sst"))
        .unwrap();
    fs::remove_file(&table).unwrap();
    for args in ["stats t", "generate --game russian --depth 4 --out t"] {
        sandbox.fails(args, 1, table.file_name().unwrap().to_str().unwrap());
    }
}
