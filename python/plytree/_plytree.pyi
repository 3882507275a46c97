"""The types of the extension module, whose docstrings say what each item does."""

import os
from collections.abc import Callable, Iterable, Sequence
from datetime import timedelta
from pathlib import Path
from typing import (
    Any,
    Literal,
    Protocol,
    Self,
    TypeAlias,
    TypedDict,
    Unpack,
    final,
    overload,
    type_check_only,
)

from plytree._game import Game, State
from plytree._move import Move

__all__ = [
    "__version__",
    "Node",
    "Position",
    "Table",
    "Tree",
    "check",
    "games",
    "generate",
    "open",
    "repair",
]
__version__: str

_Path: TypeAlias = str | os.PathLike[str]
_Game: TypeAlias = str | Game | type[Game] | os.PathLike[str]
_Position: TypeAlias = str | Position | Node | State
_Line: TypeAlias = str | Move | Iterable[str | int | Move]
_Quantity: TypeAlias = int | str
_Time: TypeAlias = float | timedelta | str
_Depths: TypeAlias = range | int | str
_Result: TypeAlias = Literal["win", "loss", "draw"]
_Report: TypeAlias = dict[str, Any]
_Progress: TypeAlias = bool | Callable[[_Report], object] | None

@type_check_only
class _ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...

@type_check_only
class _ArrowArray(Protocol):
    def __arrow_c_array__(self, requested_schema: Any = None) -> tuple[object, object]: ...

@type_check_only
class _JobOptions(TypedDict, total=False):
    threads: int | None
    memory: _Quantity | None
    scratch: _Path | None
    progress: _Progress

@type_check_only
class _TreeFlags(_JobOptions, total=False):
    rules: _Path | None
    position: _Position | None
    line: _Line | None
    roots: _Path | None
    pieces: int | None
    material: str | None
    symmetry: bool
    within: _Path | None
    skip_bad: bool
    encoding: str | None
    dedup: Literal["global", "level"] | None
    width: _Quantity | None
    seed: int | None

@type_check_only
class _GenerateFlags(_TreeFlags, total=False):
    job: _Path | None
    depth: int | Literal["all"] | None
    out: _Path | None
    max_time: _Time | None
    max_disk: _Quantity | None
    max_nodes: _Quantity | None

@type_check_only
class _Selection(_JobOptions, total=False):
    depths: _Depths | None
    root: int | Node | None
    columns: str | Sequence[str] | None
    sample: _Quantity | None
    seed: int | None

@type_check_only
class _ExportFlags(_Selection, total=False):
    format: Literal["arrow", "parquet", "dot"]
    only: Literal["nodes", "edges"] | None
    part_rows: _Quantity | None
    max_nodes: _Quantity | None
    force: bool

@type_check_only
class _AnnotateFlags(_JobOptions, total=False):
    games: _Path | Sequence[_Path] | None
    score: str | None
    drop: str | None
    skip_bad: bool
    encoding: str | None
    depth: int | str | None
    time: _Time | None
    tree: Tree | None
    engine_timeout: _Time | None

@type_check_only
class _SearchFlags(TypedDict, total=False):
    search: Literal["alphabeta", "mcts"] | None
    depth: int | str | None
    time: _Time | None
    iterations: _Quantity | None
    exploration: float | None
    unpruned: int | None
    seed: int | None
    tree: Tree | None
    threads: int | None
    memory: _Quantity | None
    progress: _Progress

@overload
def generate(
    game: _Game | None = None, *, dry_run: Literal[False] = False, **flags: Unpack[_GenerateFlags]
) -> Tree: ...
@overload
def generate(
    game: _Game | None = None, *, dry_run: Literal[True], **flags: Unpack[_GenerateFlags]
) -> _Report: ...
def open(
    path: _Path,
    game: _Game | None = None,
    *,
    rules: _Path | None = None,
    cache: _Quantity | None = None,
) -> Tree: ...
def repair(path: _Path, game: _Game | None = None, **flags: Unpack[_TreeFlags]) -> _Report: ...
def games() -> dict[str, str]: ...
def check(game: _Game, *, plies: _Quantity | None = None, seed: int = 0) -> _Report: ...

