"""Flips a byte in the largest file of a tree, and times the repair."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

if __name__ == "__main__":
    table = max(Path(sys.argv[1]).glob("plytree.db/*.sst"), key=lambda path: path.stat().st_size)
    damaged = bytearray(table.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    table.write_bytes(damaged)
    began = time.perf_counter()
    command = [os.environ["PLYTREE"], "repair", *sys.argv[1:], "--json"]
    result = json.loads(subprocess.check_output(command))
    assert result["repaired"], "the damage was not found"
    print(json.dumps(result | {"seconds": time.perf_counter() - began}))
