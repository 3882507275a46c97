"""Pins a release, in a new folder beside this script. The tests then hold every later commit to it.

    target/venv/bin/python tests/release/record.py VERSION COMMIT

It builds the commit, and puts each case of cases.toml to its program, twice, to be sure that the
answers do not vary. The recording has its own copy of the cases, so cases.toml may change later.
"""

import json
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pins
from session import Case, Session

HERE = Path(__file__).parent
SOURCES = ["cabi/include/plytree.h", "cabi/examples/domineering.c"]
NO_CORRECTIONS = """\
# Text that the release got wrong, each with its `why`. Wherever `was` stands in outputs.jsonl,
# today's program must give `now`.

correction = []
"""


def main(version: str, commit: str) -> None:
    program = Path(output_of(HERE / "build.sh", commit).strip(), "plytree")
    release = HERE / version
    release.mkdir(exist_ok=True)
    (release / "commit").write_text(output_of("git", "rev-parse", f"{commit}^{{commit}}"))
    for source in SOURCES:
        (release / Path(source).name).write_text(output_of("git", "show", f"{commit}:{source}"))

    (release / "corrections.toml").write_text(NO_CORRECTIONS)

    entries = record(program, release)
    if varying := list(pins.breaks(entries, record(program, release), growing=[])):
        sys.exit("\n".join(["these differ from run to run; name them in `vary`:", *varying]))
    lines = [json.dumps(entry, ensure_ascii=False, separators=(",", ":")) for entry in entries]
    (release / "outputs.jsonl").write_text("\n".join(lines) + "\n")


def record(program: Path, release: Path) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder:
        session = Session(program, release, Path(folder))
        cases = [*help_cases(session), *tomllib.loads((HERE / "cases.toml").read_text())["cases"]]
        return [{"case": case, "gave": session.observe(case)} for case in cases]


def help_cases(session: Session, command: str = "") -> Iterator[Case]:
    """A case for the flags of `command`, and of each command below it."""
    case = {"help": command}
    yield case
    for name in session.observe(case)["commands"]:
        if name != "help":
            yield from help_cases(session, f"{command} {name}".strip())


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
