"""Trees and positions in the Python package, beside what the program says of the same."""

import inspect
import pickle
import re
import subprocess
import sys
import xml.etree.ElementTree as ElementTree
from dataclasses import asdict
from datetime import timedelta

import plytree
import polars as pl
import pytest
from conftest import ROOT
from conftest import plytree as command


@pytest.fixture
def crosses(tmp_path):
    return plytree.generate("tictactoe", depth="all", out=tmp_path / "t")


def test_keywords_are_the_flags(tmp_path):
    flags = "--line c3-d4 --depth 6 --dedup level --width 1k --seed 3 --memory 64MiB"
    command(f"generate --game russian {flags} --out {tmp_path}/a")
    keywords = {"line": ["c3-d4"], "dedup": "level", "width": "1k", "seed": 3, "memory": 64 << 20}
    tree = plytree.generate("russian", depth=6, out=tmp_path / "b", **keywords)
    assert tree.verify() == command(f"verify {tmp_path}/a")
    assert tree.stats() == command(f"stats {tmp_path}/b")
    assert "sampled" in repr(tree) and f"{len(tree):,} nodes" in repr(tree)


def test_a_job_file_yields_to_keywords(tmp_path):
    (tmp_path / "job.toml").write_text("game = 'russian'\ndepth = 9\npieces = 2\n")
    start = plytree.Position("russian", line="c3-d4")
    tree = plytree.generate(job=tmp_path / "job.toml", position=start, depth=1, out=tmp_path / "t")
    assert (tree.node(0).position, len(tree)) == (str(start), 8)


def test_a_dry_run_writes_nothing(tmp_path):
    assert plytree.generate("russian", depth=4, out=tmp_path / "t", dry_run=True)["nodes"] == 1078
    assert not list(tmp_path.iterdir())


def test_a_node_has_what_a_query_has(crosses):
    assert crosses.find().value is None
    assert crosses.solve() == command(f"solve {crosses.path}")
    assert sum(level["finished"] for level in crosses.count()["levels"]) == 255_168
    node = crosses.find(line="b2 b3")
    answer = command(f"query {crosses.path} --id {node.id} --parents")
    for name in "depth position outcome parent line value distance exact best".split():
        assert getattr(node, name) == answer[name], name
    assert node.parents() == answer["parents"]
    assert node.columns == {"paths": 1}
    for move, expected in zip(node.moves, answer["moves"], strict=True):
        assert asdict(move) | {"columns": None} == {
            name: expected.get(name) for name in asdict(move)
        } | {"columns": None}
        assert node.play(move) == crosses.node(move.id) == crosses.find(move.position)
    assert node.board == [[0, -1, 0], [0, 1, 0], [0, 0, 0]]
    assert "wins in 5" in repr(node) and len({node, crosses.find(node)}) == 1
    assert crosses.node(5478) is crosses.node(-1) is None
    assert crosses.stats(values=True) == command(f"stats {crosses.path} --values")


def test_every_job_on_a_book(tmp_path):
    games = tmp_path / "games.pdn"
    games.write_text("1. c3-d4 b6-a5 2-0\n1. c3-d4 f6-g5 1-1\n")
    book = plytree.generate("russian", within=games, out=tmp_path / "book")
    assert book.annotate(games=games)["games"] == 2
    assert book.annotate(score="alphabeta", depth=2)["nodes"] == 2
    assert book.minimax()["valued"] == 4
    assert book.find(line="c3-d4").columns["first_wins"] == 1
    assert plytree.Position("russian").best(tree=book)["move"] == "c3-d4"
    (tmp_path / "notes.csv").write_text("id,note\n1,2.5\n")
    book.annotate(tmp_path / "notes.csv")
    assert book.node(1).columns["note"] == 2.5
    assert book.annotate(drop="note") == {"dropped": "note"}
    assert "note" not in book.node(1).columns
    assert book.export(tmp_path / "out", format="parquet", only="nodes")["nodes"] == 4
    assert pl.read_parquet(tmp_path / "out/nodes.parquet").equals(pl.DataFrame(book.nodes()))
    assert book.trim(1)["nodes"] == len(book) == 2


def test_damage_is_named_and_repaired(tmp_path):
    digest = plytree.generate("russian", depth=9, out=tmp_path).verify()["digest"]
    largest = max(tmp_path.rglob("*.sst"), key=lambda file: file.stat().st_size)
    largest.write_bytes(largest.read_bytes()[:100])
    tree = plytree.open(tmp_path)
    with pytest.raises(plytree.DamagedError):
        tree.node(len(tree) - 1)
    assert not tree.verify()["ok"]
    assert tree.repair()["repaired"]
    assert tree.verify()["digest"] == digest
    assert plytree.repair(tmp_path) == {"repaired": [], "lost": []}


