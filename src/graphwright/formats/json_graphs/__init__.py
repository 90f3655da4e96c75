"""Graphs in JSON, in the layouts of many tools."""
