"""Scans on real Ray clusters that listen on loopback."""

import json
import os
import secrets
import subprocess
import sys
import time
from contextlib import suppress

import pytest
from conftest import HATE, KIND, command, run, write_csv

from hatesieve.scanning import scan_file
from hatesieve.scanning.ray_session import quiet_home

pytest.importorskip("ray")
psutil = pytest.importorskip("psutil")
parquet = pytest.importorskip("pyarrow.parquet")

PATIENCE = 240
TWO_NODES = """
import sys
from ray.cluster_utils import Cluster
size = {"num_cpus": 1, "object_store_memory": 300_000_000}
cluster = Cluster(initialize_head=True, head_node_args=size | {"include_dashboard": False})
cluster.add_node(**size)
print(cluster.address, flush=True)
sys.stdin.read()
cluster.shutdown()
"""


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


@pytest.fixture
def two_nodes():
    """The environment in which to reach them, and their processes."""
    with quiet_home() as home:
        environment = (
            os.environ
            | home
            | {
                "RAY_USAGE_STATS_ENABLED": "0",
                "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
                "RAY_AUTH_MODE": "token",
                "RAY_AUTH_TOKEN": secrets.token_hex(),
            }
        )
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(
            [sys.executable, "-c", TWO_NODES], env=environment, **pipes
        ) as cluster:
            address = next(line for line in cluster.stdout if line.startswith("127.0.0.1:")).strip()
            yield environment | {"RAY_ADDRESS": address}, psutil.Process(cluster.pid)


def scoring_workers(cluster):
    workers = []
    for process in cluster.children(recursive=True):
        with suppress(psutil.Error):
            workers += [process] * ("_Scorer" in " ".join(process.cmdline()))
    return workers


def test_every_row_comes_out_once_although_a_worker_is_killed(two_nodes, tmp_path, fast):
    environment, cluster = two_nodes
    (tmp_path / "in").mkdir()
    for name, rows in (("a.csv", range(500_000)), ("b.csv", range(500_000, 500_100))):
        texts = ([n, f"{HATE if n % 100 == 0 else KIND} {n}"] for n in rows)
        write_csv(tmp_path / "in" / name, [["id", "text"], *texts])
    output = tmp_path / "out"
    arguments = [
        "scan",
        (tmp_path / "in").as_uri(),
        "-o",
        output.as_uri(),
        "--ray",
        "--mode",
        "fast",
    ]
    with subprocess.Popen(
        command(*arguments), env=environment, stderr=subprocess.PIPE, text=True
    ) as scan:
        wait_until(lambda: list(output.glob("_hatesieve/a*/*.part")) or scan.poll() is not None)
        workers = scoring_workers(cluster)
        assert len({worker.ppid() for worker in workers}) == 2
        for worker in workers:
            worker.kill()
        assert not (output / "_SUCCESS").exists()
        assert "Scanned 500,100 rows" in scan.communicate(timeout=PATIENCE)[1]
    assert scan.returncode == 0
    assert sorted(map(int, parquet.read_table(output)["id"].to_pylist())) == list(range(500_100))
    scan_file(tmp_path / "in" / "b.csv", tmp_path / "local.parquet", fast)
    assert parquet.read_table(next(output.glob("b.csv-*"))) == parquet.read_table(
        tmp_path / "local.parquet"
    )

    finished = {path: path.stat().st_mtime_ns for path in output.glob("*.parquet")}
    (tmp_path / "in" / "c.jsonl").write_text(json.dumps({"id": "x", "text": HATE}))
    again = run(*arguments, env=environment, timeout=PATIENCE)
    assert "500,101 rows (500,100 from an earlier run)" in again.stderr
    assert {path: path.stat().st_mtime_ns for path in finished} == finished
    assert "--force" in run(*arguments, "--threshold", "hate=0.9", env=environment).stderr


def test_without_an_address_a_local_cluster_starts_and_a_bad_input_stops_no_other(
    tmp_path, default
):
    (tmp_path / "in").mkdir()
    write_csv(tmp_path / "in" / "good.csv", [["text"], [HATE], [KIND]])
    (tmp_path / "in" / "bad.json").write_text("[")
    environment = {name: value for name, value in os.environ.items() if name != "RAY_ADDRESS"}
    done = run("scan", "in", "-o", "out", "--ray", cwd=tmp_path, env=environment, timeout=PATIENCE)
    assert (done.returncode, "bad.json is not valid JSON" in done.stderr) == (2, True)
    expected = [result.scores["hate"] for result in default.check_many([HATE, KIND])]
    assert parquet.read_table(tmp_path / "out")["hate"].to_pylist() == expected
    assert not (tmp_path / "out" / "_SUCCESS").exists()
