"""Progress, Ctrl-C and the GIL, in a script, a terminal and a notebook's kernel."""

import signal
import subprocess
import sys
import threading

import pexpect
import plytree
import pytest
from jupyter_client.manager import run_kernel

ENDLESS = "plytree.generate('russian', depth=40, out='t', memory='128MiB')"


def in_terminal(code, folder):
    arguments = ["-c", f"import plytree\n{code}"]
    return pexpect.spawn(sys.executable, arguments, cwd=folder, encoding="utf-8", timeout=60)


def test_ctrl_c_leaves_a_tree_that_goes_on(tmp_path):
    with in_terminal(ENDLESS, tmp_path) as python:
        python.expect(r"level 1\d \w+ +[#-]{16}")
        python.sendintr()
        python.expect("KeyboardInterrupt")
        python.expect(pexpect.EOF)
    stats = plytree.open(tmp_path / "t").stats()
    assert stats["status"] == "stopped"
    depth = len(stats["levels"])
    resumed = plytree.generate("russian", depth=depth, out=tmp_path / "t").stats()
    fresh = plytree.generate("russian", depth=depth, out=tmp_path / "fresh").stats()
    assert resumed["nodes"] == fresh["nodes"]


@pytest.mark.parametrize(
    "call",
    [
        "plytree.Position('chess').perft(20)",
        "plytree.Position('chess').best(depth=90)",
        "plytree.generate(Stuck, depth=1, out='t')",
        "pyarrow.RecordBatchReader.from_stream(tree.edges(threads=1, memory='64MiB')).read_all()",
    ],
)
def test_ctrl_c_stops_any_long_call(tmp_path, tree, call):
    code = f"""import plytree, pyarrow, os, signal, threading
tree = plytree.open({str(tree("--game russian --depth 12"))!r})
class Stuck(plytree.Game):
    def start(self): return plytree.State()
    def moves(self, state):
        while True: pass
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
{call}"""
    ended = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, timeout=60, capture_output=True
    )
    # A stream ends with its reader's own error.
    is_stream = "edges" in call
    assert ended.returncode == (1 if is_stream else -signal.SIGINT)
    assert (b"External error: KeyboardInterrupt" in ended.stderr) == is_stream


def test_a_notebook_shows_progress_and_a_board_and_interrupts(tmp_path):
    with run_kernel(cwd=str(tmp_path)) as client:
        shown = []

        def watch(message):
            shown.append(message["content"])
            if "level" in shown[-1].get("text", "") and "stop" not in shown:
                shown.append("stop")
                client.parent.interrupt_kernel()

        def run(cell):
            return client.execute_interactive(cell, output_hook=watch, timeout=60)["content"]

        assert run(f"import plytree; {ENDLESS}")["ename"] == "KeyboardInterrupt"
        assert run("plytree.open('t').node(5)")["status"] == "ok"
    assert any("image/svg+xml" in it["data"] for it in shown if "data" in it)


def test_other_threads_run_beside_a_job_and_find_it_busy(tmp_path):
    class Enough(Exception):
        pass

    is_running, has_looked, ended = threading.Event(), threading.Event(), []

    def watch(progress):
        assert progress["done"] <= progress["total"]
        is_running.set()
        if has_looked.is_set():
            raise Enough

    def job():
        try:
            plytree.generate("russian", depth=40, out=tmp_path, memory="128MiB", progress=watch)
        except Enough as enough:
            ended.append(enough)

    thread = threading.Thread(target=job)
    thread.start()
    try:
        assert is_running.wait(60)
        with pytest.raises(plytree.BusyError):
            plytree.generate("russian", depth=40, out=tmp_path)
    finally:
        has_looked.set()
        thread.join()
    assert ended


def test_a_script_shows_no_progress_unless_it_asks(capfd):
    plytree.Position("chess").best(time=0.8)
    assert capfd.readouterr().err == ""
    plytree.Position("chess").best(time=0.8, progress=True)
    assert "working" in capfd.readouterr().err
