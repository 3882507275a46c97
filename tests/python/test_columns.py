"""Columns from data frames and back, scores from Stockfish, and the page on books."""

import os
import re
import shutil
import subprocess
from decimal import Decimal

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import ROOT, STAGE, STOCKFISH, plytree

WRITERS = {
    "pandas parquet": lambda frame, path: frame.to_pandas().to_parquet(path),
    "pandas index": lambda frame, path: (
        frame.to_pandas().sample(frac=1, random_state=1).to_parquet(path)
    ),
    "pandas feather": lambda frame, path: frame.to_pandas().to_feather(path),
    "pandas csv": lambda frame, path: frame.to_pandas().to_csv(path),
    "polars parquet": lambda frame, path: frame.write_parquet(path),
    "polars stream": lambda frame, path: frame.write_ipc_stream(path),
    "gzip parquet": lambda frame, path: pq.write_table(frame.to_arrow(), path, compression="gzip"),
    "duckdb": lambda frame, path: duckdb.from_arrow(frame.to_arrow()).write_parquet(str(path)),
}


def nodes_of(folder):
    plytree("export t --out tables --only nodes --format parquet --force", folder)
    return pl.read_parquet(folder / "tables/nodes.parquet")


@pytest.mark.parametrize("key", ["id", "position"])
@pytest.mark.parametrize("writer", WRITERS)
def test_a_frame_comes_back_from_an_export(writer, key, tmp_path):
    plytree("generate --game russian --depth 5 --out t", tmp_path)
    mine = {
        "third": pl.when(pl.col("id") % 3 == 0).then(pl.col("id") / 7),
        "signed": (100 - pl.col("id")).cast(pl.Int16),
        "odd": pl.col("id") % 2 == 1,
    }
    frame = nodes_of(tmp_path).with_columns(**mine)
    given = frame.drop("position" if key == "id" else "id").sample(fraction=1, shuffle=True, seed=1)
    WRITERS[writer](given, tmp_path / "mine")
    report = plytree("annotate t --from mine", tmp_path)
    assert report["nodes"] == len(frame)
    assert [column["name"] for column in report["columns"]] == list(mine)
    back = nodes_of(tmp_path)
    assert back.select(*mine).schema.dtypes() == [pl.Float64, pl.Int64, pl.Boolean]
    assert back.select(*mine).rows() == frame.select(*mine).rows()


def test_positions_may_be_categories_and_scores_decimals(tmp_path):
    plytree("generate --game russian --depth 1 --out t", tmp_path)
    positions = pa.array(nodes_of(tmp_path)["position"][:1]).cast(pa.string()).dictionary_encode()
    pq.write_table(pa.table({"Position": positions, "a": [Decimal("1.25")]}), tmp_path / "mine")
    plytree("annotate t --from mine", tmp_path)
    assert plytree("query t", tmp_path)["columns"] == {"a": 1.25}


def test_paths_are_exported_whole(tmp_path):
    plytree("generate --game takeaway --position 1000 --depth 60 --dedup level --out t", tmp_path)
    plytree("count t", tmp_path)
    assert nodes_of(tmp_path).filter(depth=60)["paths"].sum() == 3**60
    plytree("export t --out arrow --only nodes --columns depth,paths", tmp_path)
    nodes = pd.read_feather(tmp_path / "arrow/nodes.arrow")
    assert sum(map(int, nodes.paths[nodes.depth == 60])) == 3**60


def test_stockfish_scores_a_mate(tmp_path):
    start = "--position 'kbK5/pp6/1P6/8/8/8/8/R7 w'"
    plytree(f"generate --game chess {start} --depth 1 --out t", tmp_path)
    plytree(f"annotate t --score uci:{STOCKFISH} --depth 8", tmp_path)
    assert plytree("minimax t", tmp_path)["minimax"] == 10**9 - 2
    assert plytree("query t", tmp_path)["best"] == ["a1a6"]


def test_the_page_on_books_runs_as_written(tmp_path):
    shutil.copy(ROOT / "cabi/examples/book.c", tmp_path)
    environment = os.environ | {
        "PATH": f"{STAGE / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "PKG_CONFIG_PATH": str(STAGE / "lib/pkgconfig"),
    }
    page = (ROOT / "docs/books.md").read_text()
    printed, shown = "", 0
    for language, code in re.findall(r"```(sh|text)\n(.*?)```", page, re.DOTALL):
        if language == "sh":
            printed = subprocess.check_output(
                ["bash", "-ec", code], cwd=tmp_path, env=environment, text=True
            )
        else:
            assert code in printed
            shown += 1
    assert shown >= 2
