"""A game-tree database.

`generate` makes a tree and `open` opens one. A `Tree` is solved, queried, and streamed as Arrow.
A `Position` plays and searches with no tree, and a `Game` is a game of your own.

>>> tree = plytree.generate("connect4-5x4", depth="all", out="c4")
>>> tree.solve()["value"]
'draw'
"""

from plytree._errors import BusyError, DamagedError, Error, InputError, RulesError, StoppedError
from plytree._game import Game, State
from plytree._move import Move
from plytree._plytree import (
    Node,
    Position,
    Table,
    Tree,
    __version__,
    check,
    games,
    generate,
    repair,
)
from plytree._plytree import open as open

# `open` is left out, so that `from plytree import *` does not hide Python's own.
__all__ = [
    "BusyError",
    "DamagedError",
    "Error",
    "Game",
    "InputError",
    "Move",
    "Node",
    "Position",
    "RulesError",
    "State",
    "StoppedError",
    "Table",
    "Tree",
    "__version__",
    "check",
    "games",
    "generate",
    "repair",
]