@final
class Table:
    @property
    def columns(self) -> list[str]: ...
    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...

@final
class Tree:
    @property
    def path(self) -> Path: ...
    @property
    def game(self) -> str: ...
    def __len__(self) -> int: ...
    def __contains__(self, position: _Position, /) -> bool: ...
    def refresh(self) -> None: ...
    def preload(self) -> bool: ...
    def stats(
        self, *, values: bool = False, threads: int | None = None, progress: _Progress = None
    ) -> _Report: ...
    def find(
        self, position: _Position | None = None, *, line: _Line | None = None
    ) -> Node | None: ...
    def node(self, id: int) -> Node | None: ...
    def probe(
        self,
        positions: Iterable[_Position | None] | _ArrowStream | _ArrowArray,
        *,
        threads: int | None = None,
        progress: _Progress = None,
    ) -> Table: ...
    def nodes(self, **flags: Unpack[_Selection]) -> Table: ...
    def edges(self, **flags: Unpack[_Selection]) -> Table: ...
    def export(self, out: _Path, **flags: Unpack[_ExportFlags]) -> _Report: ...
    def solve(self, **flags: Unpack[_JobOptions]) -> _Report: ...
    def count(self, *, capture_routes: bool = False, **flags: Unpack[_JobOptions]) -> _Report: ...
    def annotate(
        self,
        table: _ArrowStream | _ArrowArray | _Path | None = None,
        **flags: Unpack[_AnnotateFlags],
    ) -> _Report: ...
    def minimax(self, column: str | None = None, **flags: Unpack[_JobOptions]) -> _Report: ...
    def verify(self, *, depths: _Depths | None = None, **flags: Unpack[_JobOptions]) -> _Report: ...
    def repair(self, **flags: Unpack[_TreeFlags]) -> _Report: ...
    def trim(self, depth: int | None = None) -> _Report: ...

@final
class Node:
    @property
    def id(self) -> int: ...
    @property
    def depth(self) -> int: ...
    @property
    def position(self) -> str: ...
    @property
    def to_move(self) -> str: ...
    @property
    def outcome(self) -> _Result | None: ...
    @property
    def board(self) -> list[list[int]]: ...
    @property
    def value(self) -> _Result | None: ...
    @property
    def distance(self) -> int | None: ...
    @property
    def exact(self) -> bool: ...
    @property
    def parent(self) -> int | None: ...
    @property
    def line(self) -> list[str]: ...
    @property
    def line_from(self) -> str | None: ...
    @property
    def line_to(self) -> str | None: ...
    @property
    def moves(self) -> list[Move]: ...
    @property
    def best(self) -> list[str]: ...
    @property
    def columns(self) -> dict[str, int | float | bool | None]: ...
    def parents(self, *, threads: int | None = None, progress: _Progress = None) -> list[int]: ...
    def play(self, line: _Line) -> Node | None: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...
    def _repr_svg_(self) -> str: ...

@final
class Position:
    def __new__(
        cls, game: _Game, position: _Position | None = None, *, line: _Line | None = None
    ) -> Self: ...
    @property
    def game(self) -> str: ...
    @property
    def to_move(self) -> str: ...
    @property
    def outcome(self) -> _Result | None: ...
    @property
    def board(self) -> list[list[int]]: ...
    @property
    def diagram(self) -> str: ...
    @property
    def moves(self) -> list[Move]: ...
    def play(self, line: _Line) -> Position: ...
    def perft(
        self,
        depth: int,
        *,
        capture_routes: bool = False,
        threads: int | None = None,
        progress: _Progress = None,
    ) -> int: ...
    def best(self, **flags: Unpack[_SearchFlags]) -> _Report: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...
    def _repr_svg_(self) -> str: ...
