"""A scene as a file: a page of its own, or a picture."""
