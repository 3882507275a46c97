"""Stockfish's word on generated puzzles."""

import os
import subprocess

import chess
import chess.engine
import pytest
from conftest import PLYTREE, STOCKFISH

# How many of each length. `make deep` checks a hundred.
COUNTS = (
    {1: 15, 2: 35, 3: 30, 4: 15, 5: 5} if "PLYTREE_DEEP" in os.environ else {1: 3, 2: 5, 3: 4, 4: 1}
)


@pytest.mark.parametrize("moves", COUNTS)
def test_stockfish_confirms_the_length_and_the_only_key(moves):
    command = [
        PLYTREE,
        *f"puzzle --mate {moves} --count {COUNTS[moves]} --seed 9 --format epd".split(),
    ]
    lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
    assert len(set(lines)) == COUNTS[moves]
    with chess.engine.SimpleEngine.popen_uci(STOCKFISH) as stockfish:
        for line in lines:
            board, operations = chess.Board.from_epd(line)
            assert operations["dm"] == moves and operations["bm"] == operations["pv"][:1]
            for ply, move in enumerate(operations["pv"]):
                left = moves - ply // 2
                if ply == 0 or ply % 2 == 0 and left > 1:
                    best, *others = stockfish.analyse(
                        board, chess.engine.Limit(depth=2 * left + 10), multipv=2
                    )
                    assert (best["pv"][0], best["score"].relative) == (
                        move,
                        chess.engine.Mate(left),
                    ), line
                    assert all(
                        other["score"].relative < chess.engine.Mate(left) for other in others
                    ), line
                board.push(move)
            assert board.is_checkmate()
