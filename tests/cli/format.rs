//! What a release stored must open in every later one. Nothing here may be made again.

use crate::sandbox::{Sandbox, stderr};

const DATA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/data");

/// A sandbox with a tree of format 1 as `t`.
pub(crate) fn copy_of(tree: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy(&format!("'{DATA}/format-1/{tree}'"), "t");
    sandbox
}

#[test]
fn trees_of_format_2_open_whole_with_their_columns() {
    let sandbox = Sandbox::new();
    let made = sandbox.shell(&format!(". '{DATA}/format-2/made-by.sh'")).output().unwrap();
    assert!(made.status.success(), "{}", stderr(&made));
    let nodes = |tree: &str| {
        sandbox.text(&format!("export {tree} --out nodes --only nodes --threads 1 --force"));
        std::fs::read(sandbox.path("nodes/nodes.arrow")).unwrap()
    };
    for (tree, digest) in [
        ("columns", "4e2ffeb66b142b672adcbaa1e9725385"),
        ("folded", "a32a116d20e11d297f67c650b2e7d00a"),
        ("material", "f1cff8461971c9545ba09b2634506669"),
        ("partial", "3b035179987398166b51319f53f73240"),
        ("pieces", "2a01822b954e96a5df52f0f15ec2b1c6"),
    ] {
        sandbox.copy(&format!("'{DATA}/format-2/{tree}'"), "t");
        assert_eq!(sandbox.digest("t"), digest, "{tree}");
        assert!(nodes("t") == nodes(tree), "{tree}");
        let [stored, new] = ["t", tree].map(|tree| sandbox.json(&format!("stats {tree}")));
        for field in ["columns", "symmetry", "partial", "material", "pieces", "solved", "status"] {
            assert_eq!(stored[field], new[field], "{field} of {tree}");
        }
    }
}

#[test]
fn samples_wide_keys_ranges_and_groups_of_format_1_open() {
    assert_eq!(copy_of("sampled").digest("t"), "e482449bbc84b49f67fdf838678ffe43");
    assert_eq!(copy_of("wide").digest("t"), "36696820f6b6f2c5e04134f1ff25e6e8");
}

#[test]
fn a_tree_of_format_1_opens_whole() {
    let sandbox = copy_of("solved");
    assert_eq!(sandbox.digest("t"), "6b16dab76ab0581f1678f6fa6d39bd64");

    // Every stored value equals that of the same tree, solved now.
    sandbox.text("generate --game russian --position W:Wa1,c1:Bh8 --depth all --out new");
    assert_eq!(sandbox.json("solve new")["wins"], 15121);
    let values = |tree: &str| {
        sandbox.text(&format!(
            "export {tree} --out {tree}-out --only nodes --columns value,distance --threads 1"
        ));
        std::fs::read(sandbox.path(&format!("{tree}-out/nodes.arrow"))).unwrap()
    };
    assert!(values("t") == values("new"));

    sandbox.text("trim t --depth 9");
    sandbox.text("generate --game russian --position W:Wa1,c1:Bh8 --depth all --out t");
    assert_eq!(sandbox.digest("t"), sandbox.digest("new"));
}

/// The version in the frame of the manifest of `t`.
fn format_of_tree(sandbox: &Sandbox) -> u8 {
    std::fs::read(sandbox.path("t/plytree.manifest")).unwrap()[8]
}

#[test]
fn a_tree_of_format_1_becomes_format_2_only_when_it_is_deepened() {
    let sandbox = copy_of("solved");
    sandbox.text("trim t --depth 9");
    sandbox.text("solve t");
    assert_eq!(format_of_tree(&sandbox), 1);
    sandbox.text("generate --game russian --position W:Wa1,c1:Bh8 --depth 10 --out t");
    assert_eq!(format_of_tree(&sandbox), 2);
}

#[test]
fn a_level_that_release_0_1_0_left_unfinished_is_made_again() {
    let sandbox = copy_of("stopped");
    assert!(sandbox.json("stats t")["unfinished_bytes"].as_u64() > Some(0));
    sandbox.text("generate --game russian --depth 9 --out t");
    sandbox.text("generate --game russian --depth 9 --out new");
    assert_eq!(sandbox.digest("t"), sandbox.digest("new"));
    assert!(!sandbox.path("t/plytree.work").exists());
}

#[test]
fn keys_and_samples_are_those_of_format_1() {
    for (job, digest) in [
        ("--game russian --depth 5", "457c12bc5a21e5c348daf424957d1a1c"),
        ("--game english --depth 5", "4a78211d9eaa99a32e8ca4cb12903e49"),
        ("--game international --depth 4", "697f369bbe88bcf03e60b4a14bd40ebb"),
        ("--game brazilian --depth 5", "1011074a2c6880cc43fd0ced3f31f11a"),
        ("--game pool --depth 5", "457c12bc5a21e5c348daf424957d1a1c"),
        ("--game chess --depth 3", "aa079d444f1ace97e2bbc9694cdd1399"),
        ("--game othello --depth 5", "e5a11e9c707b478278fd3d3ca13c5d9a"),
        ("--game tictactoe --depth 5", "1cdb0c1948e367c3bdb2558e06d162f2"),
        ("--game connect4 --depth 5", "d2b3cde0cf1c0792aac50dd10a44c7ef"),
        ("--game go-3x3 --depth 4", "73bef099ca5df0473aa0be2f6cd8dd27"),
        ("--game go-9x9 --depth 2", "96067e4c4e46527aa91f33b7435df9f5"),
        ("--game takeaway --depth 3", "e5fa9250add818b3f0b11eeee336103c"),
        ("--game legions --depth 2", "4cf51e0c6b5c28e31c8c44dac19b661c"),
        ("--game russian --depth 40 --width 100 --seed 7", "21eaf17240cf9d6a0af8b5a531fb14d7"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.text(&format!("generate {job} --out t"));
        assert_eq!(sandbox.digest("t"), digest, "{job}");
    }
}
