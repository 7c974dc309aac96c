"""Train models: `train` for a user's table, and the engine and recipes behind it."""

from hatesieve.extras import require_extra

require_extra("train", "Training")

from hatesieve.training.run import train  # noqa: E402

__all__ = ["train"]
