"""plytree-dask, with a real scheduler and worker processes on loopback."""

import contextlib
import json
import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from conftest import PLYTREE, plytree

BIN = Path(sys.executable).parent
LOOPBACK = "--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0"


def wait_for(find):
    began = time.monotonic()
    while not (found := find()):
        assert time.monotonic() - began < 120
        time.sleep(0.002)
    return found


class Cluster(contextlib.ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder, card = folder, folder / "scheduler.json"
        card.unlink(missing_ok=True)
        self.scheduler = self.start(
            "dask",
            *f"scheduler {LOOPBACK} --port 0 --scheduler-file".split(),
            card,
        )
        self.address = json.loads(
            wait_for(lambda: card.exists() and card.read_text().endswith("}") and card.read_text())
        )["address"]

    def start(self, program, *args, **options):
        options = {"stderr": subprocess.DEVNULL} | options
        process = self.enter_context(
            subprocess.Popen([BIN / program, *args], cwd=self.folder, text=True, **options)
        )
        self.callback(process.kill)
        return process

    def worker(self, **env):
        flags = f"{LOOPBACK} --nthreads 1 --no-nanny"
        return self.start("dask", "worker", self.address, *flags.split(), env=os.environ | env)

    def job(self, flags):
        (self.folder / "job.toml").write_text('game = "russian"\nout = "tree"\n')
        args = f"job.toml --scheduler {self.address} --plytree {PLYTREE} --json {flags}"
        return self.start(
            "plytree-dask", *shlex.split(args), stdout=subprocess.PIPE, stderr=subprocess.PIPE
        )

    def check(self, job, local):
        output, errors = job.communicate(timeout=120)
        assert job.returncode == 0, errors
        assert json.loads(output)["nodes"] == plytree(f"stats {local}")["nodes"]
        assert digest(self.folder / "tree") == digest(local)


@pytest.fixture
def cluster(tmp_path):
    with Cluster(tmp_path) as cluster:
        yield cluster


def digest(tree):
    return plytree(f"verify {tree}")["digest"]


def await_level(job, depth):
    assert any(f"level {depth} " in line for line in job.stderr)


def frozen_task(worker):
    """Stops a task of `worker` in mid-run."""

    def freeze():
        for child in psutil.Process(worker.pid).children():
            with contextlib.suppress(psutil.Error):
                if any(file.path.endswith(".tmp") for file in child.open_files()):
                    child.suspend()
                    if (
                        wait_for(lambda child=child: child.status() in ("stopped", "zombie"))
                        and child.status() == "stopped"
                    ):
                        return child

    return wait_for(freeze)


@pytest.mark.parametrize(
    "flags", ["--depth 9", "--depth 9 --dedup level --scratch runs", "--depth 20 --width 300"]
)
def test_the_digest_equals_a_local_runs(cluster, tree, flags):
    cluster.worker(), cluster.worker()
    cluster.check(
        cluster.job(flags), tree(f"--game russian {flags}".replace(" --scratch runs", ""))
    )


def test_workers_die_and_join_and_the_coordinator_is_killed(cluster, tree):
    first, job = cluster.worker(), cluster.job("--depth 12")
    await_level(job, 10)
    task = frozen_task(first)
    rival = cluster.job("--depth 12")
    assert "another job is writing" in rival.communicate(timeout=120)[1] and rival.returncode == 4
    first.kill()
    wait_for(lambda: not task.is_running() or task.status() == "zombie")

    late = cluster.worker()
    await_level(job, 12)
    task = frozen_task(late)
    job.kill()
    wait_for(lambda: plytree(f"stats {cluster.folder / 'tree'}")["status"] == "stopped")

    # The frozen task wakes only once a new cluster has finished its level.
    with Cluster(cluster.folder) as second:
        second.worker()
        second.check(second.job("--depth 12"), tree("--game russian --depth 12"))
    task.resume()
    wait_for(lambda: not task.is_running())
    assert digest(cluster.folder / "tree") == digest(tree("--game russian --depth 12"))


def test_a_signal_or_a_budget_stops_it_and_one_machine_goes_on(cluster, tree):
    cluster.worker()
    job = cluster.job("--depth 30")
    await_level(job, 6)
    job.send_signal(signal.SIGTERM)
    assert (
        "stopped: received SIGTERM\nTo go on" in job.communicate(timeout=120)[1]
        and job.returncode == 3
    )
    job = cluster.job("--depth 30 --max-nodes 200k")
    assert "node budget" in job.communicate(timeout=120)[1] and job.returncode == 3
    plytree("generate job.toml --depth 9", cluster.folder)
    assert digest(cluster.folder / "tree") == digest(tree("--game russian --depth 9"))


def test_a_worker_without_the_program_is_named(cluster):
    cluster.worker(PLYTREE="/absent/plytree")
    job = cluster.job("--depth 2")
    assert "cannot run /absent/plytree" in job.communicate(timeout=120)[1] and job.returncode == 2


def test_it_starts_a_cluster_of_its_own(tmp_path, tree):
    flags = f"--game russian --depth 5 --out {tmp_path} --local 2 --plytree {PLYTREE}"
    subprocess.run([BIN / "plytree-dask", *flags.split()], check=True)
    assert digest(tmp_path) == digest(tree("--game russian --depth 5"))


def test_ctrl_c_ends_a_local_cluster_quietly(cluster):
    flags = f"--game russian --depth 30 --out tree --local 2 --plytree {PLYTREE}"
    job = cluster.start("plytree-dask", *flags.split(), stderr=subprocess.PIPE, process_group=0)
    await_level(job, 6)
    os.killpg(job.pid, signal.SIGINT)
    errors = job.communicate()[1]
    assert job.returncode == 3 and "received SIGINT" in errors and "Traceback" not in errors


def test_a_lost_scheduler_stops_the_job(cluster):
    job = cluster.job("--depth 3")
    await_level(job, 1)
    cluster.scheduler.kill()
    assert "the scheduler was lost\nTo go on" in job.communicate()[1] and job.returncode == 3


def test_a_scheduler_that_is_lost_between_phases_stops_the_job(cluster):
    # The planner waits at its start, so the scheduler is gone before the first task is sent.
    slow = cluster.folder / "slow"
    slow.write_text(f'#!/bin/sh\ntouch planning; sleep 1; exec {PLYTREE} "$@"\n')
    slow.chmod(0o755)
    job = cluster.job(f"--depth 3 --plytree {slow}")
    wait_for((cluster.folder / "planning").exists)
    cluster.scheduler.kill()
    errors = job.communicate(timeout=120)[1]
    assert "the scheduler was lost\nTo go on" in errors and "Traceback" not in errors
    assert job.returncode == 3
