"""Hit gates, encodings and readouts."""
