"""Files pass between plytree and other programs, in both directions."""

import io
import random
import subprocess

import chess
import chess.pgn
import draughts
import draughts.PDN
import pytest
from conftest import PLYTREE, plytree, server
from test_server import ask


def random_game(game, seed):
    return plytree(f"play --game {game} --first random --second random --seed {seed}")


def lines(args):
    return subprocess.check_output([PLYTREE, *args.split()], text=True).splitlines()


def test_python_chess_reads_saved_games():
    results = [random_game("chess", seed) for seed in range(12)]
    assert any("=" in result["pdn"] for result in results)
    for result in results:
        game = chess.pgn.read_game(io.StringIO(result["pdn"]))
        assert not game.errors
        assert [move.uci() for move in game.mainline_moves()] == result["moves"]
        assert all(f"[{tag} " in result["pdn"] for tag in chess.pgn.TAG_ROSTER)


def test_python_chess_reads_puzzles_in_epd():
    for line in lines("puzzle --mate 2 --count 10 --seed 1 --format epd"):
        board, operations = chess.Board.from_epd(line)
        assert operations["dm"] == 2 and operations["bm"] == operations["pv"][:1]
        for move in operations["pv"]:
            board.push(move)
        assert board.is_checkmate()


@pytest.mark.parametrize("game", ["international", "brazilian"])
def test_pydraughts_reads_saved_games(game):
    for seed in range(4):
        result = random_game(game, seed)
        [read] = draughts.PDN.PDNReader(pdn_text=result["pdn"]).games
        board = draughts.Board("standard" if game == "international" else game)
        for text in read.moves:
            board.push(draughts.Move(board, pdn_move=text))
        assert len(board.move_stack) == len(result["moves"])
        end = plytree(f"moves --game {game} --line '{' '.join(result['moves'])}'")
        assert plytree(f"moves --game {game} --position {board.fen}") == end


def annotated_game(dice):
    """A random game, with comments, marks and variations."""
    game = node = chess.pgn.Game()
    board = chess.Board()
    while not board.is_game_over() and board.ply() < 300:
        moves = list(board.legal_moves)
        parent, node = node, node.add_variation(dice.choice(moves))
        board.push(node.move)
        if dice.random() < 0.1:
            node.comment = dice.choice(["1-0 (or not", "a { brace", "[%clk 0:01:00]; 0-0", "± é"])
            node.nags.add(dice.randrange(1, 20))
        if dice.random() < 0.1:
            parent.add_variation(dice.choice(moves), comment=") e4").starting_comment = "or ("
    game.headers["Result"] = board.result()
    return game, board


def test_games_of_python_chess_give_the_same_positions():
    dice = random.Random(1)
    games = [annotated_game(dice) for _ in range(30)]
    text = "\n\n".join(game.accept(chess.pgn.StringExporter()) for game, _ in games)
    assert "=" in text and "O-O" in text
    with server("--game", "chess") as url:
        read = ask(url + "api/pdn", {"text": text})[1]["games"]
    for entry, (game, board) in zip(read, games, strict=True):
        assert entry["moves"] == [move.uci() for move in game.mainline_moves()]
        assert (entry["result"] or "*") == board.result()
        end = plytree(f"moves --game chess --line '{' '.join(entry['moves'])}'")["position"]
        assert end == board.epd() + " 0 1"
