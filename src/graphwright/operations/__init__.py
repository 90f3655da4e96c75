"""What can be done to a graph: typed functions of a workspace and pydantic arguments."""
