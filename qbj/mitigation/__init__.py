"""One class for each way to undo noise."""
