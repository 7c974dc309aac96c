"""`profile` on SOSNet, beside the corpus analysis of the RoBERTa-OTA paper."""

from itertools import combinations
from statistics import mean

from measuring import save

from hatesieve.corpora import corpus
from hatesieve.evaluation import profile

COLUMNS = ("urls", "characters", "tokens", "nouns", "verbs")
PUBLISHED = {
    "religion": (0.07, 198.0, 39.6, 10.1, 4.6),
    "age": (0.03, 173.5, 37.0, 7.8, 4.8),
    "ethnicity": (0.04, 139.3, 30.4, 7.8, 3.4),
    "gender": (0.11, 136.4, 29.3, 7.4, 3.2),
    "other_cyberbullying": (0.18, 85.7, 18.4, 4.2, 2.1),
}

if __name__ == "__main__":
    rows = [row for row in corpus("sosnet").read() if row.details["class"] in PUBLISHED]
    data = {"text": [row.text for row in rows], "class": [row.details["class"] for row in rows]}
    result = profile(data, label="class")
    divergences = [result["jensen_shannon"][a][b] for a, b in combinations(PUBLISHED, 2)]
    save(
        "sosnet_profile",
        {
            "ours / published": {
                name: {
                    c: f"{result['classes'][name][c]} / {value}"
                    for c, value in zip(COLUMNS, values, strict=True)
                }
                for name, values in PUBLISHED.items()
            },
            "jensen_shannon": {
                "least": min(divergences),
                "mean": round(mean(divergences), 4),
                "most": max(divergences),
            },
            "conflicting texts": result["exact"]["conflicts"]["texts"],
        },
    )
