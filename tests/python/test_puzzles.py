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


def confirm(stockfish, board, key, moves):
    # Stockfish prunes, and may see a longer mate first, so it goes deeper until it has this one.
    for depth in range(2 * moves + 10, 60, 4):
        best, *others = stockfish.analyse(board, chess.engine.Limit(depth=depth), multipv=2)
        if best["score"].relative >= chess.engine.Mate(moves):
            break
    assert (best["pv"][0], best["score"].relative) == (key, chess.engine.Mate(moves)), board.fen()
    assert all(other["score"].relative < chess.engine.Mate(moves) for other in others), board.fen()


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
                    confirm(stockfish, board, move, left)
                board.push(move)
            assert board.is_checkmate()
