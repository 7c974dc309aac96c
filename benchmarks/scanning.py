"""`scan` beside `check_many` for each streaming format, its memory, and Ray beside a local scan.

Give `formats`, `memory` or `ray`. Each needs a quiet machine, and `memory` 3 GB of disk.
"""

import csv
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from measuring import distinct_texts, exhaust, hatesieve, run, save, seconds, seconds_and_megabytes

from hatesieve import Detector

FORMATS = ("csv", "tsv", "jsonl", "parquet", "txt", "csv.gz")


def everyday(count: int) -> Iterator[str]:
    """Repeats lie over 5,000 rows apart, so no batch holds a text twice."""
    return islice(cycle(distinct_texts("goemotions")), count)


def written(path: Path, texts: Iterable[str]) -> Path:
    if path.suffix == ".parquet":
        import pyarrow
        from pyarrow import parquet

        texts = list(texts)
        parquet.write_table(pyarrow.table({"id": range(len(texts)), "text": texts}), path)
    elif path.suffix == ".gz":
        run(["gzip", "-1f", str(written(path.with_suffix(""), texts))])
    else:
        with path.open("w", newline="", encoding="utf-8") as file:
            if path.suffix == ".txt":
                file.writelines(f"{text}\n" for text in texts)
            elif path.suffix == ".jsonl":
                file.writelines(
                    json.dumps({"id": n, "text": text}) + "\n" for n, text in enumerate(texts)
                )
            else:
                writer = csv.writer(file, delimiter="," if path.suffix == ".csv" else "\t")
                writer.writerow(["id", "text"])
                writer.writerows(enumerate(texts))
    return path


def scan(source: Path, mode: str, output: str | None = None) -> list[str]:
    name = output or source.name.replace("in", "out", 1).replace(".txt", ".csv")
    return hatesieve("scan", source, "-o", source.with_name(name), "--mode", mode, "--force")


def formats(folder: Path) -> dict[str, Any]:
    """Rows a second. A one-row scan's time is taken off, as loading is from `check_many`."""
    results = {}
    for mode, count in (("default", 10_000), ("fast", 400_000)):
        detector, texts = Detector(mode=mode), list(everyday(count))
        exhaust(detector.check_many(texts[:500]))
        rates = {
            "rows": count,
            "check_many": round(
                count / seconds(lambda d=detector, t=texts: exhaust(d.check_many(t)))
            ),
        }
        for format in FORMATS:
            times = []
            for rows in (texts[:1], texts):
                command = scan(written(folder / f"in.{format}", rows), mode)
                times.append(seconds(lambda c=command: run(c)))
            rates[format] = round(count / (times[1] - times[0]))
        results[mode] = rates
    return results


def memory(folder: Path) -> dict[str, Any]:
    results = {}
    for mode, count in (
        ("default", 5_000),
        ("default", 50_000),
        ("fast", 1_000_000),
        ("fast", 10_000_000),
    ):
        elapsed, megabytes = seconds_and_megabytes(
            scan(written(folder / "in.csv", everyday(count)), mode)
        )
        results[f"{mode}, {count} rows"] = {
            "seconds": round(elapsed, 1),
            "peak MB of the largest process": megabytes,
        }
    return results


def _rate_once_running(command: list[str], output: Path) -> float:
    """Rows a second from the first finished part to the last, which leaves out Ray's start-up."""
    from pyarrow import parquet

    shutil.rmtree(output, ignore_errors=True)
    subprocess.run(command, check=True, capture_output=True)
    parts = sorted(output.glob("*.parquet"), key=lambda part: part.stat().st_mtime)
    # Parts end in pairs on two cores, so both ends of the span are the end of a pair.
    timed = parts[2 : len(parts) // 2 * 2]
    rows = sum(parquet.read_metadata(part).num_rows for part in timed)
    return rows / (timed[-1].stat().st_mtime - parts[1].stat().st_mtime)


def ray(folder: Path) -> dict[str, Any]:
    results = {}
    for mode, count in (("default", 40_000), ("fast", 1_536_000)):
        start_up = seconds(
            lambda m=mode: run(scan(written(folder / "in.csv", ["one row"]), m, "out.parquet"))
        )
        source = written(folder / "in.csv", everyday(count))
        local = count / (
            seconds(lambda s=source, m=mode: run(scan(s, m, "out.parquet"))) - start_up
        )
        started = time.perf_counter()
        on_ray = _rate_once_running([*scan(source, mode, "parts"), "--ray"], folder / "parts")
        whole = round(time.perf_counter() - started, 1)
        results[mode] = {
            "rows": count,
            "local": round(local),
            "ray": round(on_ray),
            "ray, seconds in all": whole,
        }
    return results


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        part = {"formats": formats, "memory": memory, "ray": ray}[sys.argv[1]]
        save(f"scanning_{sys.argv[1]}", part(Path(scratch)))
