//! The sections that use the rules and the searches, and store nothing.

use crate::Result;
use crate::bench::Bench;
use crate::report::Report;
use crate::report::Target::{AtLeast, AtMost};
use crate::subject::{peer, plytree};

const MB_IN_A_MIB: f64 = 1.048_576;

pub(super) fn perft(bench: &mut Bench, report: &mut Report) -> Result {
    let counts = bench.alternate([
        plytree("perft --game russian --depth 12 --threads 1"),
        plytree("perft --game international --depth 11 --threads 1"),
    ])?;
    for (game, count) in ["Russian", "International"].into_iter().zip(counts) {
        let speed = count.field("leaves")? / count.seconds() / 1e6;
        report.show(&format!("{game}: million leaves a second"), speed);
    }
    Ok(())
}

pub(super) fn search(bench: &mut Bench, report: &mut Report) -> Result {
    for (game, open_spiel_game, playouts) in [
        ("connect4", "connect_four", 200_000),
        ("othello", "othello", 30_000),
        ("english", "checkers", 30_000),
    ] {
        let flags = format!("--search mcts --iterations {playouts} --threads 1");
        let [ours, open_spiel] = bench.alternate([
            plytree(&format!("best --game {game} {flags}")),
            peer(&format!("open_spiel_mcts {open_spiel_game} {playouts}")),
        ])?;
        let rate = ours.field("nodes")? / ours.seconds();
        let their_rate = open_spiel.field("rate")?;
        report.show(&format!("{game}: thousand playouts a second"), rate / 1e3);
        report.show(&format!("{game}: OpenSpiel's"), their_rate / 1e3);
        report.judge(&format!("{game}: speed against OpenSpiel"), rate / their_rate, AtLeast(5.0));
    }
    for cards in ["1 2 3 4", "5 6 7 8", "9 8 2 5"] {
        let flags = "--first alphabeta --second alphabeta --depth 4,5@5,6@7,all@9 --threads 1";
        let play = plytree(&format!("play --game legions {flags}")).arg("--position").arg(cards);
        let [game] = bench.alternate([play])?;
        report.judge(&format!("legions {cards}: seconds for a game"), game.seconds(), AtMost(3.0));
    }
    Ok(())
}

pub(super) fn puzzle(bench: &mut Bench, report: &mut Report) -> Result {
    for (moves, count, target) in
        [(2, 200, Some(AtMost(50.0))), (3, 100, Some(AtMost(300.0))), (4, 20, None), (5, 5, None)]
    {
        let args = format!("puzzle --mate {moves} --count {count} --seed 1 --threads 1");
        let [puzzles] = bench.alternate([plytree(&args)])?;
        let what = format!("milliseconds for a mate in {moves}");
        let milliseconds = puzzles.seconds() * 1e3 / f64::from(count);
        match target {
            Some(target) => report.judge(&what, milliseconds, target),
            None => report.show(&what, milliseconds),
        }
    }
    let [idle, busy] = bench.alternate([
        plytree("moves --game chess"),
        plytree("puzzle --mate 4 --count 20 --seed 1"),
    ])?;
    let extra_mb = (busy.peak_mib() - idle.peak_mib()) * MB_IN_A_MIB;
    report.judge("MB beyond what the program takes to start", extra_mb, AtMost(10.0));
    Ok(())
}
