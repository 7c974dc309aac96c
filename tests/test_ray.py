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
        wait_until(lambda: len(scoring_workers(cluster)) == 2 or scan.poll() is not None)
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


@pytest.fixture
def bucket(monkeypatch):
    """An S3 emulator on loopback: its file system, and the address of a path in it."""
    moto = pytest.importorskip("moto.server")
    from pyarrow import fs

    # With these set, the AWS library asks no metadata service for credentials or a region.
    for name in ("ACCESS_KEY_ID", "SECRET_ACCESS_KEY"):
        monkeypatch.setenv(f"AWS_{name}", "testing")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    server = moto.ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    query = (
        f"region=us-east-1&scheme=http&endpoint_override=127.0.0.1:{server.get_host_and_port()[1]}"
    )
    system, _ = fs.FileSystem.from_uri(f"s3://bucket?{query}&allow_bucket_creation=true")
    system.create_dir("bucket")
    yield system, lambda path: f"s3://bucket/{path}?{query}"
    server.stop()


def test_an_object_store_on_a_local_cluster(bucket, default):
    system, address = bucket
    for name, content in {"good.csv.gz": f"text\n{HATE}\n{KIND}\n", "bad.json": "["}.items():
        with system.open_output_stream(f"bucket/in/{name}") as file:
            file.write(content.encode())
    environment = {name: value for name, value in os.environ.items() if name != "RAY_ADDRESS"}
    done = run(
        "scan", address("in"), "-o", address("out"), "--ray", env=environment, timeout=PATIENCE
    )
    assert (done.returncode, "bad.json is not valid JSON" in done.stderr) == (2, True), done.stderr
    assert "endpoint_override" not in done.stderr
    expected = [result.scores["hate"] for result in default.check_many([HATE, KIND])]
    assert parquet.read_table("bucket/out", filesystem=system)["hate"].to_pylist() == expected
    assert not system.get_file_info("bucket/out/_SUCCESS").is_file
