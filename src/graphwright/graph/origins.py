"""The mark on a link or a value that a model added."""

ORIGIN = "origin"
USER = "user"
MODEL_PREFIX = "model:"
COMPLETED = f"{MODEL_PREFIX}complete"
APPROVED_PREFIX = "approved:"


def is_unapproved(origin: object) -> bool:
    """Whether a link with this origin is a model's guess, which must not count as truth."""
    return isinstance(origin, str) and origin.startswith(MODEL_PREFIX)


def origin_of(attribute: str) -> str:
    """The attribute that marks another as written by a model."""
    return f"{attribute}_{ORIGIN}"
