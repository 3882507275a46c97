//! `completions` and `man`.

use crate::sandbox::Sandbox;

#[test]
fn bash_completes_flags_and_games() {
    for (before, word, whole) in [("--json", "--max-t", "--max-time"), ("--game", "ru", "russian")]
    {
        let script = format!(
            "source <(plytree completions bash); COMP_WORDS=(plytree generate {before} {word}); \
            COMP_CWORD=3; _plytree plytree {word} {before}; echo -n $COMPREPLY"
        );
        assert_eq!(Sandbox::new().shell(&script).output().unwrap().stdout, whole.as_bytes());
    }
}

#[test]
fn each_command_has_a_man_page() {
    let sandbox = Sandbox::new();
    sandbox.text("man --out man1");
    for (page, words) in [("plytree", r"plytree\-solve(1)"), ("plytree-solve", r"\-\-scratch")] {
        let text = std::fs::read_to_string(sandbox.path(&format!("man1/{page}.1"))).unwrap();
        assert!(text.contains(words), "{text}");
    }
    sandbox.fails("man --out man1/plytree.1", 1, "cannot write");
}
