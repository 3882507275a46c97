"""Times `query --file` on seeded games, and on a file of ten times as many."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

PLYTREE = os.environ["PLYTREE"]
GAMES = 200
SMALL_BYTES = 12_000_000


def plytree(args):
    return json.loads(subprocess.check_output([PLYTREE, *args.split(), "--json"]))


def query(tree, games, copies):
    """The seconds and the peak MiB for a file of so many `copies` of `games`."""
    path = Path("games.txt")
    with path.open("w") as file:
        file.writelines([games] * copies)
    began = time.perf_counter()
    command = [PLYTREE, "query", tree, "--file", path, "--json"]
    job = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(job.pid, 0)
    seconds = time.perf_counter() - began
    path.unlink()
    assert status == 0
    return seconds, usage.ru_maxrss / 1024


if __name__ == "__main__":
    game = sys.argv[1]
    plytree(f"generate --game {game} --depth 4 --out {game}")
    play = f"play --game {game} --first random --second random --seed"
    played = [plytree(f"{play} {seed}") for seed in range(GAMES)]
    games = "".join(result["pdn"] + "\n" for result in played)
    copies = SMALL_BYTES // len(games)
    _, small_mib = query(game, games, copies)
    seconds, large_mib = query(game, games, 10 * copies)
    plies = 10 * copies * sum(len(result["moves"]) for result in played)
    print(json.dumps({"rate": plies / seconds, "small_mib": small_mib, "large_mib": large_mib}))
