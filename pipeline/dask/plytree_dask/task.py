"""What runs on a worker. It is sent there whole, so workers need not have this package."""

import os
import socket
import subprocess

BAD_INPUT, STOPPED = 2, 3


def run(task: str, program: str, command: list[str]) -> tuple[int, str]:
    """Runs a task, and returns its status and its error. What a retry might mend is raised."""
    program, here = os.environ.get("PLYTREE", program), f"on {socket.gethostname()}"
    arguments = [program, *command, "--parent", str(os.getpid()), task]
    try:
        ended = subprocess.run(
            arguments, stdin=subprocess.DEVNULL, capture_output=True, errors="replace"
        )
    except OSError as error:
        return BAD_INPUT, f"{here}: cannot run {program}: {error.strerror}; PLYTREE names it there"
    message = ended.stderr.strip().removeprefix("plytree: ") or f"status {ended.returncode}"
    if ended.returncode not in (0, BAD_INPUT, STOPPED):
        raise RuntimeError(f"{here}: {message}")
    return ended.returncode, f"{here}: {message}"
