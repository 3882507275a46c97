//! The extension module of the package `plytree`: the face that the libraries show to Python.
//!
//! The doc comments of what Python sees are its docstrings, and `plytree/_plytree.pyi` has the types.
//! `arguments` and `flags` read what a caller gives, and `game` and `watch` run each call.

mod annotate;
mod arguments;
mod arrow_input;
mod drawing;
mod error;
mod flags;
mod functions;
mod game;
mod node;
mod own_game;
mod position;
mod report;
mod stream;
mod table;
mod tree;
mod watch;

/// What `plytree` is made of. Import that, and not this.
#[pyo3::pymodule]
mod _plytree {
    #[pymodule_export]
    #[allow(non_upper_case_globals)]
    const __version__: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    use crate::functions::{check, games, generate, open, repair};
    #[pymodule_export]
    use crate::{node::Node, position::Position, table::Table, tree::Tree};
}
