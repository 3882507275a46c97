//! `completions` and `man`.

use crate::sandbox::Sandbox;

#[test]
fn bash_completes_a_flag() {
    let script = "source <(plytree completions bash); COMP_WORDS=(plytree generate --max-t); \
        COMP_CWORD=2; _plytree plytree --max-t generate; echo $COMPREPLY";
    assert_eq!(Sandbox::new().shell(script).output().unwrap().stdout, b"--max-time\n");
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
