"""Draws the material balance of each level of a draughts tree, from its Parquet export."""

import argparse
from pathlib import Path

import polars as pl
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure


def draw(tables: Path) -> Figure:
    white, black = (pl.col(f"{side}_men") + pl.col(f"{side}_kings") for side in ("white", "black"))
    nodes = pl.scan_parquet(tables / "nodes.parquet")
    counts = nodes.group_by("depth", lead=white - black).len().collect(engine="streaming")
    figure = Figure(figsize=(7, 3.6), dpi=110, layout="constrained")
    axes = figure.subplots()
    cells = axes.scatter(
        counts["depth"], counts["lead"], c=counts["len"], norm=LogNorm(), marker="s", s=150
    )
    axes.set(
        title=f"{counts['len'].sum():,} positions", xlabel="ply", ylabel="White's lead in pieces"
    )
    axes.locator_params(integer=True)
    axes.spines[["top", "right"]].set_visible(False)
    figure.colorbar(cells, label="new positions")
    return figure


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, help="the folder that `plytree export` wrote")
    parser.add_argument("image", type=Path)
    arguments = parser.parse_args()
    draw(arguments.tables).savefig(arguments.image)
