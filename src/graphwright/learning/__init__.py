"""What is learned from a graph, without a language model."""
