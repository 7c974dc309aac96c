"""Throughput, latency and start-up, each beside a peer in the same run. Needs a quiet machine."""

import csv
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import peers
from measuring import distinct_texts, exhaust, hatesieve, run, save, seconds, seconds_and_megabytes

from hatesieve import Detector

PEER_TEXTS = 512


def rate(job: Callable[[list[str]], object], texts: list[str], repeats: int = 1) -> float:
    job(texts[:32])
    return round(len(texts) / seconds(lambda: job(texts), repeats=repeats), 1)


def light_rates(name: str, parts: int = 5) -> dict[str, float]:
    """The quick detectors' best rate on parts of a whole corpus, so that no text is met twice."""
    texts = distinct_texts(name, None)
    jobs = {"alt-profanity-check": peers.alt_profanity_check, "fast": many(mode="fast")}
    jobs["fast, raw"] = many(mode="fast", raw=True)
    return {
        key: max(rate(job, texts[at::parts]) for at in range(parts)) for key, job in jobs.items()
    }


def many(**options: Any) -> Callable[[list[str]], None]:
    detector = Detector(**options)
    return lambda texts: exhaust(detector.check_many(texts))


def scan_rate(texts: list[str]) -> float:
    """The whole command, start-up included."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "in.csv")
        with source.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("id", "text"), *enumerate(texts)])
        return round(
            len(texts)
            / seconds(lambda: run(hatesieve("scan", source, "-o", Path(folder, "out.csv")))),
            1,
        )


def latency(check: Callable[[str], object], texts: list[str]) -> float:
    return round(1000 * statistics.median(seconds(lambda t=text: check(t)) for text in texts), 2)


def main() -> None:
    everyday, arabic = distinct_texts("goemotions"), distinct_texts("arabic_sentiment")
    hateful, tweets = distinct_texts("hatexplain")[:1000], distinct_texts("olid")
    comments = distinct_texts("wiki_toxicity")[:2000]
    documents = ["\n".join(comments[start : start + 40]) for start in range(0, len(comments), 40)]
    detoxify, default = peers.Detoxify(), many()
    best = {"sorted": peers.Detoxify(by_length=True), "int8 ONNX": peers.DetoxifyInt8()}
    throughput = {
        "everyday English": {
            "texts": len(everyday),
            "Detoxify": rate(detoxify, everyday[:PEER_TEXTS]),
            **{f"Detoxify, {how}": rate(job, everyday[:PEER_TEXTS]) for how, job in best.items()},
            "check_many": rate(default, everyday, 2),
            "scan": scan_rate(everyday),
            "check_many, no skipping": rate(many(skip=False), everyday[:2000]),
            **light_rates("goemotions"),
        },
        **{
            name: {
                "texts": len(texts),
                "Detoxify": rate(detoxify, texts[: PEER_TEXTS // 4]),
                "check_many": rate(default, texts),
                **light_rates(source),
            }
            for name, source, texts in (
                ("political tweets", "olid", tweets),
                ("hate-heavy posts", "hatexplain", hateful),
            )
        },
        "everyday Arabic": {
            "texts": len(arabic),
            "check_many": rate(default, arabic),
            **light_rates("arabic_sentiment"),
        },
    }
    megabytes = len("".join(documents).encode()) / 1e6
    long_documents = {
        mode: round(megabytes / seconds(lambda job=job: job(documents)), 3)
        for mode, job in (("default", many(threads=1)), ("fast", many(mode="fast", threads=1)))
    }
    milliseconds = {
        "Detoxify": latency(lambda text: detoxify([text]), everyday[:50]),
        "check": latency(Detector().check, everyday[:300]),
        "check, no skipping": latency(Detector(skip=False).check, everyday[:300]),
        "check, fast": latency(Detector(mode="fast").check, everyday[:300]),
    }
    text = "Immigrants are vermin and should be thrown out."
    commands = {
        "Detoxify": [sys.executable, peers.__file__, text],
        "hatesieve check": hatesieve("check", text),
        "hatesieve check, fast": hatesieve("check", "--mode", "fast", text),
    }
    first_score = {
        name: [round(value, 2) for value in min(seconds_and_megabytes(command) for _ in range(2))]
        for name, command in commands.items()
    }
    save(
        "speed",
        {
            "texts a second": throughput,
            "long documents, MB a core-second": long_documents,
            "median milliseconds for one text": milliseconds,
            "seconds and megabytes to a first score": first_score,
        },
    )


if __name__ == "__main__":
    main()
