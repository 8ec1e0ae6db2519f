"""State vectors, exact noise and trajectories."""
