"""From a question to a query or to a call of a tool, or to the reason why there is none."""
