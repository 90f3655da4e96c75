"""Questions that a language model turns into SQL, which the graph then completes and checks."""
