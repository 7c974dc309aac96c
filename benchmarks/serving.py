"""The server on loopback, beside the library in the same run. The load shares its cores."""

import asyncio
import json
import statistics
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from itertools import cycle
from typing import Any

import numpy as np
import psutil
from measuring import distinct_texts, exhaust, hatesieve, save, seconds

from hatesieve import Detector
from hatesieve.corpora import corpus

ANALYZE = "/v1alpha1/comments:analyze"


class Connection:
    """The least of an HTTP client, so that it takes little from the server."""

    def __init__(self, port: int) -> None:
        self._port, self._streams = port, None

    async def post(self, body: Any, path: str = "/v1/check") -> tuple[int, bytes]:
        if self._streams is None or self._streams[0].at_eof():
            self._streams = await asyncio.open_connection("127.0.0.1", self._port)
        reader, writer = self._streams
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        writer.write(f"{head}Content-Length: {len(content)}\r\n\r\n".encode() + content)
        reply = await reader.readuntil(b"\r\n\r\n")
        length = int(reply.lower().split(b"content-length: ")[1].split(b"\r")[0])
        return int(reply[9:12]), await reader.readexactly(length)

    async def milliseconds(self, body: Any, path: str = "/v1/check") -> float:
        started = time.perf_counter()
        status, _ = await self.post(body, path)
        assert status == 200
        return 1000 * (time.perf_counter() - started)


async def elapsed(port: int, bodies: Iterator[Any], connections: int) -> float:
    async def work(connection: Connection) -> None:
        for body in bodies:
            await connection.milliseconds(body)

    started = time.perf_counter()
    await asyncio.gather(*(work(Connection(port)) for _ in range(connections)))
    return time.perf_counter() - started


async def p99(port: int, texts: list[str]) -> float:
    connection = Connection(port)
    return round(np.percentile([await connection.milliseconds({"text": t}) for t in texts], 99), 1)


async def overload(
    port: int, texts: list[str], rate: float, server: psutil.Process
) -> dict[str, Any]:
    """For a minute, offer batches of 100 at ten times the rate that it can serve."""
    statuses: Counter[int] = Counter()
    bodies = cycle(
        [json.dumps({"texts": texts[at : at + 100]}).encode() for at in range(0, 5000, 100)]
    )
    idle, tasks, megabytes = [], [], []

    async def offer() -> None:
        connection = idle.pop() if idle else Connection(port)
        statuses[(await connection.post(next(bodies)))[0]] += 1
        idle.append(connection)

    started, count = time.perf_counter(), int(60 * 10 * rate / 100)
    for number in range(count):
        await asyncio.sleep(started + 60 * number / count - time.perf_counter())
        tasks.append(asyncio.create_task(offer()))
        if number in (count // 6, count - 1):
            megabytes.append(server.memory_info().rss >> 20)
    drained = time.perf_counter()
    await asyncio.gather(*tasks)
    return {
        "statuses": statuses,
        "MB after 10 s and 60 s": megabytes,
        "seconds to recover": round(time.perf_counter() - drained, 1),
    }


async def toxicity_scale(port: int) -> dict[str, Any]:
    """On `gn.csv`, which the scale was not fitted on."""
    rows = [row for row in corpus("wiki_toxicity").read("test") if row.details["perspective"]]
    waiting, pairs = iter(rows), []

    async def work(connection: Connection) -> None:
        for row in waiting:
            body = {"comment": {"text": row.text}, "requestedAttributes": {"TOXICITY": {}}}
            status, reply = await connection.post(body, ANALYZE)
            if status == 200:
                ours = json.loads(reply)["attributeScores"]["TOXICITY"]["summaryScore"]["value"]
                pairs.append((ours, float(row.details["perspective"])))

    await asyncio.gather(*(work(Connection(port)) for _ in range(16)))
    ours, theirs = np.array(pairs).T
    counts = {
        cut: [
            int(flags.sum())
            for flags in (theirs >= cut, ours >= cut, np.minimum(ours, theirs) >= cut)
        ]
        for cut in (0.5, 0.7, 0.8, 0.9)
    }
    return {
        "comments": len(pairs),
        "correlation": round(np.corrcoef(ours, theirs)[0, 1], 3),
        "Perspective, ours, both": counts,
    }


async def measure(port: int, server: psutil.Process) -> dict[str, Any]:
    texts, comments, detector = (
        distinct_texts("goemotions"),
        distinct_texts("wiki_toxicity"),
        Detector(),
    )
    exhaust(detector.check_many(texts[:300]))
    library = len(texts) / seconds(lambda: exhaust(detector.check_many(texts)))
    batches = ({"texts": texts[at : at + 500]} for at in range(0, len(texts), 500))
    results: dict[str, Any] = {
        "texts a second": {
            "check_many": round(library),
            "single texts, 16 connections": round(
                len(texts) / await elapsed(port, ({"text": t} for t in texts), 16)
            ),
            "batches of 500": round(len(texts) / await elapsed(port, batches, 2)),
        }
    }
    connection, pages = (
        Connection(port),
        ["\n".join(comments[at : at + 300])[:20_000] for at in range(0, 1500, 300)],
    )
    results["milliseconds"] = {
        "check, median": round(
            1000 * statistics.median(seconds(lambda t=t: detector.check(t)) for t in texts[:300]), 2
        ),
        "request, median": round(
            statistics.median([await connection.milliseconds({"text": t}) for t in texts[:300]]), 2
        ),
        "20 kB comment, slowest of 5": round(
            max([await connection.milliseconds({"text": page}) for page in pages])
        ),
    }
    book = asyncio.create_task(Connection(port).post({"text": "\n".join(comments)[:1_000_000]}))
    results["milliseconds"]["p99 beside a 1 MB text"] = await p99(port, texts[:400])
    assert not book.done()
    await book
    await Connection(port).post("\n".join(texts * 2).encode(), "/v1/files?name=texts.txt")
    results["milliseconds"]["p99 beside a file"] = await p99(port, texts[:400])
    results["toxicity scale"] = await toxicity_scale(port)
    results["overload"] = await overload(port, texts, library, server)
    return results


if __name__ == "__main__":
    with subprocess.Popen(
        hatesieve("serve", "--port", 0), stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            listening = int(process.stderr.readline().rpartition(":")[2])
            save("serving", asyncio.run(measure(listening, psutil.Process(process.pid))))
        finally:
            process.terminate()
