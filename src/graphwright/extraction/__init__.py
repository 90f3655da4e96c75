"""Building a graph from documents."""
