"""The installed program, and trees that many tests share."""

import contextlib
import functools
import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
STAGE = Path(os.environ.get("PLYTREE_STAGE", ROOT / "target/stage"))
PLYTREE = STAGE / "bin/plytree"
STOCKFISH = shutil.which("stockfish") or "/usr/games/stockfish"

# The package, for these tests and for the interpreters that they start.
sys.path.insert(0, str(STAGE / "python"))
os.environ["PYTHONPATH"] = str(STAGE / "python")

JOBS = {
    "global": "--game russian --depth 9",
    "level": "--game russian --depth 9 --dedup level",
    "sampled": "--game russian --depth 60 --width 300",
    "cycles": "--game russian --depth all --position W:WKa1:BKh2,Kb8",
}


def plytree(args, cwd=None):
    command = [PLYTREE, *shlex.split(args), "--json"]
    return json.loads(subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE).stdout)


@contextlib.contextmanager
def background(*args, **streams):
    with subprocess.Popen([PLYTREE, *args], **streams) as process:
        try:
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def server(*args):
    """The address of `plytree serve`."""
    with background("serve", "--port", "0", "--json", *args, stdout=subprocess.PIPE) as process:
        yield json.loads(process.stdout.readline())["url"]


def reference(name):
    """The rows of a table in tests/data."""
    lines = (ROOT / "tests/data" / name).read_text().splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")][1:]


@pytest.fixture(scope="session")
def tree(tmp_path_factory):
    @functools.cache
    def tree(name):
        folder = tmp_path_factory.mktemp("tree")
        plytree(f"generate {JOBS.get(name, name)} --out {folder}")
        return folder

    return tree


@pytest.fixture(scope="session")
def export(tree, tmp_path_factory):
    @functools.cache
    def export(name, flags=""):
        folder = tmp_path_factory.mktemp("export")
        plytree(f"export {tree(name)} --out {folder} {flags}")
        return folder

    return export
