"""Requests for edits, read by rules: an edit takes its names and values as they were typed."""
