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
