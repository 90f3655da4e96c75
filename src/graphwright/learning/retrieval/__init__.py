"""Finding texts by their words, their meaning and the names that they share."""
