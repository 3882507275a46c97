"""Real exports, opened in the tools that analysts use."""

import ctypes
import subprocess
from collections import Counter

import duckdb
import networkx as nx
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest
from conftest import JOBS, STAGE, plytree, reference


def tables(folder):
    return [pl.read_ipc(folder / f"{name}.arrow") for name in ("nodes", "edges")]


def graph(nodes, edges):
    result = nx.DiGraph(edges.select("src", "dst").rows())
    result.add_nodes_from(nodes["id"])
    return result


def read_arrow(path):
    table = pa.ipc.open_file(path).read_all()
    table.validate(full=True)
    return table


def duckdb_arrow(path):
    return duckdb.from_arrow(ds.dataset(path, format="arrow"))


READERS = {
    "pyarrow-arrow": lambda path, column: read_arrow(path)[column].to_pylist(),
    "pyarrow-parquet": lambda path, column: pq.read_table(path)[column].to_pylist(),
    "polars-arrow": lambda path, column: pl.read_ipc(path)[column],
    "polars-parquet": lambda path, column: pl.read_parquet(path)[column],
    "pandas-arrow": lambda path, column: pd.read_feather(path)[column],
    "pandas-parquet": lambda path, column: pd.read_parquet(path)[column],
    "duckdb-arrow": lambda path, column: duckdb_arrow(path).fetchnumpy()[column],
    "duckdb-parquet": lambda path, column: duckdb.read_parquet(str(path)).fetchnumpy()[column],
}


@pytest.mark.parametrize("reader", READERS)
def test_counts_agree_with_stats(tree, export, reader):
    kind = reader.split("-")[1]
    folder, levels = (
        export("global", f"--format {kind}"),
        plytree(f"stats {tree('global')}")["levels"],
    )
    depths = Counter(READERS[reader](folder / f"nodes.{kind}", "depth"))
    assert depths == {level["depth"]: level["nodes"] for level in levels}
    depths = Counter(READERS[reader](folder / f"edges.{kind}", "src_depth"))
    assert depths == {level["depth"] - 1: level["edges_in"] for level in levels[1:]}


def count_paths(nodes, edges):
    paths, counts = pl.DataFrame({"src": [0], "paths": [1]}), []
    for _ in range(nodes["depth"].max()):
        paths = (
            paths.join(edges, on="src")
            .group_by(src="dst")
            .agg(paths=(pl.col("paths") * pl.col("moves")).sum())
        )
        counts.append(paths["paths"].sum())
    return counts


def test_paths_give_the_published_perft(export):
    rows = reference("draughts-perft.tsv")
    published = {int(row[2]): int(row[3]) for row in rows if row[:2] == ["russian", "start"]}
    assert count_paths(*tables(export("level"))) == [published[depth] for depth in range(1, 10)]


def test_depth_is_the_shortest_distance_despite_cycles(export):
    nodes, edges = tables(export("cycles"))
    whole = graph(nodes, edges)
    assert not nx.is_directed_acyclic_graph(whole)
    assert nx.single_source_shortest_path_length(whole, 0) == dict(
        nodes.select("id", "depth").rows()
    )
    assert nodes["expanded"].all() and edges["moves"].sum() == nodes["move_count"].sum()


@pytest.mark.parametrize("name", JOBS)
def test_rows_agree_with_queries(tree, export, name):
    nodes, edges = tables(export(name))
    assert nodes["id"].to_list() == list(range(len(nodes)))
    assert edges["dst"].max() < len(nodes)
    stored = nodes.select("parent", "id").drop_nulls().rows()
    assert sorted(edges.filter("is_tree").select("src", "dst").rows()) == sorted(stored)
    ended = nodes.filter(pl.col("move_count") == 0).head(2)
    for node in pl.concat([nodes.sample(25, seed=1), ended]).rows(named=True):
        answer = plytree(f"query {tree(name)} --id {node['id']}")
        for field in ("depth", "parent", "position", "outcome"):
            assert node[field] == answer[field]
        assert node["to_move"][0] == answer["position"][0].lower()
        assert node["move_count"] == len(answer["moves"])
        leads = {move["id"]: move["move"] for move in reversed(answer["moves"])}
        leads.pop(None, None)
        found = edges.filter(src=node["id"]).select("dst", "move").rows()
        assert found == (sorted(leads.items()) if node["expanded"] else [])


def test_bit_n_minus_one_is_square_n(export):
    nodes, _ = tables(export("--game international --depth 0 --position W:W50,K7,31:BK1,K2,12"))
    squares = {"white_men": [31, 50], "white_kings": [7], "black_men": [12], "black_kings": [1, 2]}
    for name, numbers in squares.items():
        assert nodes[name].item() == len(numbers)
        assert nodes[f"{name}_bits"].item() == sum(1 << number - 1 for number in numbers)


@pytest.mark.parametrize(("kind", "read"), [("arrow", read_arrow), ("parquet", pq.read_table)])
def test_the_schema_describes_the_tree(export, kind, read):
    for name in ("nodes", "edges"):
        schema = read(export("sampled", f"--format {kind}") / f"{name}.{kind}").schema
        assert {key.decode(): value.decode() for key, value in schema.metadata.items()} == {
            "schema_version": "1",
            "game": "russian",
            "dedup": "global",
            "sampled": "true",
            "depths": "0..60",
            "width": "300",
            "seed": "0",
        }
        assert not any(pa.types.is_unsigned_integer(field.type) for field in schema)


