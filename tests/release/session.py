"""Puts the cases of cases.toml to a `plytree` program, and returns what it gives for each."""

import contextlib
import hashlib
import json
import os
import shlex
import subprocess
import urllib.error
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import help_text
import pins
import pyarrow.dataset

Case = dict[str, Any]

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
TIMEOUT_SECONDS = 300


class Session:
    """The cases run in order in one folder, where each finds what the earlier ones wrote."""

    def __init__(self, program: Path, release: Path, folder: Path) -> None:
        self.program = program.resolve()
        self.folder = folder.resolve()
        source = release / "domineering.c"
        plug_in = folder / "libdomineering.so"
        subprocess.run(["cc", "-shared", "-fPIC", "-I", release, source, "-o", plug_in], check=True)

    def observe(self, case: Case) -> Any:
        for name, text in case.get("files", {}).items():
            (self.folder / name).write_text(text)
        kinds = {
            "help": self.help,
            "run": self.run,
            "schedule": self.schedule,
            "serve": self.serve,
            "table": self.table,
            "file": self.file,
        }
        [observe] = [kinds[key] for key in case if key in kinds]
        # As JSON with relative paths, so that it is just what a recording would hold.
        text = json.dumps(observe(case)).replace(str(self.folder), ".")
        return pins.mask(json.loads(text), case.get("vary", []))

    def help(self, case: Case) -> Any:
        return help_text.parse(self.execute([*case["help"].split(), "--help"]).stdout)

    def run(self, case: Case) -> Any:
        with self.started(case["beside"]) if "beside" in case else contextlib.nullcontext():
            done = self.execute(shlex.split(case["run"]), case.get("stdin", ""))
        gave: dict[str, Any] = {"status": done.returncode}
        match case.get("prints", "json" if "--json" in case["run"] else None):
            case "json":
                gave["json"] = [json.loads(line) for line in done.stdout.splitlines()]
            case "text":
                gave["text"] = done.stdout
        return gave

    def schedule(self, case: Case) -> Any:
        """Drives a job as a scheduler does. Returns the first plan of each kind."""
        job = shlex.split(case["schedule"])
        plans: dict[str, Any] = {}
        while "done" not in plans:
            plan = json.loads(self.succeed(["level", "plan", *job]))
            plans.setdefault(plan["next"], plan)
            if plan["next"] == "run":
                for task in plan["tasks"]:
                    self.succeed([*plan["command"], task, "--parent", str(os.getpid())])
            elif plan["next"] == "commit":
                self.succeed(["level", "commit", *job])
        return plans

    def serve(self, case: Case) -> Any:
        with self.started(f"serve {case['serve']} --host 127.0.0.1 --port 0 --json") as greeting:
            url = json.loads(greeting)["url"]
            return {"answers": [ask(url, request) for request in case["requests"]]}

    def table(self, case: Case) -> Any:
        path = self.folder / case["table"]
        table = pyarrow.dataset.dataset(path, format=path.suffix[1:]).to_table()
        columns = [
            {
                "name": column.name,
                "type": str(column.type),
                "nullable": column.nullable,
                "digest": digest(table[column.name].to_pylist()),
            }
            for column in table.schema
        ]
        metadata = {key.decode(): text.decode() for key, text in table.schema.metadata.items()}
        return {"rows": table.num_rows, "metadata": metadata, "columns": columns}

    def file(self, case: Case) -> Any:
        return {"text": (self.folder / case["file"]).read_text()}

    def execute(self, args: list[str], stdin: str = "") -> subprocess.CompletedProcess[str]:
        """Its messages go to our own standard error, where a failed test shows them."""
        return subprocess.run(
            [self.program, *args],
            cwd=self.folder,
            input=stdin,
            stdout=subprocess.PIPE,
            text=True,
            timeout=TIMEOUT_SECONDS,
        )

    def succeed(self, args: list[str]) -> str:
        done = self.execute(args)
        done.check_returncode()
        return done.stdout

    @contextlib.contextmanager
    def started(self, args: str) -> Iterator[bytes]:
        """Keeps a command running, from when it has printed its first line, which is yielded."""
        command = [str(self.program), *shlex.split(args)]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, cwd=self.folder, stdin=pipe, stdout=pipe) as process:
            try:
                assert process.stdout
                yield process.stdout.readline()
            finally:
                process.kill()


def ask(url: str, request: Case) -> Any:
    """The answer to a GET, or with a `body` to a POST."""
    body = json.dumps(request["body"]).encode() if "body" in request else None
    headers = {"Content-Type": "application/json"} | request.get("headers", {})
    sent = urllib.request.Request(url + request["route"], body, headers)
    try:
        response = DIRECT.open(sent, timeout=TIMEOUT_SECONDS)
    except urllib.error.HTTPError as refusal:
        response = refusal
    with response:
        answer = {"status": response.status, "type": response.headers.get_content_type()}
        if answer["type"] == "application/json":
            answer["json"] = json.load(response)
    return answer


def digest(values: list[Any]) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:16]
