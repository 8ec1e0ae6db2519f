"""Compiles a round's draws as chains of CZs."""
