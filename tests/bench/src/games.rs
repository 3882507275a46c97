//! The sections on solving and playing.

use crate::Result;
use crate::measure::Subject::{Plytree, Python};
use crate::measure::Target::{AtLeast, AtMost};
use crate::measure::{Bench, report};

pub(crate) fn solve(bench: &mut Bench) -> Result {
    let [generated, solved, _, cramped] = bench.alternate([
        Plytree("generate --game russian --pieces 4 --depth all --out table"),
        Plytree("solve table"),
        Plytree("generate --game russian --pieces 4 --depth all --out cramped"),
        Plytree("solve cramped --memory 64MiB"),
    ])?;
    if solved.result != cramped.result {
        return Err("the values depend on the memory".into());
    }
    report("millions of positions", generated.nodes() / 1e6);
    report("seconds to generate", generated.seconds);
    bench.judge("seconds to generate and solve", generated.seconds + solved.seconds, AtMost(60.0));
    report("peak MiB of solve", solved.peak_mib);
    report("seconds to solve under --memory 64MiB", cramped.seconds);
    bench.judge("peak MiB under --memory 64MiB", cramped.peak_mib, AtMost(64.0));
    Ok(())
}

pub(crate) fn search(bench: &mut Bench) -> Result {
    for (game, theirs, playouts) in [
        ("connect4", "connect_four", 200_000),
        ("othello", "othello", 30_000),
        ("english", "checkers", 30_000),
    ] {
        let [ours, peer] = bench.alternate([
            Plytree(&format!(
                "best --game {game} --search mcts --iterations {playouts} --threads 1"
            )),
            Python(&format!("open_spiel_mcts {theirs} {playouts}")),
        ])?;
        let (rate, peer) = (ours.figure("nodes")? / ours.seconds, peer.figure("rate")?);
        report(&format!("{game}: thousand playouts a second"), rate / 1e3);
        report(&format!("{game}: OpenSpiel's"), peer / 1e3);
        bench.judge(&format!("{game}: speed against OpenSpiel"), rate / peer, AtLeast(5.0));
    }
    for picks in ["1+2+3+4", "5+6+7+8", "9+8+2+5"] {
        let flags = "--first alphabeta --second alphabeta --depth 4,5@5,6@7,all@9 --threads 1";
        let [game] = bench
            .alternate([Plytree(&format!("play --game legions --position {picks} {flags}"))])?;
        bench.judge(
            &format!("legions {picks}: seconds for a game on one thread"),
            game.seconds,
            AtMost(3.0),
        );
    }
    Ok(())
}

pub(crate) fn puzzle(bench: &mut Bench) -> Result {
    for (moves, count, target) in
        [(2, 200, Some(50.0)), (3, 100, Some(300.0)), (4, 20, None), (5, 5, None)]
    {
        let [run] = bench.alternate([Plytree(&format!(
            "puzzle --mate {moves} --count {count} --seed 1 --threads 1"
        ))])?;
        let (what, each) =
            (format!("milliseconds for a mate in {moves}"), 1e3 * run.seconds / f64::from(count));
        match target {
            Some(most) => bench.judge(&what, each, AtMost(most)),
            None => report(&what, each),
        }
    }
    let [idle, busy] = bench.alternate([
        Plytree("moves --game chess"),
        Plytree("puzzle --mate 4 --count 20 --seed 1"),
    ])?;
    bench.judge(
        "MB beyond what the program takes to start",
        (busy.peak_mib - idle.peak_mib) * 1.048_576,
        AtMost(10.0),
    );
    Ok(())
}
