"""Turning a question into a tool call through choices that a small model can make."""
