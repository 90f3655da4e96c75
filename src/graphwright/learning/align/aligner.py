"""A trained aligner, and its folder: `aligner.json`, `weights.safetensors` and, if fine-tuned, `encoder/`."""

import hashlib
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from graphwright.array_cache import Arrays
from graphwright.errors import InputError, first_line
from graphwright.files import atomic_folder, check_writable

Method = Literal["latent", "prediction"]

FORMAT = 1
_SETTINGS, _WEIGHTS, _ENCODER = "aligner.json", "weights.safetensors", "encoder"


class Settings(BaseModel):
    format: int = FORMAT
    method: Method
    embedding_model: str
    dimensions: int
    features: dict[str, int]  # the numeric attributes that the GNN reads, with their widths
    label: str | None = None
    classes: list[Any] = []
    fine_tuned: str | None = None
    sha256: str = ""  # of the weights' file


@dataclass(frozen=True, eq=False)
class Aligner:
    settings: Settings
    weights: Arrays
    encoder_files: Path | None = None  # the fine-tuned encoder's configuration and tokenizer

    def check_embedder(self, name: str) -> None:
        if name != self.settings.embedding_model:
            trained = self.settings.embedding_model
            raise InputError(
                f"The aligner was trained on the embedding model {trained}, not {name}. Use that, or align again."
            )

    def save(self, path: Path, force: bool = False) -> None:
        from safetensors.numpy import save

        check_folder(path, force)
        data = save(self.weights)
        with atomic_folder(path) as scratch:
            (scratch / _WEIGHTS).write_bytes(data)
            settings = self.settings.model_copy(update={"sha256": hashlib.sha256(data).hexdigest()})
            (scratch / _SETTINGS).write_text(settings.model_dump_json(indent=2), "utf-8")
            if self.encoder_files:
                shutil.copytree(
                    self.encoder_files,
                    scratch / _ENCODER,
                    ignore=shutil.ignore_patterns("*.safetensors", "*.bin", ".*"),
                )


def check_folder(path: Path, force: bool) -> None:
    if not path.is_dir():
        check_writable(path, force)
    elif strangers := {each.name for each in path.iterdir()} - {_SETTINGS, _WEIGHTS, _ENCODER}:
        raise InputError(f"{path} holds other files, such as {min(strangers)}. Name a new folder for the aligner.")
    elif any(path.iterdir()) and not force:
        raise InputError(f"{path} exists. Choose another name, or overwrite it with --force (force=True in Python).")


def load_aligner(path: Path) -> Aligner:
    from safetensors.numpy import load

    class Version(BaseModel):
        format: int

    if not (path / _SETTINGS).is_file():
        raise InputError(f"{path} is no aligner: there is no {_SETTINGS} in it. Make one with `graphwright align`.")
    try:
        text = (path / _SETTINGS).read_bytes()
        if (found := Version.model_validate_json(text).format) > FORMAT:
            raise InputError(f"The aligner {path} has format {found}, and this graphwright reads {FORMAT}. Upgrade it.")
        settings, data = Settings.model_validate_json(text), (path / _WEIGHTS).read_bytes()
    except (OSError, ValidationError) as error:
        cause = f"{_SETTINGS} cannot be read" if isinstance(error, ValidationError) else first_line(error)
        raise InputError(f"The aligner {path} is damaged: {cause}. Align again.") from error
    if hashlib.sha256(data).hexdigest() != settings.sha256:
        raise InputError(f"The aligner {path} is damaged: {_WEIGHTS} is not as it was saved. Align again.")
    return Aligner(settings, load(data), path / _ENCODER if settings.fine_tuned else None)
