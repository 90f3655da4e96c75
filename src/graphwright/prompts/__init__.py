"""What a language model reads, and how its replies are read back."""
