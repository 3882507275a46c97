"""Times a job on two one-thread Dask workers that are already running."""

import json
import os
import resource
import subprocess
import sys
import time
from pathlib import Path

import psutil
from distributed import LocalCluster


def children_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def worker_seconds(cluster):
    return sum(
        sum(psutil.Process(worker.pid).cpu_times()[:4]) for worker in cluster.workers.values()
    )


def worker_bytes(cluster):
    """What the workers and their finished tasks have read and written."""
    counters = [psutil.Process(worker.pid).io_counters() for worker in cluster.workers.values()]
    return sum(counter.read_chars + counter.write_chars for counter in counters)


if __name__ == "__main__":
    program = Path(sys.executable).with_name("plytree-dask")
    subprocess.run([program, "--help"], check=True, stdout=subprocess.DEVNULL)
    start_up = children_seconds()
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        bytes_before = worker_bytes(cluster)
        coordinator_before = children_seconds()
        workers_before = worker_seconds(cluster)
        began = time.perf_counter()
        flags = [
            "--scheduler",
            cluster.scheduler_address,
            "--plytree",
            os.environ["PLYTREE"],
            "--json",
        ]
        result = json.loads(subprocess.check_output([program, *sys.argv[1:], *flags]))
        result["seconds"] = time.perf_counter() - began
        result["coordinator"] = children_seconds() - coordinator_before
        result["start_up"] = start_up
        result["workers"] = worker_seconds(cluster) - workers_before
        result["traffic"] = worker_bytes(cluster) - bytes_before
    print(json.dumps(result))
