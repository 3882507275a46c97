"""A legal move."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True, slots=True)
class Move:
    """A legal move, and where it leads. `str` gives its text, and data frames take a list of them.

    The fields from `id` on are those of the node that it leads to, if it is a move of a `Node` and
    the tree has one. So `value` is for the side to move there.
    """

    move: str
    position: str
    san: str | None = None
    id: int | None = None
    value: Literal["win", "loss", "draw"] | None = None
    distance: int | None = None
    columns: dict[str, int | float | bool | None] = field(default_factory=dict, hash=False)

    def __str__(self) -> str:
        return self.move
