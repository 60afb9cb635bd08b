"""Runs the command line, and watches its memory. Linux only."""

import json
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PROGRAM = Path(__file__).parents[1] / "build/native/bin/nucleate"


@dataclass(frozen=True)
class Run:
    summary: dict[str, Any]
    seconds: float
    peak_bytes: int
    own_bytes: int
    """The most that was seen, without mapped files."""


def command_for(*arguments: Any, ranks: int = 1, **options: Any) -> list[str]:
    launcher = ["mpirun", "--allow-run-as-root", "-n", ranks] if ranks > 1 else []
    named = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    return list(map(str, [*launcher, PROGRAM, *arguments, *named, "--json"]))


def run_nucleate(*arguments: Any, **options: Any) -> Run:
    began = time.perf_counter()
    most = {"VmHWM:": 0, "RssAnon:": 0}
    with subprocess.Popen(command_for(*arguments, **options), stdout=subprocess.PIPE) as process:
        while True:
            with suppress(subprocess.TimeoutExpired):
                output = process.communicate(timeout=0.02)[0]
                if process.returncode:
                    raise subprocess.CalledProcessError(process.returncode, process.args)
                return Run(json.loads(output), time.perf_counter() - began, *most.values())
            words = Path(f"/proc/{process.pid}/status").read_text().split()
            for field in most.keys() & words:
                most[field] = max(most[field], 1024 * int(words[words.index(field) + 1]))
