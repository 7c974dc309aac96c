"""Training, which needs the `train` extra."""

from hatesieve.extras import require_extra

require_extra("train", "Training")
