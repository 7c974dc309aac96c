"""How far a model, or a corpus, can be trusted. Each function returns what `--json` prints."""

from hatesieve.evaluation.auditing import audit
from hatesieve.evaluation.evaluating import evaluate
from hatesieve.evaluation.predictions import Predictions
from hatesieve.evaluation.profiling import profile
from hatesieve.evaluation.reports import write_report

__all__ = ["Predictions", "audit", "evaluate", "profile", "write_report"]
