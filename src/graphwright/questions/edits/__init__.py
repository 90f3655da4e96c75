"""Requests for edits, read by rules or else by the model. An edit takes its names and values as typed."""
