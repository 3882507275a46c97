"""The package as a user gets it: in a clean environment, with no checkout and no build cache."""

import json
import os
import subprocess
import sys

import pytest
from conftest import ROOT

pytestmark = pytest.mark.skipif("PLYTREE_DEEP" not in os.environ, reason="`make deep` runs it")

MAIN_JOB = "import plytree; print(len(plytree.generate('russian', depth=12, out='t')))"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_pip_install_is_all_that_is_needed(tmp_path, source):
    def run(*command, **settings):
        environment = {**os.environ, "PYTHONPATH": "", "PLYTREE_CACHE": str(cache), **settings}
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    cache, scripts = tmp_path / "cache", tmp_path / "venv/bin"
    if source == "wheel":
        subprocess.run(["make", "wheel"], cwd=ROOT, check=True)
        [package] = (ROOT / "target/dist").glob("plytree-*-abi3-manylinux*.whl")
    else:
        package = f"git+{ROOT.as_uri()}"
    run(sys.executable, "-m", "venv", "venv")
    run(scripts / "pip", "install", package)
    if cache.exists():
        cache.rename(tmp_path / "moved")

    assert run(scripts / "python", "-c", MAIN_JOB, PATH="") == "13782158\n"
    assert json.loads(run(scripts / "plytree", "verify", "t", "--json", PATH=""))["ok"]
    [module] = tmp_path.glob("venv/lib/*/site-packages/plytree/*.so")
    libraries = run("ldd", module, scripts / "plytree")
    assert not any(name in libraries for name in ["rocksdb", "stdc++", ".cache"])
