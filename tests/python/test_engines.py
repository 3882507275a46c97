"""plytree with real boards, real engines and a real terminal."""

import io
import os
import random
import subprocess
import tty

import chess
import chess.engine
import chess.pgn
import draughts
import draughts.engine
import pexpect
from conftest import PLYTREE, STOCKFISH, background, plytree


def test_python_chess_drives_a_game():
    board, dice = chess.Board(), random.Random(1)
    with chess.engine.SimpleEngine.popen_uci([str(PLYTREE), "engine", "--game", "chess"]) as engine:
        engine.configure({"Threads": 1, "Hash": 16})
        while not board.is_game_over():
            limit = chess.engine.Limit(depth=3, white_clock=60, black_clock=60)
            board.push(engine.play(board, limit, ponder=True).move)
            if not board.is_game_over():
                board.push(dice.choice(list(board.legal_moves)))
        assert board.result() == "1-0"

        info = engine.analyse(
            chess.Board("k7/8/2K5/8/8/8/8/7R w - - 0 1"), chess.engine.Limit(time=5)
        )
        assert info["score"].relative == chess.engine.Mate(2) and len(info["pv"]) == 3
        with engine.analysis(chess.Board()) as endless:
            assert any(info.get("depth") == 4 for info in endless)
        engine.ping()


def test_a_game_against_stockfish_is_finished():
    result = plytree(f"play --game chess --first alphabeta --second uci:{STOCKFISH} --depth 3")
    game = chess.pgn.read_game(io.StringIO(result["pdn"]))
    assert [move.uci() for move in game.mainline_moves()] == result["moves"]
    assert game.end().board().result(claim_draw=True) == game.headers["Result"] != "*"


def test_pydraughts_drives_a_game():
    board, dice = draughts.Board(), random.Random(1)
    engine = draughts.engine.HubEngine(
        [str(PLYTREE), *"engine --game international --threads 1".split()]
    )
    try:
        engine.init()
        while not board.is_over():
            board.push(engine.play(board, draughts.engine.Limit(depth=4), ponder=False).move)
            if not board.is_over():
                board.push(dice.choice(board.legal_moves()))
        engine.ping()
    finally:
        engine.kill_process()
    assert board.winner() == draughts.WHITE


def moves_against(second):
    """An engine that searches as plytree does must play plytree's own game."""
    result = plytree(
        f"play --game international --first random --second {second} --depth 3 --threads 1"
    )
    assert result["winner"] == "second"
    return result["moves"]


def test_hub_runs_over_a_pseudo_terminal():
    near, far = os.openpty()
    tty.setraw(far)
    with background("engine", "--game", "international", "--threads", "1", stdin=near, stdout=near):
        assert moves_against(f"hub:serial:{os.ttyname(far)}@9600") == moves_against("alphabeta")
    os.close(near)
    os.close(far)


def test_hub_runs_over_loopback():
    args = "engine --game international --threads 1 --listen 127.0.0.1:0".split()
    with background(*args, stdout=subprocess.PIPE, text=True) as engine:
        address = engine.stdout.readline().split()[-1]
        for _ in range(2):
            assert moves_against(f"hub:tcp:{address}") == moves_against("alphabeta")


def test_play_in_a_terminal():
    terminal = pexpect.spawn(
        str(PLYTREE), "play --game tictactoe --depth all".split(), encoding="utf-8"
    )
    for typed, answer in [
        ("z9", "Legal moves: a1 a2"),
        ("a1", "O plays b2"),
        ("b", "a1 is taken back"),
        ("b2", "2  . x ."),
    ]:
        terminal.expect_exact("X> ")
        terminal.sendline(typed)
        terminal.expect_exact(answer)
    while terminal.expect_exact(["X> ", "A draw."]) == 0:
        terminal.sendline("")
    assert terminal.wait() == 0


def test_an_interrupted_game_is_printed():
    terminal = pexpect.spawn(
        str(PLYTREE), "play --game russian --second human".split(), encoding="utf-8"
    )
    terminal.sendline("c3-d4")
    terminal.expect_exact("Black> ")
    terminal.sendintr()
    terminal.expect_exact("--line c3-d4")
    assert terminal.wait() == 3
