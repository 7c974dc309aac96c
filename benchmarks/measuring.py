"""What the benchmarks share: texts, timers, and how results are saved."""

import json
import os
import platform
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from hatesieve.corpora import corpus
from hatesieve.detector import allowed_cores

RESULTS = Path(__file__).with_name("results")
# Runs a command, then prints the peak memory of its largest process.
_PEAK = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def distinct_texts(name: str, split: Any = "test") -> list[str]:
    return list(dict.fromkeys(row.text for row in corpus(name).read(split)))


def seconds(job: Callable[[], object], *, repeats: int = 1) -> float:
    """The fastest of the repeats."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        job()
        times.append(time.perf_counter() - started)
    return min(times)


def exhaust(results: Any) -> None:
    for _ in results:
        pass


def hatesieve(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "hatesieve", *map(str, arguments)]


def run(command: Sequence[str]) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def seconds_and_megabytes(command: Sequence[str]) -> tuple[float, int]:
    """Wall time, and the peak memory of the largest process. Linux only."""
    started = time.perf_counter()
    kilobytes = int(run([sys.executable, "-S", "-c", _PEAK, *command]).split()[-1])
    return time.perf_counter() - started, round(kilobytes / 1024)


def _processor() -> str:
    if not os.path.exists("/proc/cpuinfo"):
        return platform.processor()
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    fields = dict(map(str.strip, line.split(":", 1)) for line in lines if ":" in line)
    flags = fields.get("flags", "").split()
    sought = ("avx2", "avx512f", "avx512_vnni", "avx_vnni", "avx512_bf16")
    vectors = [name for name in sought if name in flags]
    return f"{fields.get('model name', platform.machine())} ({', '.join(vectors)})"


def save(name: str, results: dict[str, Any]) -> None:
    machine = {
        "processor": _processor(),
        "cores": allowed_cores(),
        "python": platform.python_version(),
    }
    content = json.dumps({"machine": machine, **results}, indent=1, ensure_ascii=False)
    RESULTS.mkdir(exist_ok=True)
    (RESULTS / f"{name}.json").write_text(content + "\n", "utf-8")
    print(content)
