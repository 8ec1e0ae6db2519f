"""Hit gates, their conditions, and J."""
