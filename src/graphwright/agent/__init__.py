"""Flows that use a language model."""
