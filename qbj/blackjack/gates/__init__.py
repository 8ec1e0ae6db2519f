"""Blackjack's gates: J, the moves and the Hits."""