def test_a_budget_stops_a_job_that_then_goes_on(tmp_path):
    with pytest.raises(plytree.StoppedError, match="node budget"):
        plytree.generate("russian", depth=6, out=tmp_path, max_nodes=500)
    stopped = plytree.open(tmp_path)
    assert len(stopped) == 273
    deeper = plytree.generate("russian", depth=6, out=tmp_path, max_time=timedelta(hours=1))
    stopped.refresh()
    assert len(stopped) == len(deeper) > 273


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda t: plytree.generate("rusian", depth=1), plytree.InputError, "the games are"),
        (lambda t: plytree.generate("russian", depth=1), plytree.InputError, "needs `out`"),
        (lambda t: plytree.generate("russian", dept=1), TypeError, "`dept`; this call takes"),
        (lambda t: plytree.generate("go", depth=-1), plytree.InputError, "`depth`: a depth is"),
        (lambda t: plytree.generate("go", pieces=2, line="a1"), plytree.InputError, "starts from"),
        (lambda t: plytree.generate(3), TypeError, "a game is a name"),
        (lambda t: plytree.open(t.path / "none"), plytree.InputError, "no tree"),
        (lambda t: plytree.open(t.path, "go"), plytree.InputError, "other rules"),
        (lambda t: t.find("xx"), ValueError, "bad position"),
        (lambda t: t.find(plytree.Position("go")), plytree.InputError, "not this game"),
        (lambda t: t.find(line="a1 a1"), plytree.InputError, "ply 2"),
        (lambda t: t.find(7), TypeError, "not int"),
        (lambda t: t.solve(memory="lots"), plytree.InputError, "`memory`: a size"),
        (lambda t: t.nodes(depths=range(0, 4, 2)), plytree.InputError, "in a row"),
        (lambda t: t.nodes(columns="bord"), plytree.InputError, "board, best_moves"),
        (lambda t: t.nodes(columns="best_moves"), plytree.InputError, "is not solved"),
        (lambda t: t.edges(root=10**6), plytree.InputError, "no node"),
        (
            lambda t: t.nodes(root=plytree.generate("go", depth=0, out=f"{t.path}-go").node(0)),
            plytree.InputError,
            "another tree",
        ),
        (lambda t: t.annotate(), plytree.InputError, "one of"),
        (lambda t: t.annotate({"id": [1]}), TypeError, "not dict"),
        (lambda t: t.probe(".../.../... x"), TypeError, "`find` takes one"),
        (lambda t: t.probe([".../.../... x", "no"]), plytree.InputError, "index 1: bad position"),
        (lambda t: plytree.Position("go").best(depth=2, iterations=9), ValueError, "of mcts"),
    ],
)
def test_a_mistake_is_named(crosses, call, error, words):
    with pytest.raises(error, match=words):
        call(crosses)


def test_live_games():
    position = plytree.Position("chess", line="1. f3 e5 2. g4")
    best = position.best(depth=3, threads=1)
    assert best == command(f"best --game chess --position '{position}' --depth 3 --threads 1")
    assert position.play(best["move"]).outcome == "loss"
    assert "Qh4#" in [move.san for move in position.moves]
    assert plytree.Position("chess").perft(5) == 4_865_609
    assert plytree.Position("english").perft(9, capture_routes=True) == 3_963_680
    assert position.best(iterations=50)["nodes"] == 50
    assert eval(repr(position)) == position == pickle.loads(pickle.dumps(position))
    assert position != plytree.Position("chess") and position != str(position)


def test_a_tree_pickles(crosses):
    assert pickle.loads(pickle.dumps(crosses)).node(17) == crosses.node(17)


@pytest.mark.parametrize("game", plytree.games())
def test_every_game_is_drawn(game):
    start = plytree.Position(game)
    pictures = [it._repr_svg_() for it in (start, start.play(start.moves[0]))]
    boards = [ElementTree.fromstring(picture).findall("{*}g") for picture in pictures]
    assert len({b"".join(map(ElementTree.tostring, board)) for board in boards}) == 2


def test_everything_public_has_a_docstring():
    for item in [plytree.open, *(getattr(plytree, name) for name in plytree.__all__)]:
        members = vars(item).items() if inspect.isclass(item) else []
        described = [it for name, it in members if name[0] != "_" and inspect.isroutine(it)]
        described += [it for _, it in members if inspect.isgetsetdescriptor(it)]
        assert all(it.__doc__ for it in [item, *described]), item


def test_the_stubs_match_the_module(tmp_path):
    stubtest = [sys.executable, "-m", "mypy.stubtest", "plytree._plytree"]
    checked = subprocess.run(stubtest, cwd=tmp_path, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout


def stub_keywords(name):
    """The keys of a TypedDict of the stubs, which stubtest does not look into."""
    stubs = (ROOT / "python/plytree/_plytree.pyi").read_text()
    base, body = re.search(rf"class {name}\((\w+), total=False\):\n((?:    .*\n)+)", stubs).groups()
    own = set(re.findall(r"(\w+):", body))
    return own if base == "TypedDict" else own | stub_keywords(base)


def test_the_stubs_have_the_keywords_that_calls_take(crosses):
    def taken_by(call, **keywords):
        with pytest.raises(TypeError) as refusal:
            call(unknown=1, **keywords)
        return set(str(refusal.value).split("takes: ")[1].split(", "))

    assert taken_by(plytree.generate) == stub_keywords("_GenerateFlags")
    assert taken_by(crosses.repair) == stub_keywords("_TreeFlags")
    assert taken_by(crosses.solve) == stub_keywords("_JobOptions")
    assert taken_by(crosses.nodes) == stub_keywords("_Selection")
    assert taken_by(crosses.export, out="out") == stub_keywords("_ExportFlags")
    assert taken_by(plytree.Position("go").best) == stub_keywords("_SearchFlags")
    forms = taken_by(crosses.annotate, games="x") | taken_by(crosses.annotate, score="alphabeta")
    assert forms == stub_keywords("_AnnotateFlags")
