"""Arrow in and out of the Python package, and the columns and samples for training."""

import subprocess
import sys

import duckdb
import numpy as np
import pandas as pd
import plytree
import polars as pl
import pyarrow as pa
import pytest
from conftest import plytree as command


def test_every_library_takes_a_table_as_often_as_it_likes(tree, export):
    opened = plytree.open(tree("global"))
    for table, name in [(opened.nodes(), "nodes"), (opened.edges(), "edges")]:
        expected = pl.read_ipc(export("global") / f"{name}.arrow")
        assert table.columns == expected.columns
        assert pl.DataFrame(table).equals(expected)
        assert pl.from_arrow(pa.table(table)).equals(expected)
        assert pd.DataFrame.from_arrow(table).shape == expected.shape
        assert duckdb.from_arrow(table).pl().equals(expected)
        assert duckdb.sql('select count(*) from "table"').fetchall() == [(len(expected),)]


def test_no_library_is_needed(tree):
    code = f"""import sys, plytree
tree = plytree.open({str(tree("global"))!r})
tree.nodes().__arrow_c_stream__(), tree.probe([tree.node(3).position]).__arrow_c_stream__()
assert not {{"numpy", "pandas", "polars", "pyarrow"}} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    "form",
    [
        list,
        iter,
        pl.Series,
        pd.Series,
        pa.array,
        lambda texts: pl.Series(texts, dtype=pl.Categorical),
        lambda texts: pa.chunked_array([texts[:7], [], texts[7:]], pa.string()),
        lambda texts: pl.DataFrame({"n": range(len(texts)), "position": texts}),
    ],
)
def test_a_batch_probe_answers_in_order(tree, form):
    opened = plytree.open(tree("global"))
    nodes = pl.DataFrame(opened.nodes(sample=40_000)).sample(fraction=1, shuffle=True, seed=1)
    texts = [None, "W:Wa1:Bh8", *nodes["position"]]
    answers = pl.DataFrame(opened.probe(form(texts)))
    assert answers["position"].to_list() == texts
    assert answers["found"].to_list() == [False] * 2 + [True] * len(nodes)
    assert answers[2:].select("id", "depth").equals(nodes.select("id", "depth"))


def test_an_empty_probe_has_its_columns(tree):
    assert pl.DataFrame(plytree.open(tree("global")).probe([])).shape == (0, 6)


def test_a_batch_probe_of_a_folded_tree_agrees_with_find(tmp_path):
    tree = plytree.generate("russian", pieces=2, depth="all", symmetry=True, out=tmp_path / "t")
    tree.solve()
    tree.annotate(pl.DataFrame({"id": range(len(tree)), "first_wins": 1, "second_wins": 2}))
    plain = plytree.generate("russian", pieces=2, depth="all", out=tmp_path / "plain")
    answers = pl.DataFrame(tree.probe(plain.nodes(sample=300)))
    assert set(answers["first_wins"]) == {1, 2}
    for row in answers.iter_rows(named=True):
        node = tree.find(row["position"])
        facts = {name: getattr(node, name) for name in "position id depth value distance".split()}
        assert row == {"found": True, **facts, **node.columns}


@pytest.mark.parametrize("form", [pl.DataFrame, pd.DataFrame, pa.table, pa.record_batch])
def test_any_frame_annotates(tmp_path, form):
    tree = plytree.generate("tictactoe", depth=2, out=tmp_path)
    report = tree.annotate(form({"id": [3, 999], "Weight": [0.5, 1.0]}))
    assert (report["nodes"], report["missing"]) == (1, 1)
    assert tree.node(3).columns == {"weight": 0.5}


def test_the_answers_of_a_probe_annotate(tmp_path):
    tree = plytree.generate("tictactoe", depth=2, out=tmp_path)
    tree.annotate(pl.DataFrame(tree.probe(tree.nodes())).with_columns(weight=1))
    assert tree.node(3).columns == {"weight": 1}


def test_a_query_of_the_tree_itself_annotates(tmp_path):
    tree = plytree.generate("tictactoe", depth=2, out=tmp_path)
    # With one thread DuckDB reads the nodes on the caller's, under `annotate`, and without the GIL.
    nodes = duckdb.connect(config={"threads": 1}).from_arrow(tree.nodes())
    tree.annotate(nodes.project("id, 2 * id as twice"))
    assert tree.node(9).columns == {"twice": 18}


@pytest.mark.parametrize("game", sorted(set(plytree.games()) - {"takeaway", "legions"}))
def test_a_board_means_the_same_in_every_game(tmp_path, game):
    tree = plytree.generate(game, depth=1, out=tmp_path)
    table = pa.table(tree.nodes(columns=["board", "to_move"]))
    metadata = {key.decode(): value.decode() for key, value in table.schema.metadata.items()}
    shape = int(metadata["board_rows"]), int(metadata["board_columns"])
    assert table["board"].type == pa.list_(pa.int8(), shape[0] * shape[1])
    assert metadata["first"] == table["to_move"][0].as_py()
    boards = np.array(table["board"].to_pylist()).reshape(-1, *shape)
    # Whatever a first move puts on a square is the first side's.
    placed = boards[1:][(boards[1:] != boards[0]) & (boards[1:] != 0)]
    assert placed.size and (placed > 0).all()
    node = tree.node(len(tree) - 1)
    lines = plytree.Position(game, node).diagram.splitlines()[: shape[0]]
    drawn = [[cell not in ". " for cell in line.ljust(30)[4::2][: shape[1]]] for line in lines]
    assert (boards[-1] != 0).tolist() == drawn and boards[-1].tolist() == node.board


def test_the_kinds_of_chess():
    assert plytree.Position("chess").board[0] == [-4, -2, -3, -5, -6, -3, -2, -4]


def test_a_game_with_no_board_says_so(tmp_path):
    with pytest.raises(plytree.InputError, match="more than its squares"):
        plytree.generate("takeaway", depth=1, out=tmp_path).nodes(columns="board")


@pytest.mark.parametrize(
    ("game", "flags", "is_book"),
    [
        ("tictactoe", {"depth": 8}, False),
        ("othello-4x4", {"depth": "all", "symmetry": True}, False),
        ("russian", {"depth": "all", "pieces": 2}, False),
        ("russian", {"depth": 9, "position": "W:WKa1:BKh2,b8", "dedup": "level"}, False),
        ("russian", {"depth": 5}, True),
    ],
)
def test_best_moves_are_those_of_a_query(tmp_path, game, flags, is_book):
    tree = plytree.generate(game, out=tmp_path, **flags)
    if is_book:
        tree.annotate(score="alphabeta", depth=1)
        tree.minimax()
    else:
        tree.solve()
    rows = pl.DataFrame(tree.nodes(columns=["id", "best_moves"], sample=400, memory="64MiB"))
    for id, best in rows.iter_rows():
        node = tree.node(id)
        assert best == (node.best if is_book or node.value else None)
    assert rows["best_moves"].list.len().max() > 1


@pytest.mark.parametrize("part", [{}, {"depths": range(7, 9)}, {"root": 5}])
def test_a_sample_is_even_and_has_the_edges_that_leave_it(tree, part):
    opened = plytree.open(tree("global"))
    nodes, edges = pl.DataFrame(opened.nodes(**part)), pl.DataFrame(opened.edges(**part))
    sample = pl.DataFrame(opened.nodes(sample=1000, seed=4, **part))
    assert sample.equals(nodes.filter(pl.col("id").is_in(sample["id"].implode())))
    ranks = np.searchsorted(nodes["id"], sample["id"])
    # One in each stratum, wherever the seed has put the first.
    assert np.ptp(ranks * 1000 / len(nodes) - np.arange(1000)) < 1.2
    leaving = edges.filter(pl.col("src").is_in(sample["id"].implode()))
    assert pl.DataFrame(opened.edges(sample=1000, seed=4, threads=1, **part)).equals(leaving)
    assert not pl.DataFrame(opened.nodes(sample=1000, seed=5, **part)).equals(sample)
    assert pl.DataFrame(opened.nodes(sample="1G", **part)).equals(nodes)


def test_a_sample_reads_little_of_the_tree(tree):
    def bytes_read(**flags):
        def so_far():
            with open("/proc/self/io") as counters:
                return int(counters.readline().split()[1])

        table = plytree.open(tree("--game russian --depth 12")).nodes(columns="board", **flags)
        before = so_far()
        for _ in pa.RecordBatchReader.from_stream(table):
            pass
        return so_far() - before

    assert bytes_read(sample=10) < bytes_read() / 4


@pytest.mark.parametrize("format", ["arrow", "parquet"])
def test_the_program_exports_the_same(tmp_path, format):
    tree = plytree.generate("tictactoe", depth="all", out=tmp_path / "t")
    tree.solve()
    flags = f"--columns board,best_moves,id --sample 500 --seed 9 --format {format}"
    assert command(f"export {tree.path} --out {tmp_path}/out {flags}")["nodes"] == 500
    read = pl.read_ipc if format == "arrow" else pl.read_parquet
    expected = pl.DataFrame(tree.nodes(columns="board,best_moves,id", sample=500, seed=9))
    assert read(tmp_path / f"out/nodes.{format}").equals(expected)
