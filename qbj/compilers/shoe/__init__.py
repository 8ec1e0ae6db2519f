"""Compiles the round of the shoe encoding: one register for each draw, all alike."""
