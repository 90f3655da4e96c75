"""The checks on an edit that the model has proposed."""
