"""Finding a model's files: in a folder, in the hub's cache, or by downloading them once."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from graphwright.cache import cache_folder
from graphwright.errors import ModelError, first_line
from graphwright.files import fingerprint
from graphwright.models.runtimes import import_quietly
from graphwright.progress import note, size_in_words

# Settings, tokenizers and safetensors: nothing that runs code when it is loaded.
SAFE_FILES = ("*.json", "*.jinja", "*.txt", "*.model", "*.safetensors")
_OTHER_RUNTIMES = ("onnx/*", "openvino/*", "original/*", "consolidated*")
_LONGEST_WAIT = 24 * 60 * 60  # seconds


def fetch(model: str, files: Sequence[str] = SAFE_FILES) -> Path:
    """The folder that holds `files` of this model. Once they have all arrived, the network is not asked again."""
    if (folder := Path(model).expanduser()).is_dir():
        return folder
    receipt = cache_folder("downloads") / fingerprint(model, *files)
    paths = [Path(line) for line in receipt.read_text("utf-8").splitlines()] if receipt.exists() else []
    if paths and all(path.exists() for path in paths):
        return paths[0]
    hub, constants = import_quietly("huggingface_hub"), import_quietly("huggingface_hub.constants")
    # Some mirrors ask for a time-out of decades, which the client's sockets refuse.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _LONGEST_WAIT)
    download = partial(
        hub.snapshot_download,
        model,
        allow_patterns=list(files),
        ignore_patterns=list(_OTHER_RUNTIMES) if files is SAFE_FILES else None,
    )
    # With no network the hub's cache may still do, and if it does not, the download says why.
    with suppress(Exception), hub.utils.disable_progress_bars():
        if size := sum(file.file_size or 0 for file in download(dry_run=True) if file.will_download):
            note(f"Downloading {model}, once: {size_in_words(size)}.")
    try:
        folder = Path(download())
    except Exception as error:  # the client raises its own errors, its HTTP library's and the disk's
        raise ModelError(
            f"Cannot fetch the model {model}: it is no folder here, and the model hub gave: {first_line(error)}"
        ) from error
    with suppress(OSError):  # a read-only cache only means asking the hub again
        receipt.write_text("\n".join(map(str, [folder, *folder.rglob("*")])), "utf-8")
    return folder


def version_of(folder: Path) -> str:
    """A key that changes when the model's files do."""
    files = sorted(path for path in folder.rglob("*") if path.suffix in (".safetensors", ".onnx"))
    return fingerprint(*(f"{path.resolve()} {path.stat().st_size} {path.stat().st_mtime_ns}" for path in files))
