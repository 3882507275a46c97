"""Reads the commands, arguments and flags of the program out of its `--help`."""

import re
from typing import Any

FLAG = re.compile(r"(?:(?P<short>-\w), )?(?P<long>--[\w-]+)(?P<value> \[?<)?")
# An entry of a section starts near the margin, and its description is indented further.
ENTRY_START = re.compile(r"^(?= {2}\S| {6}--)", flags=re.MULTILINE)
VALUE = {None: "none", " <": "required", " [<": "optional"}


def parse(text: str) -> dict[str, Any]:
    """Objects stand in for sets, since an object is allowed to gain fields."""
    return {
        "commands": {entry.split()[0]: True for entry in entries(text, "Commands")},
        "arguments": dict(enumerate(map(argument, entries(text, "Arguments")), start=1)),
        "flags": dict(map(flag, entries(text, "Options"))),
    }


def entries(text: str, title: str) -> list[str]:
    """The entries of the section with this title, each as one line."""
    section = re.search(rf"^{title}:\n((?: .*\n|\n)*)", text, flags=re.MULTILINE)
    parts = ENTRY_START.split(section[1]) if section else []
    return [" ".join(part.split()) for part in parts if part.strip()]


def argument(entry: str) -> dict[str, Any]:
    return ({"optional": True} if entry.startswith("[") else {}) | choices(entry)


def flag(entry: str) -> tuple[str, dict[str, Any]]:
    match = FLAG.match(entry)
    if not match:
        raise ValueError(f"this is no flag: {entry}")
    facts = {"value": VALUE[match["value"]]} | choices(entry)
    if match["short"]:
        facts["short"] = match["short"]
    # A default of one word is a value. A longer one is prose, which may be reworded.
    if default := re.search(r"\[default: ([^\s\]]+)\]", entry):
        facts["default"] = default[1]
    return match["long"], facts


def choices(entry: str) -> dict[str, Any]:
    """The values that an entry lists, in clap's short form or in its long one."""
    if short := re.search(r"\[possible values: (.*?)\]", entry):
        names = short[1].split(", ")
    else:
        names = re.findall(r" - ([\w-]+)", entry.partition("Possible values:")[2])
    return {"choices": dict.fromkeys(names, True)} if names else {}
