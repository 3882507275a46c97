"""Times the answers of `plytree serve` on a tree, and checks those that 20 clients get at once."""

import json
import os
import random
import subprocess
import sys
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor

plytree = os.environ["PLYTREE"]
tree = sys.argv[1]
direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def ask(query):
    """The milliseconds that the server takes to describe a position, and its answer."""
    request = urllib.request.Request(
        url + "api/position", json.dumps(query).encode(), {"Content-Type": "application/json"}
    )
    began = time.perf_counter()
    view = json.load(direct.open(request))
    return 1e3 * (time.perf_counter() - began), view


def run(*args):
    return json.loads(subprocess.check_output([plytree, *args, "--json"]))


nodes = random.Random(1).sample(range(run("stats", tree)["nodes"]), 400)
expected = [run("query", tree, "--id", str(node)) for node in nodes]
queries = [{"moves": answer["line"]} for answer in expected]
with subprocess.Popen(
    [plytree, "serve", tree, "--port", "0", "--json"], stdout=subprocess.PIPE
) as server:
    try:
        url = json.loads(server.stdout.readline())["url"]
        alone = [ask(query) for query in queries[:200]]
        with ThreadPoolExecutor(20) as pool:
            crowded = list(pool.map(ask, queries[200:]))
    finally:
        server.kill()

for (_, view), answer in zip(alone + crowded, expected, strict=True):
    ids = [
        stored and stored["id"]
        for stored in [view["node"], *(move["node"] for move in view["moves"])]
    ]
    if ids != [answer["id"], *(move["id"] for move in answer["moves"])]:
        sys.exit(f"a wrong answer for node {answer['id']}")
print(
    json.dumps(
        {"alone": max(took for took, _ in alone), "crowded": max(took for took, _ in crowded)}
    )
)
