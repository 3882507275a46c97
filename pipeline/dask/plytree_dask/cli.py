"""The command `plytree-dask`."""

import argparse
import contextlib
import logging
import os
import shlex
import shutil
import signal
import subprocess
import sys
from types import FrameType

from distributed import Client, LocalCluster

from .job import FAILED, STOPPED, Failure, Job
from .task import installed_program


def parse() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(
        prog="plytree-dask",
        usage="%(prog)s JOB.toml (--scheduler ADDRESS | --local N) [flags of plytree generate]",
        description="Generates a plytree job's tree on a Dask cluster that shares its folder.",
        allow_abbrev=False,
    )
    cluster = parser.add_mutually_exclusive_group(required=True)
    cluster.add_argument("--scheduler", metavar="ADDRESS", help="a running Dask scheduler")
    cluster.add_argument("--local", metavar="N", type=int, help="start N workers on this machine")
    parser.add_argument(
        "--plytree",
        metavar="PROGRAM",
        default=os.environ.get("PLYTREE") or shutil.which("plytree") or installed_program(),
        help="the program, here and on the workers",
    )
    parser.add_argument(
        "--workers",
        metavar="N",
        type=int,
        default=1,
        help="cut levels up for at least N worker threads, though fewer have come yet",
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    options, flags = parser.parse_known_args()
    if options.local is not None and not 1 <= options.local <= 1024:
        parser.error("--local is 1 to 1024")
    if not 1 <= options.workers <= 100_000:
        parser.error("--workers is 1 to 100000")
    if options.local and not any(flag.startswith("--threads") for flag in flags):
        flags = ["--threads", str(options.local), *flags]
    if not (program := shutil.which(options.plytree)):
        parser.error(f"cannot find {options.plytree}; put it on the PATH, or give --plytree")
    options.plytree = os.path.abspath(program)
    return options, flags


def connect(options: argparse.Namespace, stack: contextlib.ExitStack) -> Client:
    try:
        cluster = options.scheduler or stack.enter_context(
            LocalCluster(
                n_workers=options.local,
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address=None,
                silence_logs=logging.CRITICAL,
            )
        )
        client: Client = stack.enter_context(Client(cluster))
    except (OSError, ValueError) as error:
        raise Failure(FAILED, f"cannot reach the scheduler: {error}") from error
    return client


def stop(number: int, _frame: FrameType | None) -> None:
    raise Failure(STOPPED, f"stopped: received {signal.Signals(number).name}")


def main() -> int:
    options, flags = parse()
    try:
        with contextlib.ExitStack() as stack:
            # Local workers inherit this, so a terminal's Ctrl-C leaves it to us to end them.
            signal.signal(signal.SIGINT, signal.SIG_IGN if options.local else stop)
            for number in (signal.SIGTERM, signal.SIGUSR1, signal.SIGHUP):
                if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                    signal.signal(number, stop)
            client = connect(options, stack)
            signal.signal(signal.SIGINT, stop)
            out = Job(client, options.plytree, options.workers).run(flags)
    except Failure as failure:
        print(f"plytree-dask: {failure}", file=sys.stderr)
        if failure.status == STOPPED:
            print(f"To go on: {shlex.join(sys.argv)}", file=sys.stderr)
        return failure.status
    return subprocess.call([options.plytree, "stats", out, *["--json"] * options.json])
