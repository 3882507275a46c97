"""The Python of docs/python.md and the README, run as it is written."""

import contextlib
import re

import numpy as np
import pytest
from conftest import ROOT


def run_page(page, folder):
    names = {}
    with contextlib.chdir(folder):
        for code in re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL):
            exec(code, names)
    return names


@pytest.fixture(scope="module")
def manual(tmp_path_factory):
    return run_page("docs/python.md", tmp_path_factory.mktemp("python"))


def test_connect_four_is_a_draw_and_its_values_are_counted(manual):
    assert manual["solved"]["value"] == "draw"
    by_ply = manual["by_ply"].fill_null(0)
    assert by_ply.drop("depth").sum_horizontal().sum() == 3_945_711
    for row, level in zip(
        by_ply.iter_rows(named=True), manual["tree"].stats(values=True)["values"], strict=True
    ):
        own, other = ("first_wins", "second_wins")[:: -1 if row["depth"] % 2 else 1]
        assert [row["win"], row["draw"], row["loss"]] == [level[own], level["draws"], level[other]]
    assert len(manual["replies"]) == 5
    assert manual["tree"].node(0).columns == {"is_level": True}


def test_the_training_set(manual):
    saved = np.load(manual["tree"].path.parent / "c4.npz")
    boards, values, policy = saved["boards"], saved["values"], saved["policy"]
    assert (boards.shape, boards.dtype, policy.shape) == ((100_000, 4, 5), np.int8, (100_000, 5))
    # The side to move never has more discs, and no best move is into a full column.
    assert set(boards.sum(axis=(1, 2))) == {-1, 0}
    assert not (policy & (boards[:, 0] != 0)).any()
    assert policy[values == 1].any(axis=1).all() and set(values) == {-1, 0, 1}


def test_chess_without_a_tree(manual):
    assert (len(manual["legal"]), manual["leaves"]) == (29, 24_825)
    assert manual["reply"].to_move == "black"


def test_the_first_player_wins_domineering_on_four_by_four(manual):
    assert manual["findings"]["ok"] and manual["result"] == "win"
    assert {manual["own"].find(line=move).value for move in manual["first_moves"]} == {"loss"}


def test_the_readme(tmp_path, capsys):
    run_page("README.md", tmp_path)
    assert capsys.readouterr().out.startswith("draw\n['")
