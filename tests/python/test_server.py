"""The JSON API of `plytree serve`, and its guards."""

import contextlib
import json
import resource
import socket
import time
import urllib.error
import urllib.parse
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import plytree, server

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def ask(url, query=None, **headers):
    body = None if query is None else json.dumps(query).encode()
    request = urllib.request.Request(url, body, {"Content-Type": "application/json"} | headers)
    try:
        with DIRECT.open(request) as response:
            return response.status, json.load(response)
    except urllib.error.HTTPError as error:
        return error.code, json.load(error)


@pytest.fixture(scope="module")
def api(tree):
    with server(
        tree("global"), "--searches", "1", "--max-time", "1s", "--allow-host", "board.test"
    ) as url:
        yield url + "api/"


def test_twenty_clients_get_what_query_gives_and_change_nothing(tree, api):
    def files():
        return {path: path.stat().st_mtime_ns for path in tree("global").rglob("*")}

    before, ids = files(), range(0, 400_000, 5000)
    with ThreadPoolExecutor(20) as pool:
        views = list(pool.map(lambda node: ask(api + "position", {"id": node})[1], ids))
    for node, view in zip(ids, views, strict=True):
        answer = plytree(f"query {tree('global')} --id {node}")
        assert (view["position"], view["node"]["parent"]) == (answer["position"], answer["parent"])
        assert [ply["move"] for ply in view["line"]] == answer["line"]
        assert [move["node"] and move["node"]["id"] for move in view["moves"]] == [
            move["id"] for move in answer["moves"]
        ]
    assert files() == before


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:1", 200),
        ("[::1]", 200),
        ("Board.test", 200),
        ("other.test", 403),
        ("localhost.other.test", 403),
        ("192.0.2.1", 403),
    ],
)
def test_the_host_is_checked(api, host, status):
    assert ask(api + "info", Host=host)[0] == status


@pytest.mark.parametrize(
    ("route", "query", "status", "words"),
    [
        ("position", {"position": "W:Wa2"}, 400, "light square"),
        ("position", {"moves": ["c3-d4", "c3-d4"]}, 400, "ply 2"),
        ("position", {"id": 2**40}, 400, "no node"),
        ("position", {"ply": 1}, 400, "0 plies"),
        ("position", {"fen": ""}, 422, "unknown field"),
        ("pdn", {"text": " " * 2**20}, 413, "limit"),
        ("puzzle", {"mate": 9, "seed": 1}, 400, "1 to 5"),
        ("other", {}, 404, "no such page"),
    ],
)
def test_bad_requests_are_refused_with_the_cause(api, route, query, status, words):
    code, answer = ask(api + route, query)
    assert code == status and words in answer["error"]


def test_searches_are_bounded_in_time_and_number(api):
    began = time.monotonic()
    with ThreadPoolExecutor(3) as pool:
        answers = list(
            pool.map(lambda _: ask(api + "best", {"game": "go", "milliseconds": 10**9}), range(3))
        )
    assert {status for status, _ in answers} == {200, 429}
    # Far above the limit and far below what was asked for, so no machine is too slow.
    assert time.monotonic() - began < 60


def test_half_sent_requests_keep_nobody_out_and_are_closed(api):
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    head = b"POST /api/position HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    halves = [b"", head, head + b"Content-Length: 9\r\n\r\n{"]
    with contextlib.ExitStack() as stack:
        address = ("127.0.0.1", urllib.parse.urlsplit(api).port)
        clients = []
        for number in range(1100):
            clients.append(stack.enter_context(socket.create_connection(address, 60)))
            clients[-1].sendall(halves[number % 3])
        assert ask(api + "info")[0] == 200
        answers = [client.makefile("rb").read() for client in clients]
    assert all(b" 408 " in answer for answer in answers[2::3])
