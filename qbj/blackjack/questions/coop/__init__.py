"""Two players who share one bit."""
