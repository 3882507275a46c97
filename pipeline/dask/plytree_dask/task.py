"""What runs on a worker. It is sent there whole, so workers need not have this package."""

import os
import socket
import subprocess
import sysconfig

BAD_INPUT, STOPPED = 2, 3


def installed_program() -> str:
    """Where the wheel of plytree puts its command, if this Python has that."""
    return os.path.join(sysconfig.get_path("scripts"), "plytree")


def run(task: str, program: str, command: list[str]) -> tuple[int, str]:
    """Runs a task, and returns its status and its error. What a retry might mend is raised."""
    if not os.path.exists(program) and os.path.exists(installed_program()):
        program = installed_program()
    program = os.environ.get("PLYTREE", program)
    here = f"on {socket.gethostname()}"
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
