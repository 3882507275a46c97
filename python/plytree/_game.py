"""A game of one's own."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple


class State(NamedTuple):
    """A position of a `Game`: all that decides its moves, and no history.

    Every state of a game has as many squares, and as many extra numbers.
    """

    board: Sequence[int] = ()
    """Up to 128 squares, row by row from the top: 0 if empty, or a side times a kind, 1 to 15."""

    extra: Sequence[int] = ()
    """Up to 63 numbers from 0 to 255, such as heaps, hands or scores."""

    side: int = 1
    """Whose turn it is: 1 for the side that starts, and -1 for the other."""

    def after(
        self,
        *,
        board: Sequence[int] | None = None,
        extra: Sequence[int] | None = None,
        keep_turn: bool = False,
    ) -> "State":
        """The state after a move that leaves this board and these numbers, and passes the turn."""
        return State(
            self.board if board is None else tuple(board),
            self.extra if extra is None else tuple(extra),
            self.side if keep_turn else -self.side,
        )


class Game(ABC):
    """The rules of a two-player game. A subclass, or an instance, stands wherever a name does.

    Only `start` and `moves` are needed. The same state must always get the same answers. An
    exception in any method ends the call that needed it, and reaches its caller.
    """

    name: str = ""
    """What a stored tree records. The default is the name of the class, in lower case."""

    version: str = ""
    """Change it with the rules, and trees of the old ones are refused."""

    columns: int = 0
    """The squares in a row of the board. By default the board is one row."""

    @abstractmethod
    def start(self) -> State:
        """The first position."""

    @abstractmethod
    def moves(self, state: State) -> Iterable[tuple[object, State]]:
        """Each legal move's name, with the state after it.

        A name's `str` is one word, without dots or commas.
        """

    def outcome(self, state: State) -> Literal["win", "loss", "draw"] | None:
        """The result for the side to move, if the game is over. Else one with no move has lost."""
        return None

    def evaluate(self, state: State) -> int:
        """How good an unfinished game looks to the side to move, for searches."""
        return 0

    def images(self, state: State) -> Iterable[State]:
        """What each symmetry but the identity makes of a state, even where two make the same."""
        return ()

    def position_text(self, state: State) -> str:
        """A state as text. Give `parse_position` too. With neither, plytree has its own text."""
        raise NotImplementedError

    def parse_position(self, text: str) -> State:
        """The inverse of `position_text`. A `ValueError` means that the text is no position."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"<plytree.Game {self.name or type(self).__name__.lower()}>"
