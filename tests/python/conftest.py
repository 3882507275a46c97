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
from playwright.sync_api import sync_playwright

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


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=next(filter(None, map(shutil.which, names)))
        )


@pytest.fixture
def page(browser):
    """A page that must log no error."""
    page, errors = browser.new_page(permissions=["clipboard-read", "clipboard-write"]), []
    page.on(
        "console",
        lambda message: message.type in ("error", "warning") and errors.append(message.text),
    )
    page.on("pageerror", errors.append)
    yield page
    page.close()
    assert errors == []


@pytest.fixture(scope="session")
def url(tree):
    with server(tree("global")) as url:
        yield url


@pytest.fixture(scope="session")
def table_url(tree):
    """The server of the solved Russian endings of three pieces."""
    folder = tree("--game russian --pieces 3 --depth all")
    plytree(f"solve {folder}")
    with server(folder) as url:
        yield url


@pytest.fixture(scope="session")
def book_url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("book")
    games = ["c3-d4 b6-a5 2-0", "c3-d4 f6-g5 1-1", "c3-d4 b6-a5 2-0", "g3-h4 b6-a5 0-2"]
    (folder / "games.pdn").write_text("".join(f"1. {game}\n" for game in games))
    (folder / "scores.csv").write_text("id,score\n3,10\n4,10\n5,10\n")
    plytree("generate --game russian --within games.pdn --dedup level --depth 9 --out t", folder)
    for job in [
        "annotate t --games games.pdn",
        "annotate t --from scores.csv",
        "minimax t",
        "count t",
    ]:
        plytree(job, folder)
    with server(folder / "t") as url:
        yield url
