"""Classifying nodes from labels, or from the names of the classes alone."""
