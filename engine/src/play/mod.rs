//! Playing a game from move to move, between people and engines.
