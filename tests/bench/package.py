"""Times the Python package on a tree, and prints the figures as JSON.

package stream|batch|find FOLDER
"""

import json
import os
import random
import sys
import time
from pathlib import Path

import pyarrow as pa

sys.path.insert(0, str(Path(os.environ["PLYTREE"]).parent / "python"))
import plytree  # noqa: E402


def seconds_of(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def hits(tree, count):
    """The texts of nodes that are drawn evenly, in no order."""
    texts = pa.table(tree.nodes(sample=count, columns="position"))["position"].to_pylist()
    random.Random(1).shuffle(texts)
    return texts


def stream(folder):
    tree = plytree.open(folder)
    tables = [tree.nodes(memory="512MiB"), tree.edges(memory="512MiB")]
    batches = (batch for table in tables for batch in pa.RecordBatchReader.from_stream(table))
    return {"rows": sum(batch.num_rows for batch in batches)}


def batch(folder):
    """As lookup.c does it: a million hits, once the cache is warm."""
    tree = plytree.open(folder, cache="256MiB")
    texts = hits(tree, 1_000_000)
    column = pa.array(texts)
    assert pa.table(tree.probe(column))["id"].null_count == 0
    ways = {
        "column": lambda: pa.table(tree.probe(column)),
        "list": lambda: pa.table(tree.probe(texts)),
        "one_thread": lambda: pa.table(tree.probe(column, threads=1)),
    }
    return {way: len(texts) / seconds_of(probe) / 1e6 for way, probe in ways.items()}


def find(folder):
    """As probe.c does it: positions that are new once the cache holds the tree, then repeated."""
    tree = plytree.open(folder, cache="2GiB")
    texts = hits(tree, 200_000)
    assert tree.preload()

    def find_all():
        for text in texts:
            assert tree.find(text) is not None

    return {kind: seconds_of(find_all) / len(texts) * 1e6 for kind in ["new_hit", "hit"]}


print(json.dumps({"stream": stream, "batch": batch, "find": find}[sys.argv[1]](sys.argv[2])))
