"""Adding the links that a graph lacks, with as much help from a language model as it earns."""
