"""The page of `qbj explore`: its tables, which come from the pipeline, and its files."""