@pytest.mark.parametrize("flags", ["--threads 1 --memory 64MiB", "--threads 5", "--format parquet"])
def test_resources_and_format_change_no_row(export, flags):
    kind, read = ("parquet", pl.read_parquet) if "parquet" in flags else ("arrow", pl.read_ipc)
    for name, expected in zip(("nodes", "edges"), tables(export("global")), strict=True):
        assert read(export("global", flags) / f"{name}.{kind}").equals(expected)


@pytest.mark.parametrize(
    ("name", "root", "first", "last"),
    [
        ("global", None, 3, 6),
        ("global", 30, 0, 9),
        ("level", 30, 4, 7),
        ("cycles", None, 2, 5),
        ("cycles", 500, 0, None),
        ("cycles", 20, 3, 6),
        ("sampled", 900, 0, 60),
    ],
)
def test_a_part_is_a_closed_piece_of_the_whole(export, name, root, first, last):
    nodes, edges = tables(export(name))
    flags = f"--depths {first}..{last or ''} --memory 64MiB"
    nodes = nodes.filter(pl.col("depth") <= (last or 10_000))
    if root is not None:
        flags += f" --root {root}"
        reached = nx.descendants(graph(nodes, edges.filter(pl.col("dst") < len(nodes))), root)
        nodes = nodes.filter(pl.col("id").is_in([root, *reached]))
    nodes = nodes.filter(pl.col("depth") >= first)
    ids = nodes["id"].to_list()
    edges = edges.filter(pl.col("src").is_in(ids), pl.col("dst").is_in(ids))
    part_nodes, part_edges = tables(export(name, flags))
    assert len(edges) > 0 and part_nodes.equals(nodes) and part_edges.equals(edges)


def test_tables_and_columns_can_be_chosen(export):
    nodes, edges = tables(export("cycles"))
    few_nodes, few_edges = tables(export("cycles", "--columns outcome,id,captures,dst"))
    assert few_nodes.equals(nodes.select("outcome", "id"))
    assert few_edges.equals(edges.select("captures", "dst"))
    assert [path.name for path in export("cycles", "--only edges").iterdir()] == ["edges.arrow"]
    assert tables(export("cycles", "--depths 0"))[1].schema == edges.schema


@pytest.mark.parametrize("kind", ["arrow", "parquet"])
def test_parts_read_as_one_data_set(export, kind):
    folder = export("global", f"--format {kind} --part-rows 50k")
    for name, whole in zip(("nodes", "edges"), tables(export("global")), strict=True):
        path = folder / f"{name}.{kind}"
        sizes = [part.count_rows() for part in ds.dataset(path, format=kind).get_fragments()]
        assert len(sizes) > 5 and max(sizes) <= 50_000
        assert pl.from_arrow(ds.dataset(path, format=kind).to_table()).equals(whole)
        assert (pl.scan_ipc if kind == "arrow" else pl.scan_parquet)(path).collect().equals(whole)
        if kind == "parquet":
            assert duckdb.sql(f"from '{path}/*.parquet'").pl().equals(whole)
            assert len(pd.read_parquet(path)) == len(whole)


def test_a_solved_tree_has_its_values(tree, export):
    game = "--game tictactoe --depth 6"
    solved = plytree(f"solve {tree(game)}")
    nodes, _ = tables(export(game))
    assert Counter(nodes["value"]) == {
        "win": solved["wins"],
        "loss": solved["losses"],
        None: solved["unknown"],
    }
    for node in nodes.drop_nulls("value").sample(20, seed=1).rows(named=True):
        answer = plytree(f"query {tree(game)} --id {node['id']}")
        assert (node["value"], node["distance"]) == (answer["value"], answer["distance"])


def test_graphviz_reads_the_dot_graph(export):
    flags = "--root 3 --depths ..4"
    nodes, edges = tables(export("global", flags))
    command = ["dot", "-Tplain", export("global", f"{flags} --format dot") / "tree.dot"]
    text = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    lines = [line.split() for line in text.replace("\\\n", "").splitlines()]
    assert [int(line[1]) for line in lines if line[0] == "node"] == nodes["id"].to_list()
    drawn = {
        (int(line[1]), int(line[2]), line[-5].strip('"'), line[-2] == "solid")
        for line in lines
        if line[0] == "edge"
    }
    assert drawn == set(edges.select("src", "dst", "move", "is_tree").rows())
    assert "b   b   b   b" in text


def test_the_c_stream_gives_the_same_tables(tree, export):
    library, handle = ctypes.CDLL(str(STAGE / "lib/libplytree.so")), ctypes.c_void_p()
    assert library.plytree_tree_open(bytes(tree("cycles")), None, ctypes.byref(handle)) == 0
    for table, name in enumerate(("nodes", "edges")):
        stream = (ctypes.c_void_p * 5)()
        assert library.plytree_tree_export(handle, table, None, stream) == 0
        streamed = pa.RecordBatchReader._import_from_c(ctypes.addressof(stream)).read_all()
        assert streamed.equals(read_arrow(export("cycles") / f"{name}.arrow"), check_metadata=True)
    library.plytree_tree_free(handle)


def test_a_folded_export_stands_for_the_plain_tree(tree, tmp_path):
    exported = []
    for flag in ("", "--symmetry"):
        out = tmp_path / f"out{flag}"
        plytree(f"export {tree(f'--game tictactoe --depth all {flag}')} --out {out}")
        exported.append(tables(out))
    (plain_nodes, plain_edges), (nodes, edges) = exported
    assert "images" not in plain_nodes.columns
    assert (len(nodes), nodes["images"].sum()) == (765, len(plain_nodes))
    moves = edges.join(nodes, left_on="src", right_on="id")
    assert (moves["moves"] * moves["images"]).sum() == len(plain_edges)
    assert edges["is_tree"].sum() == len(nodes) - 1
