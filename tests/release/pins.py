"""What it means to keep an output: a later release may add to it, but not lose or change any."""

import json
from collections.abc import Collection, Iterator
from typing import Any

# Fields that depend on the machine, the storage format or the wording of a message.
ALWAYS_VARY = {
    "bytes",
    "error",
    "forecast",
    "problems",
    "scratch_bytes",
    "seconds",
    "seconds_left",
    "summary",
    "unfinished_bytes",
}


def mask(value: Any, varying: Collection[str]) -> Any:
    """`value`, with only the shape of each field that varies, at any depth."""
    match value:
        case dict():
            return {
                key: shape(item) if key in ALWAYS_VARY or key in varying else mask(item, varying)
                for key, item in value.items()
            }
        case list():
            return [mask(item, varying) for item in value]
        case _:
            return value


def shape(value: Any) -> Any:
    """The types in `value`. A list's first item stands for all, since its length may vary too."""
    match value:
        case dict():
            return {key: shape(item) for key, item in value.items()}
        case list():
            return [shape(item) for item in value[:1]]
        case None:
            return None
        case _:
            return f"<{type(value).__name__}>"


def breaks(released: Any, today: Any, growing: Collection[str], path: str = "") -> Iterator[str]:
    """A sentence for each part of `released` that `today` has lost or changed.

    An object may gain fields. A list may gain items only if its field is named in `growing`.
    """
    if isinstance(released, dict) and isinstance(today, dict):
        for key, was in released.items():
            if key not in today:
                yield f"{path}.{key} is gone"
            elif key in growing and isinstance(was, list) and isinstance(today[key], list):
                yield from breaks_by_name(was, today[key], growing, f"{path}.{key}")
            else:
                yield from breaks(was, today[key], growing, f"{path}.{key}")
    elif isinstance(released, list) and isinstance(today, list) and len(released) == len(today):
        for index, was in enumerate(released):
            yield from breaks(was, today[index], growing, f"{path}[{index}]")
    # In Python True equals 1, and 1 equals 1.0, but to a program in another language they differ.
    elif type(released) is not type(today) or released != today:
        yield f"{path} was {json.dumps(released):.200}, and is {json.dumps(today):.200}"


def breaks_by_name(
    released: list[Any], today: list[Any], growing: Collection[str], path: str
) -> Iterator[str]:
    """The same for a list that may grow. Its items have names, and must keep their order."""
    was = {item["name"]: item for item in released}
    now = {item["name"]: item for item in today if item["name"] in was}
    yield from breaks(was, now, growing, path)
    if list(now) != [name for name in was if name in now]:
        yield f"{path} has another order: {', '.join(now)}"
