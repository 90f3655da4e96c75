"""Running work on a Ray cluster that the user has started."""

import logging
import os
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from graphwright.errors import ClusterError, GraphwrightError, InputError, first_line

_RETRIES = 5  # of a task whose worker or node dies
_PATIENCE_SECONDS = 5
_SETTINGS_FRAME = b"\4"
_HTTP2_GREETING = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + bytes(3) + _SETTINGS_FRAME + bytes(5)


@dataclass(frozen=True)
class Cluster:
    """`address` is the head's `host:port`, or `auto`. Each task takes `cores` of a node, or all that it has."""

    address: str
    cores: int = 1

    def __post_init__(self) -> None:
        if find_spec("ray") is None:
            raise InputError("--ray needs graphwright's `ray` extra: run pip install '.[ray]' in a clone.")
        if self.address != "auto":
            _host_and_port(self.address)

    @contextmanager
    def running(self, work: Callable[[Any], Any]) -> Iterator[tuple[Callable[[Any], Callable[[], Any]], int]]:
        """A function that starts `work` on an item and returns the wait for its result, and how many fit at once."""
        ray = self._connected()
        sizes = [int(node["Resources"].get("CPU", 0)) for node in ray.nodes() if node["Alive"]]
        cores = max(1, min(self.cores, max(sizes)))
        task = ray.remote(num_cpus=cores, max_retries=_RETRIES)(_run)
        try:
            shared = ray.put(work)  # sent to a node once, and its arrays are shared by the node's workers
        except TypeError as error:
            raise InputError("A model given as an object cannot be sent to the cluster. Give its name.") from error

        def start(item: Any) -> Callable[[], Any]:
            future = task.remote([shared], item)
            return lambda: deepcopy(ray.get(future))  # its arrays come read-only, which SciPy refuses as indices

        # After an error, the few tasks under way run out: `ray.cancel` ends this process if a task finishes just then.
        try:
            yield start, max(1, sum(size // cores for size in sizes))
        except ray.exceptions.RayError as error:
            if isinstance(cause := getattr(error, "cause", error), GraphwrightError):
                raise cause from None
            raise ClusterError(f"The Ray cluster at {self.address} failed: {first_line(cause)}") from error

    def _connected(self) -> Any:
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        ray = import_module("ray")
        if ray.is_initialized():  # the caller's own connection
            return ray
        os.environ.setdefault("RAY_IGNORE_UNHANDLED_ERRORS", "1")  # the first error is raised, and the rest repeat it
        try:
            if self.address != "auto":
                _knock(self.address)
            ray.init(self.address, log_to_driver=False, logging_level=logging.ERROR)
        except (OSError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
            raise ClusterError(f"Cannot join the Ray cluster at {self.address}: {first_line(error)}") from error
        return ray


def _knock(address: str) -> None:
    """Ray would try a wrong port for many minutes. A head speaks gRPC, so it replies with settings (RFC 9113, 3.4)."""
    with socket.create_connection(_host_and_port(address), _PATIENCE_SECONDS) as connection:
        if os.environ.get("RAY_USE_TLS", "0").lower() not in ("1", "true"):
            connection.sendall(_HTTP2_GREETING)
            with connection.makefile("rb") as reply:
                if reply.read(4)[3:] != _SETTINGS_FRAME:
                    raise ConnectionError("something else listens on that port. Give the --port of `ray start --head`.")


def _host_and_port(address: str) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//{address}")
        if parts.hostname and parts.port and not parts.path:
            return parts.hostname, parts.port
    except ValueError:
        pass
    raise InputError(f"A Ray cluster's address must look like 10.0.0.1:6379, or be `auto`, not {address!r}.")


def _run(shared: list[Any], item: Any) -> Any:
    """The work comes in a list, or Ray would unpack it anew for each task."""
    return _unpacked(shared[0])(deepcopy(item))


@lru_cache(maxsize=1)
def _unpacked(work: Any) -> Any:
    return import_module("ray").get(work)
