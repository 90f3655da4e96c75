"""Drawing a scene into a file, by its extension."""

from importlib.resources import files
from pathlib import Path

from jinja2 import Environment

from graphwright.files import atomic_path, check_writable
from graphwright.operations.scene import Scene

_SUFFIXES = (".html", ".svg", ".png")


def check_drawing(path: Path, force: bool) -> None:
    check_writable(path, force, _SUFFIXES)


def save_drawing(scene: Scene, path: Path) -> None:
    from graphwright.drawing.picture import picture

    kind = path.suffix.lower()[1:]
    with atomic_path(path) as scratch:
        scratch.write_bytes(
            _page(scene, path.stem).encode(errors="replace") if kind == "html" else picture(scene, kind)
        )


def _page(scene: Scene, title: str) -> str:
    def asset(name: str) -> str:
        return files("graphwright").joinpath("web/static", name).read_text("utf-8")

    template = Environment(autoescape=True).from_string(files(__package__).joinpath("page.html").read_text("utf-8"))
    return template.render(title=title, scene=scene.model_dump(mode="json"), asset=asset)
