"""Hands the tasks that plytree plans to Dask, one phase at a time."""

import json
import queue
import subprocess
import sys
import time
from dataclasses import dataclass, field

import cloudpickle  # type: ignore[import-untyped]
from distributed import Client, Future

from . import task

FAILED, STOPPED = 1, 3
RETRIES = 2
LOST = "scheduler-connection-lost"
REPORT_SECONDS = 30.0


class Failure(BaseException):
    """Ends the job. A signal raises it anywhere, so no library may take it for its own error."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


@dataclass
class Plan:
    """A line of `plytree level plan`."""

    next: str
    out: str
    depth: int = 0
    phase: str = ""
    command: list[str] = field(default_factory=list)
    tasks: list[str] = field(default_factory=list)
    seconds_left: float | None = None


class Job:
    def __init__(self, client: Client, program: str, expected: int) -> None:
        self.client, self.program, self.expected = client, program, expected
        self.began = time.monotonic()
        cloudpickle.register_pickle_by_value(task)

    def run(self, flags: list[str]) -> str:
        """Makes the tree that `flags` describe, and returns its folder."""
        try:
            return self.follow_plans(flags)
        except Exception as error:
            # Any call to the scheduler may be the one that finds it gone.
            cause = str(error).partition("\n")[0]
            is_cut_off = isinstance(error.__cause__ or error, OSError)
            if is_cut_off or self.client.status != "running" or LOST in cause:
                raise Failure(STOPPED, "stopped: the scheduler was lost") from error
            raise Failure(FAILED, cause) from error

    def follow_plans(self, flags: list[str]) -> str:
        command = [
            self.program,
            "level",
            "plan",
            "--follow",
            "--workers",
            str(self.workers()),
            *flags,
        ]
        # It holds the tree's lock until its input ends, as it does if this process is killed.
        with subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            process_group=0,
        ) as planner:
            assert planner.stdin and planner.stdout and planner.stderr
            for line in planner.stdout:
                plan = Plan(**json.loads(line))
                if plan.next == "done":
                    return plan.out
                self.run_phase(plan)
                print(self.workers(), file=planner.stdin, flush=True)
            message = planner.stderr.read().strip().removeprefix("plytree: ")
        raise Failure(max(planner.returncode, FAILED), message or "the planner was killed")

    def run_phase(self, plan: Plan) -> None:
        """Returns when the tasks are done, or the job's time is."""
        end = time.monotonic() + (float("inf") if plan.seconds_left is None else plan.seconds_left)
        futures = self.client.map(
            task.run,
            plan.tasks,
            program=self.program,
            command=plan.command,
            pure=False,
            retries=RETRIES,
        )
        done: queue.SimpleQueue[Future[tuple[int, str]]] = queue.SimpleQueue()
        for future in futures:
            future.add_done_callback(done.put)
        left, reported = len(futures), float("-inf")
        try:
            while left and (now := time.monotonic()) < end:
                if now - reported >= REPORT_SECONDS:
                    self.report(plan, f"{len(futures) - left} of {len(futures)} tasks done")
                    reported = now
                try:
                    status, message = done.get(timeout=min(end - now, 1.0)).result()
                except queue.Empty:
                    continue
                if status:
                    raise Failure(status, message)
                left -= 1
        except Exception as error:
            raise RuntimeError(f"a task of level {plan.depth} failed: {error}") from error
        finally:
            for future in futures:
                future.release()

    def workers(self) -> int:
        """How many tasks can run at once. While there is no worker, tasks wait for one."""
        return max(self.expected, sum(self.client.nthreads().values()))

    def report(self, plan: Plan, text: str) -> None:
        seconds, threads = int(time.monotonic() - self.began), sum(self.client.nthreads().values())
        clock = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
        line = f"[{clock}] level {plan.depth} {plan.phase}: {text}, {threads} worker threads"
        print(line, file=sys.stderr, flush=True)
