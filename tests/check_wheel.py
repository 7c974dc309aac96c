"""Build the wheel, install it alone outside the checkout, check its size, and scan with it."""

import csv
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LARGEST_WHEEL, LARGEST_INSTALL = 60e6, 300e6


def main(folder):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run(*command, check=True):
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        assert not (check and done.returncode), done.stdout + done.stderr
        return done

    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    (wheel,) = folder.glob("*.whl")
    run(sys.executable, "-m", "venv", "--without-pip", "plain")
    python, hatesieve = folder / "plain/bin/python", folder / "plain/bin/hatesieve"
    run(sys.executable, "-m", "pip", "--python", python, "install", wheel)
    installed = sum(path.stat().st_size for path in (folder / "plain/lib").rglob("*"))
    print(f"wheel {wheel.stat().st_size / 1e6:.0f} MB, plain install {installed / 1e6:.0f} MB")
    assert wheel.stat().st_size <= LARGEST_WHEEL
    assert installed <= LARGEST_INSTALL
    assert run(python, "-c", "import torch", check=False).returncode

    example = ROOT / "examples/comments.csv"
    for mode in ("default", "fast"):
        rows = csv.DictReader(run(hatesieve, "scan", example, "--mode", mode).stdout.splitlines())
        assert {row["label"] for row in rows} == {"hate", "offensive", "clean", "unknown"}
    run(hatesieve, "scan", example, "-o", "scanned.xlsx")
    run(hatesieve, "evaluate", "scanned.xlsx", "--label", "label")
    run(hatesieve, "profile", "scanned.xlsx", "--label", "label")
    for extra, arguments in {
        "parquet": ["scan", example, "-o", "out.parquet"],
        "report": ["scan", example, "--report", "out.html"],
        "ray": ["scan", example, "--ray", "-o", "out"],
        "server": ["serve"],
        "train": ["train", "scanned.xlsx", "--label", "label", "-o", "model"],
    }.items():
        complaint = run(hatesieve, *arguments, check=False).stderr
        assert complaint.endswith(f'pip install ".[{extra}]"\n'), complaint
        assert complaint.count("\n") == 1, complaint


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
