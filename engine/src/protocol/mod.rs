//! The protocols by which game engines talk to other programs: UCI for chess, and Hub for draughts.
