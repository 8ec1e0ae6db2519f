"""The ways to write a round of blackjack as a circuit, and to read its bits."""
