"""Blackjack, from its exact solution to its circuits. Nothing below this package knows of it."""
