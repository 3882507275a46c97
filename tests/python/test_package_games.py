"""Games written in Python."""

import traceback
import xml.etree.ElementTree as ElementTree
from functools import reduce
from operator import xor

import plytree
import polars as pl
import pyarrow as pa
import pytest
from plytree import State


class Nim(plytree.Game):
    def start(self):
        return State(extra=(2, 3, 4))

    def moves(self, state):
        for heap, size in enumerate(state.extra):
            for left in range(size):
                heaps = (*state.extra[:heap], left, *state.extra[heap + 1 :])
                yield f"{'abc'[heap]}{size - left}", state.after(extra=heaps)

    def outcome(self, state):
        return None if any(state.extra) else "loss"

    def evaluate(self, state):
        return sum(state.extra)

    def images(self, state):
        yield state._replace(side=-state.side)

    def position_text(self, state):
        return f"<{'&'.join(map(str, state.extra))}> {state.side}"

    def parse_position(self, text):
        heaps, side = text.split()
        return State(extra=[int(heap) for heap in heaps[1:-1].split("&")], side=int(side))


@pytest.mark.parametrize("symmetry", [False, True])
def test_nim_is_lost_where_its_heaps_cancel(tmp_path, symmetry):
    plytree.generate(Nim, depth="all", symmetry=symmetry, out=tmp_path / "t").solve()
    tree = plytree.open(tmp_path / "t", Nim())
    nodes = pl.DataFrame(tree.nodes(threads=2))
    assert len(nodes) == (60 if symmetry else 112)
    for position, value in nodes.select("position", "value").iter_rows():
        assert value == ("win" if reduce(xor, Nim().parse_position(position).extra) else "loss")
    assert tree.find(State(extra=(2, 3, 4))).best == ["c3"]
    assert tree.find("<2&3&1> -1").line == ["c3"]
    assert pl.DataFrame(tree.probe([State(extra=(9, 9, 9)), tree.node(1)]))["id"].to_list() == [
        None,
        1,
    ]
    assert tree.export(tmp_path / "out")["edges"] == len(pl.DataFrame(tree.edges())) > 0
    assert tree.verify()["ok"] and plytree.check(Nim, plies=100)["ok"]


def test_it_is_searched_and_its_text_stays_text():
    position = plytree.Position(Nim)
    assert position.best(depth=1)["move"] == "c4"
    assert position.best(depth="all")["move"] == "c3"
    assert position.perft(2) == sum(len(position.play(move).moves) for move in position.moves)
    assert "<2&3&4> 1" in ElementTree.fromstring(position._repr_svg_()).itertext()


def test_its_tree_needs_the_same_game(tmp_path):
    class Misere(Nim):
        name = "nim"

        def outcome(self, state):
            return None if any(state.extra) else "win"

    tree = plytree.generate(Nim, depth="all", out=tmp_path)
    with pytest.raises(plytree.InputError, match="give its rules, as `game`"):
        plytree.open(tmp_path)
    with pytest.raises(plytree.InputError, match="other rules"):
        plytree.open(tmp_path, Misere)
    with pytest.raises(plytree.InputError, match="bad position.*invalid literal"):
        tree.find("<x> 1")


class Flaw(Exception):
    pass


class Flawed(Nim):
    """Nim, in which one call of one method raises."""

    name = "nim"

    def __init__(self, method, calls):
        self.calls = calls

        def flawed(*arguments):
            self.calls -= 1
            if self.calls == 0:
                raise Flaw(method)
            return getattr(Nim, method)(self, *arguments)

        setattr(self, method, flawed)


@pytest.mark.parametrize("method", ["moves", "outcome", "images", "position_text"])
def test_an_exception_at_any_point_reaches_the_caller_and_commits_nothing_wrong(tmp_path, method):
    def work(game, folder):
        tree = plytree.generate(game, depth="all", symmetry=True, out=folder / "t")
        tree.solve()
        tree.export(folder / "out", force=True)
        return tree.verify()["digest"], pl.read_ipc(folder / "out/nodes.arrow").rows()

    counter = Flawed(method, 0)
    expected = work(counter, tmp_path / "sound")
    for call in range(1, -counter.calls, -counter.calls // 25 + 1):
        with pytest.raises(Flaw) as raised:
            work(Flawed(method, call), tmp_path / str(call))
        assert traceback.extract_tb(raised.tb)[-1].name == "flawed"
        assert work(Nim, tmp_path / str(call)) == expected


def test_an_exception_reaches_a_search_a_look_up_and_a_stream(tmp_path):
    with pytest.raises(Flaw):
        plytree.Position(Flawed("evaluate", 3)).best(depth=2)
    with pytest.raises(Flaw):
        plytree.check(Flawed("moves", 30))
    tree = plytree.generate(Flawed("parse_position", 1), depth=1, out=tmp_path / "a")
    with pytest.raises(Flaw):
        tree.find("<2&3&4> 1")
    assert tree.find("<2&3&4> 1").id == 0
    tree = plytree.generate(Flawed("position_text", 50), depth="all", out=tmp_path / "b")
    with pytest.raises(pa.ArrowException, match="(?s)in flawed.*Flaw: position_text"):
        pa.table(tree.nodes())


def test_an_exception_is_no_bad_game_to_skip(tmp_path):
    (tmp_path / "games.pgn").write_text("1. a1 b1 *\n" * 5)
    plytree.generate(Nim, depth=2, out=tmp_path / "t")
    game = Flawed("moves", 0)
    tree = plytree.open(tmp_path / "t", game)
    game.calls = 0
    tree.annotate(games=tmp_path / "games.pgn")
    for call in range(1, 1 - game.calls):
        game.calls = call
        with pytest.raises(Flaw):
            tree.annotate(games=tmp_path / "games.pgn", skip_bad=True)
        assert tree.node(0).columns["games"] == 5


def test_a_method_of_an_instance_counts():
    class Single(plytree.Game):
        def start(self):
            return State()

        def moves(self, state):
            return []

    game = Single()
    assert plytree.Position(game).outcome == "loss"
    game.outcome = lambda state: "win"
    assert plytree.Position(game).outcome == "win"


@pytest.mark.parametrize(
    ("moves", "words"),
    [
        (None, "gave None"),
        ([State(extra=(0, 0, 0))], "not a name with a State"),
        ([("a", (0, 0, 0))], "not a State"),
        ([("a b", State(extra=(0, 0, 0)))], "not one word"),
        ([("1.2", State(extra=(0, 0, 0)))], "without dots"),
        ([("a", State(extra=(0, 0, 0)))] * 2, "two moves"),
        ([("a", State(extra=(0, 0, -1)))], "0 to 255, not -1"),
        ([("a", State(extra=(0, 0)))], "2 extra bytes"),
        ([("a", State(board=[16]))], "-15 to 15"),
        ([("a", State(extra=(0, 0, 0), side=0))], "1 or -1"),
    ],
)
def test_an_impossible_answer_is_named(tmp_path, moves, words):
    game = Nim()
    game.moves = lambda state: moves
    with pytest.raises(plytree.RulesError, match=words):
        plytree.generate(game, depth=1, out=tmp_path)
