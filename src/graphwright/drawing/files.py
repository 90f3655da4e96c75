"""Drawing a scene or an evaluation into a file, by its extension."""

from importlib.resources import files
from pathlib import Path

from graphwright.drawing.picture import picture
from graphwright.drawing.templates import rendered
from graphwright.files import atomic_path, check_writable
from graphwright.operations.evaluate import Evaluation
from graphwright.operations.scene import Scene


def check_drawing(path: Path, force: bool) -> None:
    check_writable(path, force, (".html", ".svg", ".png"))


def save_drawing(scene: Scene, path: Path) -> None:
    def asset(name: str) -> str:
        return files("graphwright").joinpath("web/static", name).read_text("utf-8")

    if path.suffix.lower() == ".html":
        _save(rendered("page.html", title=path.stem, scene=scene.model_dump(mode="json"), asset=asset), path)
    else:
        _save(picture(scene), path)


def check_plot(path: Path, force: bool) -> None:
    check_writable(path, force, (".png", ".svg"))


def save_plot(result: Evaluation, path: Path) -> None:
    _save(rendered("evaluation.svg", result=result), path)


def _save(markup: str, path: Path) -> None:
    """A PNG has the packaged font, and takes the letters that it lacks from the computer's own."""
    if path.suffix.lower() == ".png":
        from resvg_py import svg_to_bytes

        data = svg_to_bytes(markup, zoom=2, font_files=[str(files(__package__).joinpath("font/DejaVuSans.ttf"))])
    else:
        data = markup.encode(errors="replace")
    with atomic_path(path) as scratch:
        scratch.write_bytes(data)
