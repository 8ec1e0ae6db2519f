"""Tasks, the store of their results, and collecting what is missing from it."""
