//! Russian draughts from two callables: the initial board, White first, to depth 100.
//!
//! No machine could keep that tree or finish it, so this streams it depth-first for a while, and
//! reports what it covered. Its one argument is the seconds to run, 5 by default.

mod rules;

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use plytree_engine::callables::PieceGame;
use plytree_engine::expansion::{Expansion, Flow};
use plytree_engine::{Game, Side};

const DEPTH: u32 = 100;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let seconds = std::env::args().nth(1).map_or(Ok(5.0), |text| text.parse())?;
    let began = Instant::now();
    let limit = Duration::try_from_secs_f64(seconds)?;

    let game =
        PieceGame::new(rules::initial_board(), Side::White, rules::is_valid, rules::moves_of);
    let longest = OnceLock::new();
    let coverage = Expansion::new(game.clone()).stream(DEPTH, |node| {
        if node.depth() == DEPTH {
            longest.get_or_init(|| {
                let moves = node.ancestors().iter().zip(node.line());
                Vec::from_iter(moves.map(|(position, mv)| game.move_text(position, mv))).join(" ")
            });
        }
        if began.elapsed() < limit { Flow::Continue } else { Flow::Stop }
    })?;

    println!("ply  move sequences visited");
    for (ply, count) in coverage.visited.iter().enumerate().filter(|(ply, _)| ply % 10 == 0) {
        println!("{ply:>3}  {count}");
    }
    let total = coverage.visited.iter().sum::<u64>();
    let deepest = coverage.visited.len() - 1;
    println!("{total} nodes in {seconds} s, as deep as ply {deepest}.");
    if coverage.stopped {
        println!("Time ran out, so these are the first branches and not the whole tree.");
    }
    if let Some(line) = longest.get() {
        println!("One line of {DEPTH} plies: {line}");
    }
    Ok(())
}
