"""Holds today's library and program to each release that is pinned in tests/release."""

import json
import shutil
import subprocess
import sys
import tomllib

import pytest
from conftest import PLYTREE, ROOT, STAGE

PINNED = ROOT / "tests/release"
sys.path.insert(0, str(PINNED))

import header  # noqa: E402
import pins  # noqa: E402
from session import Session  # noqa: E402

RELEASES = sorted(commit.parent for commit in PINNED.glob("*/commit"))
FIRST_HEADER = PINNED / "0.1.0/plytree.h"

for_each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def git(*args):
    return subprocess.check_output(["git", *args], cwd=ROOT)


@for_each_release
def test_the_header_keeps_every_declaration(release):
    released = header.read(release / "plytree.h")
    breaks = header.breaks(released, header.read(STAGE / "include/plytree.h"))
    assert not breaks, "\n".join(breaks)


@for_each_release
def test_the_releases_c_programs_run_on_todays_library(release, tmp_path):
    """Its own tests, examples and plug-in, which between them call every function."""
    if not (ROOT / ".git").exists() or git("rev-parse", "--is-shallow-repository") == b"true\n":
        pytest.skip("they are taken from the history, which this copy lacks")
    archive = git("archive", (release / "commit").read_text().strip(), "tests/c", "cabi/examples")
    subprocess.run(["tar", "-x"], input=archive, cwd=tmp_path, check=True)
    for patch in release.glob("*.patch"):
        subprocess.run(["git", "apply", patch], cwd=tmp_path, check=True)

    # An installation in which only the header is the release's.
    stage = tmp_path / "stage"
    (stage / "include").mkdir(parents=True)
    (stage / "lib/pkgconfig").mkdir(parents=True)
    (stage / "bin").symlink_to(STAGE / "bin")
    shutil.copy(release / "plytree.h", stage / "include")
    for name in ["libplytree.so", "libplytree.so.0"]:
        (stage / "lib" / name).symlink_to(STAGE / "lib" / name)
    settings = (STAGE / "lib/pkgconfig/plytree.pc").read_text().splitlines()[1:]
    (stage / "lib/pkgconfig/plytree.pc").write_text("\n".join([f"prefix={stage}", *settings]))

    # The target `units` would run them under valgrind, which today's own C tests already do.
    units = ["../../target/c/units", "../../target/c/libdomineering.so"]
    make = ["make", "-C", tmp_path / "tests/c", f"STAGE={stage}", *units, "slow", "examples"]
    subprocess.run(make, check=True)
    subprocess.run(["./units"], cwd=tmp_path / "target/c", check=True)


@for_each_release
def test_the_program_gives_what_the_release_gave(release, tmp_path):
    session = Session(PLYTREE, release, tmp_path)
    breaks = []
    outputs = (release / "outputs.jsonl").read_text()
    for correction in tomllib.loads((release / "corrections.toml").read_text())["correction"]:
        assert correction["was"] in outputs
        outputs = outputs.replace(correction["was"], correction["now"])
    for line in outputs.splitlines():
        entry = json.loads(line)
        case = entry["case"]
        growing = ["columns"] if "table" in case else case.get("grow", [])
        try:
            found = list(pins.breaks(entry["gave"], session.observe(case), growing))
        except (OSError, ValueError, subprocess.SubprocessError) as error:
            found = [repr(error)]
        breaks += [f"{json.dumps(case):.100}: {fault}" for fault in found]
    assert not breaks, "\n".join(breaks)


# The guards themselves: what they must catch, and what they must allow.


def header_breaks(folder, old, new):
    text = FIRST_HEADER.read_text()
    assert old in text
    (folder / "plytree.h").write_text(text.replace(old, new))
    return header.breaks(header.read(FIRST_HEADER), header.read(folder / "plytree.h"))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("uint64_t tag;\n    uint64_t key[12];", "uint64_t key[12], tag;", "had `tag`"),
        ("uint32_t distance;", "int32_t distance;", "had `distance` (uint32_t)"),
        ("double result;", "", "has lost `result`"),
        ("} PlytreeNode;", "uint64_t more; } PlytreeNode;", "does not begin with its size"),
        ("} PlytreeBitboards;", "int more; } PlytreeBitboards;", "does not begin with its size"),
        ("PLYTREE_BUSY = 8", "PLYTREE_BUSY = 12", "PLYTREE_BUSY was 8, and is 12"),
        ("PLYTREE_DRAW 2", "PLYTREE_DRAW 4", "PLYTREE_DRAW was 2, and is 4"),
        ("uint64_t skip,", "uint32_t skip,", "plytree_tree_read_level was"),
        ("int from, int to);", "int from);", "PlytreeIsValid was"),
        ("const char *plytree_version(void);", "", "plytree_version is gone"),
    ],
)
def test_a_broken_header_is_caught(tmp_path, old, new, words):
    [fault] = header_breaks(tmp_path, old, new)
    assert words in fault


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("} PlytreeStats;", "uint64_t more; } PlytreeStats;"),
        ("} PlytreeProgress;", "uint64_t more; } PlytreeProgress;"),
        ("} PlytreeStatus;", "PLYTREE_MORE = 12, } PlytreeStatus;"),
        ("uint64_t skip,", "uint64_t renamed,"),
        ("void plytree_game_free(", "void plytree_more(void); void plytree_game_free("),
    ],
)
def test_a_header_may_grow(tmp_path, old, new):
    assert header_breaks(tmp_path, old, new) == []


def test_a_field_may_not_move_into_padding():
    fields = [header.Field("size", "size_t", 0), header.Field("flag", "int", 8)]
    grown = header.Struct(16, [*fields, header.Field("more", "int", 12)])
    assert "padding" in header.struct_fault("Options", header.Struct(16, fields), grown)


ID = {"name": "id", "type": "int64"}
DEPTH = {"name": "depth", "type": "int32"}


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"more": 1, "seconds": 2.5, "columns": [ID, {"name": "more"}, DEPTH]}, None),
        ({"nodes": 2}, ".nodes was 1, and is 2"),
        ({"nodes": True}, ".nodes was 1, and is true"),
        ({"seconds": "2.5"}, '.seconds was "<float>", and is "<str>"'),
        ({"line": ["a1", "b2"]}, ".line was"),
        ({"columns": [ID]}, ".columns.depth is gone"),
        ({"columns": [ID, DEPTH | {"type": "int64"}]}, ".columns.depth.type was"),
        ({"columns": [DEPTH, ID]}, "another order"),
    ],
)
def test_an_output_may_only_grow(changes, words):
    released = {"nodes": 1, "seconds": 1.5, "line": ["a1"], "columns": [ID, DEPTH]}
    today = pins.mask(released | changes, [])
    faults = list(pins.breaks(pins.mask(released, []), today, ["columns"]))
    assert [words in fault for fault in faults] == ([True] if words else [])
