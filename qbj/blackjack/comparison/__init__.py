"""Blackjack as a game of the pipeline, and the result that sets a device beside the ideal game."""
