"""SQL over a graph: its tables, the guarded engine, and the table that results."""
