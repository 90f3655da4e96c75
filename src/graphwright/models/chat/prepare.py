"""The two stages that turn safetensors into an OpenVINO model, run as `python -m`. A failure's cause goes to stdout."""

import sys
from pathlib import Path

from graphwright.errors import first_line
from graphwright.models.chat.gguf_export import export
from graphwright.models.runtimes import import_quietly


def run(stage: str, source: Path, destination: Path) -> None:
    quantised = destination / "model.gguf"
    if stage == "quantise":
        export(source, quantised)
        return
    print("Converting the model for this computer, once...", file=sys.stderr)
    import_quietly("openvino_genai").LLMPipeline(quantised, "CPU", enable_save_ov_model=True, ATTENTION_BACKEND="SDPA")
    quantised.unlink()


if __name__ == "__main__":
    try:
        run(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
    except (Exception, KeyboardInterrupt) as error:
        print(first_line(error))
        sys.exit(1)
