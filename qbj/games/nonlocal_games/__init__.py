"""Nonlocal games: players who share a state answer a referee, and cannot talk."""
