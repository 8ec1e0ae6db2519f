"""Pure-state and exact noisy simulation."""
