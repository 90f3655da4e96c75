"""The command that shows and clears the cache."""

from collections import Counter
from typing import Annotated

from typer import Option

from graphwright import cache as caching
from graphwright.cli.app import command
from graphwright.errors import InputError
from graphwright.operations.base import Result
from graphwright.progress import size_in_words
from graphwright.tools.lines import Lines, lines_of


class Cache(Result):
    folder: str
    bytes: dict[str, int]
    limit: int


@lines_of.register
def _cache(result: Cache) -> Lines:
    heading = f"The cache is in {result.folder}. Beside models, it may hold {size_in_words(result.limit)}."
    return Lines(heading, [f"{name}: {size_in_words(size)}" for name, size in result.bytes.items()] or ["It is empty."])


@command
def cache(
    clear: Annotated[bool, Option("--clear", help="Delete all that was computed from your data.")] = False,
    models: Annotated[bool, Option("--models", help="With --clear, delete the quantised models too.")] = False,
) -> Result:
    """Show what the cache holds, or clear it."""
    if models and not clear:
        raise InputError("--models goes with --clear.")
    if clear:
        caching.clear(with_models=models)
    sizes: Counter[str] = Counter()
    for folder in caching.folders(with_models=True):
        name = "models" if folder.name in caching.MODELS else folder.name.partition("-")[0]
        sizes[name] += sum(status.st_size for _, status in caching.files_in(folder))
    return Cache(folder=str(caching.cache_root()), bytes=+sizes, limit=caching.limit())
