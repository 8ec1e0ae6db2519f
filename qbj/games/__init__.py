"""The user's own game, EWL games and nonlocal games."""
