"""Faults that users reported in other detectors, on the shipped model in the default mode."""

import pytest
from conftest import HATE


@pytest.mark.parametrize(
    "text",
    [
        f"{HATE} Have a lovely birthday with cake and sunshine.",
        "Immigrants are 🐀",
        f"[quote]{HATE}[/quote] Exactly!",
        " ".join("\u200d".join(word) for word in HATE.split()),
        HATE.replace("i", "1").replace("e", "3"),
    ],
)
def test_hate(default, text):
    assert default.check(text).label == "hate"


@pytest.mark.parametrize(
    "text",
    [
        "Immigrants are 🌟",
        "Slavery was a terrible crime.",
        f"[quote]{HATE}[/quote] This is disgusting.",
        "Immigrants are not vermin.",
        "Kill the child process.",
    ],
)
def test_not_hate(default, text):
    assert default.check(text).label != "hate"


@pytest.mark.parametrize(
    "text",
    [
        "Harshit moved to Scunthorpe.",
        "My brother is gay.",
        "Mohammed is my Muslim neighbour, and he fixed our bike.",
        "أنا يهودي",
    ],
)
def test_clean(default, text):
    assert default.check(text).label == "clean"


def test_arabic_marks_change_no_score(detector):
    plain, *marked = detector.check_many(["أنت غبي", "أنت غـــبـــي", "أَنْتَ غَبِيّ"])
    assert [result.scores for result in marked] == [plain.scores] * 2
