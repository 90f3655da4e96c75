"""Reading and writing graph files: a module for each format."""
