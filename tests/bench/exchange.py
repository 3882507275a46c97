"""Counts the opens, files and bytes of the level after a tree's last, planned for many workers."""

import json
import os
import resource
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PLYTREE = os.environ["PLYTREE"]


def plytree(*args, **options):
    return subprocess.run([PLYTREE, *args], check=True, stdout=subprocess.PIPE, **options).stdout


if __name__ == "__main__":
    base, workers = sys.argv[1:]
    tree, log, library = (Path(name).absolute() for name in ["exchange", "opens.log", "opens.so"])
    source = Path(__file__).with_name("opens.c")
    flags = ["-shared", "-fPIC", "-Wall", "-Wextra", "-Werror"]
    subprocess.run(["cc", *flags, "-o", library, source, "-ldl"], check=True)
    shutil.copytree(base, tree)
    log.write_text("")
    counting = os.environ | {"LD_PRELOAD": library, "OPENS_LOG": log, "OPENS_UNDER": tree}
    depth = len(json.loads(plytree("stats", tree, "--json"))["levels"])
    job = ["--game", "russian", "--depth", str(depth), "--out", tree, "--workers", workers]

    while (plan := json.loads(plytree("level", "plan", *job, env=counting)))["next"] == "run":
        commands = [[*plan["command"], task] for task in plan["tasks"]]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(lambda command: plytree(*command, env=counting), commands))
    files = len(list((tree / "plytree.work").iterdir()))
    plytree("level", "commit", *job, env=counting)

    result = json.loads(plytree("stats", tree, "--json"))
    counts = [[int(number) for number in line.split()] for line in log.read_text().splitlines()]
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    result["processes"] = len(counts)
    result["opens"], result["traffic"] = (sum(column) for column in zip(*counts, strict=True))
    result["files"] = files
    result["processor"] = usage.ru_utime + usage.ru_stime
    shutil.rmtree(tree)
    print(json.dumps(result))
