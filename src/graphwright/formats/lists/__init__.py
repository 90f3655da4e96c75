"""Plain text lists of links."""
