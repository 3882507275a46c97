"""The exceptions. Each says what a caller can do about it."""


class Error(Exception):
    """The base of plytree's exceptions. By itself it means that the system refused something."""

    __module__ = "plytree"


class InputError(Error, ValueError):
    """A position, a move, a file or a setting is wrong, or a folder holds no such tree."""

    __module__ = "plytree"


class StoppedError(Error):
    """A job met its budget, or a full disk. With more room, the same call goes on."""

    __module__ = "plytree"


class BusyError(Error):
    """Another job is writing the tree."""

    __module__ = "plytree"


class DamagedError(Error):
    """A file of the tree is missing or damaged. `repair` makes it again."""

    __module__ = "plytree"


class RulesError(Error):
    """A game of your own gave an impossible answer."""

    __module__ = "plytree"
