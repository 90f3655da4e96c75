"""Documents as a graph of passages, and answers from those passages."""
