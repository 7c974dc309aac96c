"""Join the Ray cluster in `RAY_ADDRESS`, or start one that stays on this machine."""

import logging
import os
import secrets
import site
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hatesieve.errors import HatesieveError


def prepare_environment() -> None:
    """Ray reads these when it is imported."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if not os.environ.get("RAY_ADDRESS"):
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # On any system: listen on loopback.
        os.environ.setdefault(
            "RAY_AUTH_TOKEN", secrets.token_hex()
        )  # Else Ray keeps one in the home.


@contextmanager
def quiet_home() -> Iterator[dict[str, str]]:
    """Variables for starting a head node that asks no cloud's metadata service who hosts it.

    Ray asks even with usage statistics off, unless it finds a cluster description in the home.
    """
    with tempfile.TemporaryDirectory() as home:
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        yield {"HOME": home, "USERPROFILE": home, "PYTHONUSERBASE": site.getuserbase()}


@contextmanager
def ray_session(cores: int) -> Iterator[None]:
    import ray

    if ray.is_initialized():
        yield
        return
    quiet = {"logging_level": logging.ERROR, "log_to_driver": False}
    with quiet_home() as variables:
        if address := os.environ.get("RAY_ADDRESS"):
            try:
                ray.init(address, **quiet)
            except (ConnectionError, ValueError) as error:
                raise HatesieveError(
                    f"Cannot join the Ray cluster at {address}: {error}"
                ) from error
        else:
            # Workers get the real home back, where an object store's credentials may be.
            real = {name: os.environ[name] for name in variables if name in os.environ}
            os.environ.update(variables)
            try:
                local = {"num_cpus": cores, "num_gpus": 0, "include_dashboard": False}
                ray.init("local", runtime_env={"env_vars": real}, **local, **quiet)
            finally:
                for name in variables:
                    del os.environ[name]
                os.environ.update(real)
        try:
            yield
        finally:
            ray.shutdown()
