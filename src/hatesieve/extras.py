"""Name the optional dependencies that a feature lacks."""

from importlib.util import find_spec

from hatesieve.errors import MissingExtraError

_MODULES = {
    "parquet": ("pyarrow",),
    "ray": ("ray", "pyarrow", "pandas"),
    "report": ("jinja2", "matplotlib"),
    "server": ("fastapi", "uvicorn", "prometheus_client"),
    "train": (
        "torch",
        "transformers",
        "onnx",
        "sklearn",
        "optuna",
        "simplemma",
        "pyarrow",
        "jinja2",
        "matplotlib",
    ),
}


def require_extra(extra: str, feature: str) -> None:
    if any(find_spec(module) is None for module in _MODULES[extra]):
        raise MissingExtraError(
            f"{feature} needs the '{extra}' extra. "
            f'In your hatesieve checkout, run: pip install ".[{extra}]"'
        )
