"""Graphs kept as tables."""
