"""The page: a server on loopback, and its assets."""
