"""Choosing and running chat and embedding models."""
