"""The recipes of docs/analysis.md, run as they are written."""

import os
import re
import subprocess
import sys

import pytest
from conftest import ROOT, STAGE, plytree


@pytest.fixture(scope="module")
def manual(tmp_path_factory):
    """The folder that the page's commands have run in, and the names that its code defines."""
    folder, names = tmp_path_factory.mktemp("analysis"), {}
    page = (ROOT / "docs/analysis.md").read_text()
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("PATH", str(STAGE / "bin"), prepend=os.pathsep)
        for language, code in re.findall(r"```(sh|python)\n(.*?)```", page, re.DOTALL):
            if language == "sh":
                subprocess.run(["bash", "-ec", code], check=True)
            else:
                exec(code, names)
    return folder, names


def test_branching_factor(manual):
    folder, names = manual
    levels = plytree("stats tree", folder)["levels"]
    expected = [
        after["edges_in"] / level["nodes"] for level, after in zip(levels, levels[1:], strict=False)
    ]
    assert names["branching"]["moves"].to_list()[:-1] == pytest.approx(expected)


def test_material_balance(manual):
    _, names = manual
    sides = [position.split(":")[1:] for position in names["nodes"].filter(depth=9)["position"]]
    ahead = sum(
        white.count(",") + 2 * white.count("K") - black.count(",") - 2 * black.count("K") == 1
        for white, black in sides
    )
    assert names["balance"].filter(lead=1)["len"].item() == ahead > 0


def test_most_transpositions(manual):
    _, names = manual
    node, _, parents = names["busiest"][0]
    assert (
        parents
        == names["graph"].in_degree(node)
        == max(count for _, count in names["graph"].in_degree)
    )


def test_line_to_a_node(manual):
    folder, names = manual
    assert names["line"] == plytree("query tree --id 100000", folder)["line"]


def test_the_plot_is_drawn(manual):
    folder, _ = manual
    subprocess.run(
        [sys.executable, ROOT / "docs/plot.py", "tables", "plot.png"], cwd=folder, check=True
    )
    assert (folder / "plot.png").read_bytes().startswith(b"\x89PNG")
