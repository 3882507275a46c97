"""Builds the wheel with maturin, which by itself knows neither RocksDB's cache nor the command."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import Any, NoReturn

import maturin  # type: ignore[import-untyped]

TARGET = Path(os.environ.get("CARGO_TARGET_DIR", "target"))
# `data` in pyproject.toml. pip installs its `scripts` beside Python, and its `data` in the prefix.
DATA = Path("target/wheel-data")


class UnsupportedOperation(Exception):
    """How a backend tells a frontend to build the wheel from the checkout instead."""


def build_sdist(sdist_directory: str, config_settings: dict[str, Any] | None = None) -> NoReturn:
    raise UnsupportedOperation("plytree has no source archive; build its wheel from the checkout")


def build_wheel(
    wheel_directory: str,
    config_settings: dict[str, Any] | None = None,
    metadata_directory: str | None = None,
) -> str:
    for line in output_of("storage/rocksdb.sh").splitlines():
        _export, setting = shlex.split(line)
        name, _, value = setting.partition("=")
        os.environ[name] = value
    # Naming both packages gives the libraries the features that maturin's own build will.
    program = "--package plytree --package plytree-python --bin plytree"
    subprocess.run(f"cargo build --locked --release {program}".split(), check=True)

    shutil.rmtree(DATA, ignore_errors=True)
    scripts, notices = DATA / "scripts", DATA / "data/share/doc/plytree"
    scripts.mkdir(parents=True)
    notices.mkdir(parents=True)
    subprocess.run(["strip", "-o", scripts / "plytree", TARGET / "release/plytree"], check=True)
    (notices / "THIRD-PARTY").write_text(output_of("cli/notices.sh", "plytree-python"))
    # Under pip, maturin would tag the wheel for this one machine.
    settings = {"maturin.build-args": "--compatibility pypi", **(config_settings or {})}
    return str(maturin.build_wheel(wheel_directory, settings, metadata_directory))


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
