//! Keeps `plytree.h` equal to what cbindgen makes.

/// In the order of the header.
const SOURCES: [&str; 22] = [
    "src/status.rs",
    "../engine/src/foreign/abi.rs",
    "src/game.rs",
    "src/position.rs",
    "src/moves.rs",
    "src/node.rs",
    "src/expansion.rs",
    "src/generate.rs",
    "src/tree.rs",
    "src/stats.rs",
    "src/export.rs",
    "src/solve.rs",
    "src/probe.rs",
    "src/search.rs",
    "src/forecast.rs",
    "src/check.rs",
    "src/maintain.rs",
    "src/games_file.rs",
    "src/columns.rs",
    "src/annotate.rs",
    "src/count.rs",
    "src/minimax.rs",
];
const HEADER: &str = "include/plytree.h";

#[test]
fn every_public_module_is_a_source() {
    for module in include_str!("lib.rs").lines().filter_map(|line| line.strip_prefix("pub mod ")) {
        assert!(SOURCES.contains(&&*format!("src/{}", module.replace(';', ".rs"))), "{module}");
    }
}

#[test]
fn the_header_is_up_to_date() {
    let config = cbindgen::Config::from_file("cbindgen.toml").unwrap();
    let builder = SOURCES
        .iter()
        .fold(cbindgen::Builder::new().with_config(config), cbindgen::Builder::with_src);
    let mut made = Vec::new();
    builder.generate().unwrap().write(&mut made);
    if std::env::var_os("PLYTREE_WRITE_HEADER").is_some() {
        std::fs::write(HEADER, &made).unwrap();
    }
    assert!(std::fs::read(HEADER).unwrap() == made, "the header is stale: run `make header`");
}
