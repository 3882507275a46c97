//! Playing games: between people, searches and outside engines, or as the engine of a board.
//!
//! A [`Match`] holds one game and its two players. Its caller makes the moves one at a time,
//! and so decides how to show them and how to ask a person. [`EngineServer`] is the other way round:
//! another program runs the game, and asks plytree for moves over UCI or Hub.
//!
//! ```
//! use std::time::Duration;
//!
//! use plytree_engine::play::{Match, PlayerSpec, SearchSettings};
//! use plytree_engine::{Record, games};
//!
//! let rules = games::by_name("tictactoe")?;
//! let record = Record::new(rules.clone(), rules.start());
//! let random: PlayerSpec = "random".parse()?;
//! let timeout = Duration::from_secs(30);
//! let mut game = Match::start(record, [random.clone(), random], SearchSettings::default(), timeout)?;
//! while game.record().ending()?.is_none() {
//!     let chosen = game.choose_move()?.expect("no person is playing");
//!     game.play(&chosen)?;
//! }
//! assert!(game.record().moves().len() >= 5);
//! # Ok::<(), plytree_engine::Error>(())
//! ```

mod engine_server;
mod game;
mod player;
mod score_sheet;
mod scorer;
mod settings;

pub use engine_server::EngineServer;
pub use game::Match;
pub use player::PlayerSpec;
#[doc(hidden)]
pub use score_sheet::ScoreSheet;
#[doc(hidden)]
pub use scorer::Scorer;
pub use settings::{DepthSchedule, SearchSettings};
