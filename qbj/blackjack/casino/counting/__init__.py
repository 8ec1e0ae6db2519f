"""Counting systems: reading them, and deriving them from the game."""
