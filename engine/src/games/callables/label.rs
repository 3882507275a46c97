//! The name, version and threading that both kinds of game from callables carry.

/// What a game of callables says of itself.
#[derive(Clone, Debug)]
pub(crate) struct Label {
    pub(crate) name: String,
    pub(crate) version: String,
    pub(crate) is_parallel: bool,
}

impl Default for Label {
    fn default() -> Label {
        Label { name: "custom".into(), version: String::new(), is_parallel: true }
    }
}
