"""A Ray cluster of two nodes on loopback, which calls nobody."""

import os
import secrets
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

SHARED_SETTINGS = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on Linux too, it makes 127.0.0.1 the node's address
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(),
}

_CLUSTER = """
import sys
from ray.cluster_utils import Cluster
sizes = {"num_cpus": 1, "num_gpus": 0, "object_store_memory": 300 << 20}
cluster = Cluster()
cluster.add_node(**sizes, include_dashboard=False)
cluster.add_node(**sizes)
print("address", cluster.address, flush=True)
sys.stdin.read()
cluster.shutdown()
"""


@contextmanager
def two_nodes():
    from huggingface_hub.constants import HF_HOME

    with tempfile.TemporaryDirectory() as home:  # a short path, for Ray's sockets
        # Without this file, the head asks the clouds' metadata services where it is, even with reports off.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        settings = {
            "HOME": home,
            "RAY_TMPDIR": home,
            "HF_HOME": HF_HOME,
            "PYTHONPATH": str(Path(__file__).parent.parent),
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "nowhere",  # or it would report that reports are off
        }
        with subprocess.Popen(
            [sys.executable, "-c", _CLUSTER],
            env=os.environ | SHARED_SETTINGS | settings,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as process:
            yield next(line for line in process.stdout if line.startswith("address")).split()[1]
